import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { createInvocation } from "../invocation.ts";
import { cleanUpLater, createDatabase, createFolder, hasServer } from "../testing/index.ts";
import { copyPgliteDatabase } from "../testing/pglite-template.ts";
import { ensurePostgis, readColumns } from "./catalog.ts";
import type { Database } from "./connection.ts";
import { copyRow } from "./copy-text.ts";
import { PGLITE_POSTGRES_MAJOR } from "./local/pglite-driver.ts";
import { openDatabase } from "./open-database.ts";
import { withTransaction } from "./transaction.ts";

let pglite: Database;
beforeAll(async () => {
  const { dir, env } = createFolder();
  await copyPgliteDatabase(`${dir}/.tsdbt/local`);
  pglite = openDatabase({ server: undefined, threads: 4 }, createInvocation({ command: "run", projectDir: dir, env }));
  cleanUpLater(() => pglite.close());
});

async function rowsOf(database: Database, sql: string) {
  return database.withConnection(async (connection) => (await connection.execute(sql)).at(-1)?.rows);
}

describe.for(hasServer ? ["a server", "PGlite"] : ["PGlite"])("a connection to %s", (kind) => {
  let database: Database;
  beforeAll(async () => {
    database = kind === "PGlite" ? pglite : (await createDatabase({ postgis: true })).open().database;
    await database.withConnection(ensurePostgis);
  });

  test("gives each statement's result as text", () =>
    database.withConnection(async (connection) => {
      const results = await connection.execute("create temp table t as select 1.50 n, null::int m; table t; ;");
      expect(results).toMatchObject([
        { command: "SELECT", rowCount: 1, rows: [] },
        { rows: [["1.50", null]], fields: [{ name: "n", typeOid: 1700 }, { name: "m" }] },
      ]);
      expect(await connection.execute("-- nothing")).toEqual([]);
    }));

  test("runs calls in the order made, and knows the transaction's state after an error", () =>
    database.withConnection(async (connection) => {
      const calls = [connection.execute("begin"), connection.query("select '😀', nope where 1 = $1", [1])];
      await expect(calls[1]).rejects.toMatchObject({ sqlState: "42703", offset: 13 });
      expect(connection.transactionStatus).toBe("failed");
      await connection.execute("rollback");
      await expect(connection.query("select 1 / $1 as n", [0])).rejects.toThrow("division by zero");
      expect((await connection.query("select 1 / $1 as n", [1])).rows).toEqual([{ n: 1 }]);
    }));

  test("prepares a statement once, and again after a hook discards it", () =>
    database.withConnection(async (connection) => {
      const sql = "select count(*)::int as n from pg_prepared_statements where statement like $1";
      for (const between of ["select", "deallocate all", "select"]) {
        expect((await connection.query(sql, ["%pg_prepared_statements%"])).rows).toEqual([{ n: 1 }]);
        await connection.execute(between);
      }
    }));

  test("hands the next borrower no transaction, setting or temporary table", async () => {
    await rowsOf(
      database,
      "set timezone = 'Asia/Tokyo'; create temp table scrap (); commit; begin; create table lost ()",
    );
    const sql = "select current_setting('timezone'), to_regclass('scrap'), to_regclass('lost')";
    expect(await rowsOf(database, sql)).toEqual([[expect.not.stringContaining("Tokyo"), null, null]]);
  });

  test("does not report a failed transaction as committed", () =>
    database.withConnection(async (connection) => {
      const swallow = () => connection.execute("select 1 / 0").catch(() => {});
      await expect(withTransaction(connection, swallow)).rejects.toThrow("transaction is aborted");
      expect(connection.transactionStatus).toBe("idle");
    }));

  test("copies any text in and out unchanged", () =>
    database.withConnection(async (connection) => {
      const unit = fc.constantFrom("\\", "\t", "\n", "\r", "N", ".", "é", "😀", '"');
      const rows = fc.sample(fc.tuple(fc.option(fc.string({ unit })), fc.string({ unit })), { seed: 1, numRuns: 500 });
      await connection.execute("create temp table texts (a text, b text)");
      expect(await connection.copyFrom("copy texts from stdin", rows.map(copyRow))).toBe(500);
      expect((await connection.execute("table texts"))[0]?.rows).toEqual(rows);
      const chunks = [];
      for await (const chunk of connection.copyTo("copy texts to stdout")) chunks.push(chunk);
      expect(Buffer.concat(chunks).toString()).toBe(rows.map(copyRow).join(""));
    }));

  test("stays usable after a copy fails or is left", () =>
    database.withConnection(async (connection) => {
      await connection.execute("create temp table numbers (n int)");
      const many = Array.from({ length: 200 }, () => "1\n".repeat(5000));
      await expect(connection.copyFrom("copy numbers from stdin", ["x\n", ...many])).rejects.toThrow('integer: "x"');
      await expect(connection.copyFrom("copy numbers from stdin", ["x\n"])).rejects.toThrow('integer: "x"');
      await expect(connection.copyFrom("copy missing from stdin", many)).rejects.toThrow("does not exist");
      for (const before of [[], ["1\n"]]) {
        async function* broken() {
          yield* before;
          throw new Error("the download broke");
        }
        await expect(connection.copyFrom("copy numbers from stdin", broken())).rejects.toThrow("the download broke");
      }
      await expect(connection.execute("copy numbers from stdin")).rejects.toThrow("no input");
      for await (const _ of connection.copyTo("copy (select generate_series(1, 300000)) to stdout")) break;
      await expect(async () => {
        for await (const _ of connection.copyTo("copy (select 1 / generate_series(-9000, 0)) to stdout"));
      }).rejects.toThrow("division by zero");
      expect((await connection.execute("select count(*) from numbers"))[0]?.rows).toEqual([["0"]]);
    }));

  test("reads columns with their full types", () =>
    database.withConnection(async (connection) => {
      await connection.execute(`create table "Odd name" (gone int, geom geometry(Point, 4326) not null, tags text[]);
        alter table "Odd name" drop gone`);
      expect(await readColumns(connection, { schema: "public", identifier: "Odd name" })).toMatchObject([
        { name: "geom", type: "geometry(Point,4326)", typeName: "geometry", notNull: true },
        { name: "tags", type: "text[]", notNull: false },
      ]);
      expect(await readColumns(connection, { schema: "nowhere", identifier: "t" })).toEqual([]);
    }));
});

