import fc from "fast-check";
import { expect, test } from "vitest";
import { createDatabase } from "../../testing/index.ts";
import { STRATEGIES } from "./incremental/strategies.ts";
import { keyExpressions, keyPartsFrom, selectNullParts, withHashJoins } from "./unique-key.ts";

async function plan(connection, strategy) {
  const [nulls] = await connection.execute(selectNullParts(["a", "b"], "fresh"));
  const key = keyPartsFrom(["a", "b"], nulls);
  const columns = ["a", "b", "v"].map((name) => ({ name }));
  return withHashJoins(
    key,
    STRATEGIES.get(strategy).plan({ table: "kept", newRows: "fresh", columns, key, config: {} }),
  );
}

test("a key in one string is split between its expressions only", () => {
  expect(keyExpressions({ unique_key: `a, coalesce(b, ','), "c,d"` })).toEqual(["a", "coalesce(b, ',')", '"c,d"']);
});

test.each(["merge", "delete+insert"])("%s matches null keys with a hash join, across types", async (strategy) => {
  const connection = await (await createDatabase()).connect();
  await connection.execute(`
    create table kept as select nullif(n, 5)::bigint as a, nullif(n, 7)::varchar as b, 0 as v from generate_series(1, 20000) as n;
    create table fresh as select a::int, b::text, v from kept limit 2000;
    analyze kept, fresh`);
  const [setting, first] = await plan(connection, strategy);
  const [, explained] = await connection.execute(`${setting}; explain ${first}`);
  expect(explained.rows.join("\n")).toMatch(/Hash Cond:.*ARRAY/);
  expect(explained.rows.join("\n")).not.toContain("Nested Loop");
});

test.each(["merge", "delete+insert"])("%s leaves one row for each key, whatever is null", async (strategy) => {
  const connection = await (await createDatabase()).connect();
  await connection.execute("create table kept (a int, b int[], v text); create table fresh (like kept)");
  const keys = fc.uniqueArray(
    fc.constantFrom(...["null", "1", "2"].flatMap((a) => ["null", "'{}'", "'{1}'"].map((b) => `${a}, ${b}`))),
  );
  const fill = (table, rows) => rows.map((key) => `insert into ${table} values (${key}, '${table}')`);
  await fc.assert(
    fc.asyncProperty(keys, keys, async (kept, fresh) => {
      await connection.execute(
        ["delete from kept", "delete from fresh", ...fill("kept", kept), ...fill("fresh", fresh)].join(";"),
      );
      await connection.execute((await plan(connection, strategy)).join(";"));
      const { rows } = await connection.query(
        "select coalesce(a::text, 'null') || ', ' || lower(quote_nullable(b)) || v as row from kept",
      );
      const expected = [...new Set([...kept, ...fresh])].map((key) => key + (fresh.includes(key) ? "fresh" : "kept"));
      expect(new Set(rows.map(({ row }) => row))).toEqual(new Set(expected));
      expect(rows).toHaveLength(expected.length);
    }),
    { seed: 1, numRuns: 40 },
  );
});
