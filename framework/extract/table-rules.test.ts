import { expect, test } from "vitest";
import { createExtractFixture, things } from "../testing/extract-fixture.ts";
import { eventually, serverTest } from "../testing/index.ts";

const WIDER = { id: "number", name: "text", zone: "text" };
const AUDIT = `create table audit (n serial);
  create function note() returns trigger language plpgsql as 'begin insert into audit default values; return new; end';
  create trigger noted after insert on raw.things for each row execute function note()`;
const execute = async (city, sql) => (await city.connect()).execute(sql);
const constraintsOf = async (city) =>
  (
    await city.values(
      "select conname from pg_constraint where conrelid = 'raw.things'::regclass and contype <> 'n' order by 1",
    )
  ).flat();

test("a new column on a history table keeps its constraints, defaults and triggers", async () => {
  const city = await createExtractFixture({ key: "id" }, { rows: things(2) });
  await city.extract();
  await execute(
    city,
    `alter table raw.things add constraint small check (id < 9), alter name set not null,
    add pk serial primary key, add n int generated always as identity, add twice numeric generated always as (id * 2) stored; ${AUDIT}`,
  );
  city.publish(things(3), WIDER);
  await city.extract();
  city.publish(things(4));
  await city.extract();
  expect(await city.values("select pk, n, twice::int from raw.things where id > 2 order by id")).toEqual([
    [3, 3, 6],
    [4, 4, 8],
  ]);
  expect(await constraintsOf(city)).toEqual(["small", "things_pkey"]);
  expect(await city.values("table audit")).toHaveLength(2);
  expect(await city.values("select pg_get_serial_sequence('raw.things', 'pk')")).toEqual([["raw.things_pk_seq"]]);
});

test("a replaced table keeps its constraints, and a load that breaks one is not published", async () => {
  const city = await createExtractFixture({}, { rows: things(2) });
  await city.extract();
  await execute(city, "alter table raw.things add primary key (id), add constraint small check (id < 4)");
  city.publish(things(3));
  await city.extract();
  expect(await constraintsOf(city)).toEqual(["small", "things_pkey"]);
  city.publish(things(4));
  expect((await city.runInProcess("extract")).output).toContain("constraint small would not survive");
  expect(await city.values("table raw.things")).toHaveLength(3);
});

async function withForeignTable() {
  const city = await createExtractFixture({ key: "id" }, { rows: things(1) });
  await execute(
    city,
    `create schema raw;
    create table raw.things (pk serial primary key, "ID" int unique check ("ID" > 0), name text not null, hash text not null,
      valid_from date, valid_to date not null default '9999-12-31');
    insert into raw.things ("ID", name, hash, valid_from) values (1, 'thing 1', 'a', '2020-01-01'); ${AUDIT}`,
  );
  return city;
}
const ADOPT = ["adopt", "city.things", "--valid-from", "valid_from", "--valid-to", "valid_to"];

test("adopt keeps the rules that loads can meet, and names the others", async () => {
  const city = await withForeignTable();
  expect((await city.runInProcess(...ADOPT)).output).toContain(
    "default on _valid_to, not null on _valid_to, not null on hash, constraint things_ID_key.",
  );
  expect(await constraintsOf(city)).toEqual(["things_ID_check", "things_pkey"]);
  city.publish([{ id: "1", name: "renamed" }]);
  await city.extract();
  expect(await city.values("select pk, name from raw.things where _valid_to is null")).toEqual([[2, "renamed"]]);
  expect(await city.values("table audit")).toHaveLength(1);
});

/** Holds a command while it writes its copy of the table, by a check that waits for a lock, and reads meanwhile. */
async function expectReadableDuring(city, ...command) {
  const holder = await city.connect();
  await holder.execute(`create function slow() returns boolean language sql as 'select pg_advisory_xact_lock_shared(77) is not null';
    alter table raw.things add check (slow())`);
  await holder.execute("select pg_advisory_lock(77)");
  const running = city.run(...command);
  const waiting = "select from pg_locks where objid = 77 and not granted and locktype = 'advisory'";
  await eventually(async () => (await city.values(waiting)).length > 0);
  await holder.execute("set lock_timeout = '5s'; table raw.things; select pg_advisory_unlock(77)");
  expect((await running).code).toBe(0);
}

serverTest("readers go on while adopt rewrites a table", async () => {
  await expectReadableDuring(await withForeignTable(), ...ADOPT);
});

serverTest("readers go on while purge rewrites a table, which stays ours", async () => {
  const city = await createExtractFixture({ key: "id" });
  await city.extract();
  await city.query("alter table raw.things alter name set not null");
  city.configure({ key: "id", exclude: "name" });
  await expectReadableDuring(city, "purge", "city.things");
  expect((await city.extract()).output).toContain("0 new versions");
});