describe("PGlite", () => {
  test("has the name and version that are promised without opening it", async () => {
    const sql = "select current_database(), current_user, current_setting('server_version_num')::int / 10000";
    expect(await rowsOf(pglite, sql)).toEqual([["tsdbt", "postgres", String(PGLITE_POSTGRES_MAJOR)]]);
  });

  test("fails a statement that makes GEOS throw, commits none of it, and keeps what was committed", async () => {
    await pglite.withConnection(ensurePostgis);
    await rowsOf(pglite, "create table kept as select 7 as n");
    const throwing = `create table early (); create table overlap as
      select st_intersection('POLYGON((0 0,2 2,2 0,0 2,0 0))'::geometry, 'POLYGON((0 0,0 1,3 1,3 0,0 0))'::geometry)`;
    await expect(rowsOf(pglite, throwing)).rejects.toMatchObject({
      message: expect.stringContaining("needs native PostGIS"),
      details: expect.arrayContaining([expect.stringContaining("TopologyException")]),
    });
    const sql = "select n, to_regclass('early'), to_regclass('overlap') from kept";
    expect(await rowsOf(pglite, sql)).toEqual([["7", null, null]]);
  });

  test("fails a statement that overflows the stack", async () => {
    const endless = `create function endless() returns int language plpgsql as 'begin return endless(); end'; select endless()`;
    // Which stack runs out first, Node's or Postgres's, depends on how far the code has been optimized by now.
    await expect(rowsOf(pglite, endless)).rejects.toThrow(/PGlite stopped on a fault|stack depth limit exceeded/);
  });
});
