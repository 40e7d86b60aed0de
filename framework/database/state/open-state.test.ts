import { expect, test } from "vitest";
import { createDatabase, serverTest } from "../../testing/index.ts";
import type { Migration } from "./migrations.ts";
import { findState, openState } from "./open-state.ts";

const owner = { name: "demo", target: { name: "dev", schema: "analytics" } };
const first: Migration = (table) => [`create table ${table("notes")} (note text)`];
const second: Migration = (table) => [`alter table ${table("notes")} add column author text default 'nobody'`];

test("is made on first use, and found in one round trip after that", async () => {
  const connection = await (await createDatabase()).connect();
  expect(await findState(connection, owner)).toBeUndefined();
  await openState(connection, owner);
  const calls: string[] = [];
  const counting = { query: (sql, values) => (calls.push(sql), connection.query(sql, values)) };
  const state = await openState(counting as never, owner);
  expect(calls).toHaveLength(1);
  expect(state.table({ name: "format" })).toBe('"tsdbt"."format"');
});

test("migrates an older format with its rows, and refuses a newer one", async () => {
  const connection = await (await createDatabase()).connect();
  await openState(connection, owner, [first]);
  await connection.execute("insert into tsdbt.notes values ('kept')");
  await openState(connection, owner, [first, second]);
  await expect(openState(connection, owner, [first])).rejects.toThrow("it has format 2");
  expect((await connection.query("table tsdbt.notes")).rows).toEqual([{ note: "kept", author: "nobody" }]);
});

serverTest("is made once when runs start together", async () => {
  const database = await createDatabase({ postgis: true });
  const connections = await Promise.all([1, 2, 3, 4].map(() => database.connect()));
  await Promise.all(connections.map((connection) => openState(connection, owner, [first])));
  expect(await database.query("table tsdbt.format")).toEqual([{ version: 1 }]);
});

serverTest("goes in the target schema for a role that may not use schema tsdbt, and stays there", async () => {
  const database = await createDatabase();
  const { name } = await database.createRole();
  await database.query(`create schema analytics authorization ${name}`);
  await openState(await database.connect(), owner, [first]);
  const connection = await database.connect(name);
  expect((await openState(connection, owner, [first])).table({ name: "notes" })).toBe('"analytics"."_tsdbt_notes"');
  await database.query(`alter role ${name} superuser`);
  expect((await openState(connection, owner, [first])).table({ name: "notes" })).toBe('"analytics"."_tsdbt_notes"');
});
