import { expect, test } from "vitest";
import { createExtractFixture, things } from "../testing/extract-fixture.ts";
import { serverTest } from "../testing/index.ts";

test("never writes a table that it did not create, even one that took the place of its own", async () => {
  const city = await createExtractFixture();
  await city.extract();
  await city.query("drop table raw.things");
  await city.query("create table raw.things as select 'mine' as note, now() as _loaded_at");
  const { code, output } = await city.runInProcess("extract", "--force");
  expect([code, output]).toEqual([1, expect.stringContaining("tsdbt adopt city.things")]);
  expect(await city.values("select note from raw.things")).toEqual([["mine"]]);
});

test("knows its table after a restore has changed the oid", async () => {
  const city = await createExtractFixture();
  await city.extract();
  await city.query("update tsdbt.raw_tables set table_oid = 1");
  expect((await city.extract()).output).toContain("UNCHANGED");
});

serverTest("keeps views, grants, policies and indexes when it replaces a table", async () => {
  const city = await createExtractFixture({}, { columns: { id: "number", name: "text", spot: "point" } });
  await city.extract();
  const { name } = await city.createRole();
  await (
    await city.connect()
  ).execute(`create view total as select count(*)::int from raw.things;
    create index by_name on raw.things (name); grant select on raw.things to ${name};
    alter table raw.things enable row level security; create policy small on raw.things using (id < 3)`);
  city.publish(things(12));
  await city.extract();
  expect(
    await city.values(
      `select *, has_table_privilege('${name}', 'raw.things', 'select'), (select policyname from pg_policies) from total`,
    ),
  ).toEqual([[12, true, "small"]]);
  expect((await city.values("select indexname from pg_indexes where schemaname = 'raw' order by 1")).flat()).toEqual([
    "by_name",
    "things_geom_idx",
  ]);
});

test("adopts a table with its history, after which an unchanged extract adds no version", async () => {
  const city = await createExtractFixture({ key: "id" }, { rows: things(2) });
  await city.query("create schema raw");
  await city.query(
    `create table raw.things (pk serial primary key, "ID" int, label varchar(20), valid_from timestamp not null, valid_to timestamp, hash text not null)`,
  );
  await city.query(`insert into raw.things values (1, 1, 'first', '2020-01-01', '2021-01-01', 'a'),
    (2, 1, 'thing 1', '2021-01-01', '9999-12-31', 'b'), (3, 2, 'thing 2', '2020-01-01', null, 'c')`);
  await city.query("create view labels as select label from raw.things where valid_to is null");
  expect((await city.runInProcess("adopt", "city.things")).output).toContain("seems to keep history, in valid_to");
  const adopted = await city.runInProcess(
    "adopt",
    "city.things",
    "--valid-from",
    "valid_from",
    "--valid-to",
    "valid_to",
    "--map",
    "label=name",
  );
  expect(adopted.output).toContain("took over 3 rows");
  expect((await city.extract()).output).toContain("2 rows, 0 new versions, 0 closed");
  city.publish([things(1)[0], { id: "2", name: "a name longer than twenty letters" }]);
  expect((await city.extract()).output).toContain("1 new version, 1 closed");
  expect(await city.values("select name, _valid_to from raw.things where pk = 1")).toEqual([
    ["first", new Date("2021-01-01Z")],
  ]);
  expect(await city.values("table labels")).toHaveLength(2);
});
