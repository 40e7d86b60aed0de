import { expect, test } from "vitest";
import { createExtractFixture, things } from "../testing/extract-fixture.ts";

const renamed = [things(10).map(({ id, name }) => ({ id, title: name })), { id: "number", title: "text" }] as const;
const from = "from {{ source('city', 'things') }}";

test("keeps a removed column's values in history", async () => {
  const city = await createExtractFixture({ key: "id" });
  await city.extract();
  city.publish(things(10), { id: "number" });
  expect((await city.extract()).output).toMatch(/0 new versions[^]*column name was removed/);
  expect(await city.values("select count(name)::int from raw.things")).toEqual([[10]]);
  city.publish(things(10), { id: "number", name: "text" });
  expect((await city.extract()).output).toMatch(/OK .*0 new versions/);
});

test("keeps a copy of a replaced table's rows, once", async () => {
  const city = await createExtractFixture();
  await city.extract();
  city.publish(...renamed);
  expect((await city.extract()).output).toContain("kept in tsdbt.before_load_2");
  expect(await city.values("select count(name)::int from tsdbt.before_load_2")).toEqual([[10]]);
  expect((await city.extract("--force")).output).not.toContain("kept in");
});

test("converts a retyped column, and keeps beside it what does not convert", async () => {
  const city = await createExtractFixture({ key: "id" }, { rows: [{ id: "1", name: "007" }] });
  await city.extract();
  city.publish([{ id: "1", name: "7" }], { id: "text", name: "number" });
  expect((await city.extract()).output).toMatch(/0 new versions[^]*column id changed from numeric to text/);
  expect(await city.values("select id, name::int, name__was_text from raw.things")).toEqual([["1", 7, "007"]]);
});

test("holds the load while a view would show a renamed column as nulls", async () => {
  const city = await createExtractFixture();
  await city.extract();
  await city.query("create view names as select name from raw.things");
  city.publish(...renamed);
  const { code, output } = await city.runInProcess("extract");
  expect([code, output]).toEqual([1, expect.stringContaining("these views read it: names")]);
  expect(await city.values("select count(name)::int from names")).toEqual([[10]]);
  await city.runInProcess("accept", "city.things");
  expect((await city.extract()).output).toContain("OK");
  expect(await city.values("select count(title)::int from raw.things")).toEqual([[10]]);
});

test("fails the models that read a removed column, and only those, until it is accepted", async () => {
  const files = {
    "models/named.sql": `{{ config(materialized='table') }} select id, upper(NAME) as label ${from}`,
    "models/star.sql": `{{ config(materialized='table') }} select * ${from}`,
    "models/inlined.sql": `{{ config(materialized='ephemeral') }} select * ${from}`,
    "models/through.sql": "{{ config(materialized='table') }} select name as label from {{ ref('inlined') }}",
    "models/ids.sql": `{{ config(materialized='table') }} with source as (select * ${from}) select id from source`,
  };
  const city = await createExtractFixture({}, { files });
  await city.extract();
  expect((await city.runInProcess("build")).code).toBe(0);
  city.publish(...renamed);
  await city.extract();
  const { code, output } = await city.runInProcess("build");
  expect(code).toBe(1);
  for (const model of ["named", "star", "through"])
    expect(output).toMatch(new RegExp(`ERROR .*${model}: .*column name was removed`));
  expect(output).toMatch(/OK .*ids/);
  expect(await city.values("select count(label)::int from named")).toEqual([[10]]);
  await city.runInProcess("accept", "city.things");
  expect((await city.runInProcess("build")).code).toBe(0);
});
