import { expect, test } from "vitest";
import { createExtractFixture, isPageRequest } from "../testing/extract-fixture.ts";

const columns = { id: "number", owner_name: "text", owner_home: "location" };
const rows = [{ id: "1", owner_name: "PRIVATE", owner_home: { latitude: "1", longitude: "2" } }];
const namesIn = async (city) =>
  (
    await city.values(
      "select attname from pg_attribute where attrelid = 'raw.things'::regclass and attnum > 0 and not attisdropped and attname !~ '^_'",
    )
  ).flat();

test("never asks for excluded columns or what is derived from them, and records their names", async () => {
  const city = await createExtractFixture({ exclude: ["OWNER_*"] }, { columns, rows });
  await city.extract();
  expect(city.server.requests.find(isPageRequest).parameters.get("$select")).not.toMatch(/owner|\*/);
  expect(await namesIn(city)).toEqual(["id"]);
  const excluded =
    "select c ->> 'name' from tsdbt.schema_snapshots, jsonb_array_elements(columns) c where c ->> 'status' = 'excluded'";
  expect((await city.values(excluded)).flat()).toEqual(["owner_name", "owner_home", "owner_home.geom"]);
});

test("stops before fetching a row when an entry matches nothing", async () => {
  const city = await createExtractFixture({ exclude: ["owner_home", "owner_nmae"] }, { columns, rows });
  const { code, output } = await city.runInProcess("extract");
  expect(code).toBe(1);
  expect(output).toMatch(
    /'owner_nmae' in `exclude` matches no column[^]*manifest\.yml:11[^]*Did you mean 'owner_name'/,
  );
  expect(city.server.requests.filter(isPageRequest)).toEqual([]);
});

test("reports a misspelled `exclude` with the project's other mistakes", async () => {
  const city = await createExtractFixture({ exlude: ["owner_*"], mode: "history" });
  const { code, output } = await city.runInProcess("extract");
  expect(code).toBe(2);
  expect(output).toMatch(/Unknown key 'exlude'[^]*Did you mean 'exclude'[^]*needs a `key`/);
});

test("holds a new column back until it is accepted", async () => {
  const city = await createExtractFixture({ key: "id", exclude: ["owner_*"] }, { columns, rows });
  await city.extract();
  city.publish([{ ...rows[0], taxpayer: "PRIVATE", zoning: "R1" }], { ...columns, taxpayer: "text", zoning: "text" });
  expect((await city.extract()).output).toContain(
    "New and not fetched, since the table has exclusions: taxpayer, zoning",
  );
  expect((await city.extract()).output).toContain("taxpayer, zoning");
  city.configure({ key: "id", exclude: ["owner_*", "taxpayer"] });
  expect((await city.runInProcess("accept", "city.things")).output).toContain("the next extract fetches zoning");
  await city.extract();
  expect(await namesIn(city)).toEqual(["id", "zoning"]);
  expect(JSON.stringify(city.server.requests.map(({ parameters }) => String(parameters)))).not.toContain("taxpayer");
});

test("purges a column that was excluded later from history, hashes and views", async () => {
  const types = { id: "number", owner: "text", phone: "text" };
  const city = await createExtractFixture(
    { key: "id" },
    { columns: types, rows: [{ id: "1", owner: "PRIVATE A", phone: "PRIVATE" }] },
  );
  await city.extract();
  city.publish([{ id: "1", owner: "PRIVATE B" }]);
  await city.extract();
  await city.query("create view owners as select owner from raw.things");
  city.configure({ key: "id", exclude: ["owner", "phone"] });
  expect((await city.extract()).output).toMatch(/0 new versions[^]*tsdbt purge city.things/);
  expect((await city.runInProcess("purge", "city.things")).output).toMatch(
    /erased owner, phone[^]*a view reads them: owner/,
  );
  expect(await namesIn(city)).toEqual(["id", "owner"]);
  expect(
    await city.values(
      "select count(*)::int as n, count(distinct _record_hash)::int as h, count(owner)::int from raw.things",
    ),
  ).toEqual([[2, 1, 0]]);
  expect(JSON.stringify(await city.query("select s::text from pg_stats s where schemaname = 'raw'"))).not.toContain(
    "PRIVATE",
  );
  expect((await city.extract()).output).toMatch(/OK .*0 new versions/);
});

test("purges the copy that kept a removed column", async () => {
  const city = await createExtractFixture(
    {},
    { columns: { id: "number", owner: "text", old: "text" }, rows: [{ id: "1", owner: "PRIVATE", old: "x" }] },
  );
  await city.extract();
  city.publish([{ id: "1", owner: "PRIVATE" }], { id: "number", owner: "text" });
  await city.extract();
  city.configure({ exclude: "owner" });
  await city.runInProcess("purge", "city.things");
  expect((await city.query("table tsdbt.before_load_2"))[0]).not.toHaveProperty("owner");
});
