import fc from "fast-check";
import { expect, test } from "vitest";
import { createExtractFixture, isPageRequest, things } from "../testing/extract-fixture.ts";

const VERSIONS = "select id::int, name, _valid_to is null from raw.things order by id, _valid_from";
const stamped = (id, name, day) => ({
  id,
  name,
  ":created_at": "2020-01-01T00:00:00Z",
  ":id": `r${id}`,
  ":updated_at": `2024-01-0${day}T00:00:00.000Z`,
});

test("records changed, new and vanished rows, with no gap between versions", async () => {
  const city = await createExtractFixture({ key: ["id"] }, { rows: things(3) });
  await city.extract();
  city.publish([things(1)[0], { id: "2", name: "renamed" }, { id: "4" }]);
  expect((await city.extract()).output).toContain("3 rows, 2 new versions, 2 closed");
  expect(await city.values(VERSIONS)).toEqual([
    [1, "thing 1", true],
    [2, "thing 2", false],
    [2, "renamed", true],
    [3, "thing 3", false],
    [4, null, true],
  ]);
  expect(await city.values("select max(_valid_to) = max(_valid_from) from raw.things where id = 2")).toEqual([[true]]);
});

test("takes new system fields, a new empty column and trailing zeros for no change", async () => {
  const city = await createExtractFixture({ key: "id" });
  await city.extract();
  const before = await city.values("select _record_hash, _valid_from from raw.things order by id");
  city.publish(
    things(10).map((row) => ({ ...row, id: `${row.id}.00` })),
    { added: "date", id: "number", name: "text" },
  );
  expect((await city.extract()).output).toMatch(/0 new versions, 0 closed[^]*New columns: added/);
  expect(await city.values("select _record_hash, _valid_from from raw.things order by id")).toEqual(before);
  expect(await city.values("select distinct extract(epoch from _updated_at)::int from raw.things")).toEqual([
    [city.dataset.rowsUpdatedAt],
  ]);
});

test("keeps and reports null and repeated keys", async () => {
  const rows = [{ id: "1" }, { id: "1" }, { id: "1", name: "other" }, { name: "a" }, { name: "a" }];
  const city = await createExtractFixture({ key: "id" }, { rows });
  expect((await city.extract()).output).toMatch(/WARN[^]*null in 2 rows[^]*1 repeated value in 3 rows, such as 1/);
  city.publish(rows.toReversed().slice(1));
  expect((await city.extract()).output).toContain("4 rows, 0 new versions, 1 closed");
});

test("after any series of loads, the rows valid at each load are those that were published", async () => {
  const city = await createExtractFixture(
    { key: "id", page_size: 3 },
    { columns: { id: "number", name: "text", note: "text" } },
  );
  const text = fc.constantFrom(null, "", "a", "a' note='b", "b", "\\N", "\t\r\n\\.", "é😀");
  const row = fc.record({ id: fc.constantFrom(null, "1", "2", "3"), name: text, note: text });
  const loads = fc.sample(fc.array(row, { maxLength: 7 }), { seed: 5, numRuns: 10 });
  const sorted = (rows) => rows.map(({ id, name, note }) => JSON.stringify([id, name, note])).sort();
  const times: string[] = [];
  for (const rows of loads) {
    city.publish(rows);
    await city.extract("--force");
    times.push(String(await city.values("select clock_timestamp()::text")));
  }
  for (const [index, rows] of loads.entries()) {
    const valid = await city.query(
      `select id::text, name, note from raw.things where tstzrange(_valid_from, _valid_to) @> '${times[index]}'::timestamptz`,
    );
    expect(sorted(valid)).toEqual(sorted(rows));
  }
});

test("reads only recent rows, ties included, and reads in full once rows were deleted", async () => {
  const rows = [stamped("1", "a", 1), stamped("2", "b", 1), stamped("3", "c", 2), stamped("4", "d", 2)];
  const city = await createExtractFixture({ key: "id", incremental: true, page_size: 1 }, { rows });
  await city.extract();
  city.publish([rows[0], rows[1], stamped("3", "tied", 2), rows[3], stamped("5", "e", 3)]);
  expect((await city.extract()).output).toContain("3 recent rows, 2 new versions, 1 closed");
  city.publish([...city.dataset.rows.slice(1), stamped("6", "f", 4)]);
  expect((await city.extract()).output).toMatch(/5 rows, 1 new version, 1 closed[^]*rows were deleted/);
  city.server.requests.length = 0;
  await city.extract("--full-refresh");
  expect(city.server.requests.find(isPageRequest).parameters.has("$where")).toBe(false);
  expect((await city.values("select id::int from raw.things where _valid_to is null order by id")).flat()).toEqual([
    2, 3, 4, 5, 6,
  ]);
});

test("appends each load, and an incremental source's rows once", async () => {
  const city = await createExtractFixture({ mode: "append" }, { rows: [stamped("1", "a", 1)] });
  await city.extract();
  city.publish([stamped("1", "a", 1), stamped("2", "b", 2)]);
  await city.extract();
  expect(await city.values("select count(*)::int as n, count(distinct _loaded_at)::int from raw.things")).toEqual([
    [3, 2],
  ]);
  city.configure({ mode: "append", incremental: true });
  await city.extract();
  city.publish([...city.dataset.rows, stamped("3", "c", 2)]);
  expect((await city.extract()).output).toContain("2 recent rows, 1 appended");
});

test("starts history when a key is added, and refuses to lose it when the key is removed", async () => {
  const city = await createExtractFixture();
  await city.extract();
  city.configure({ key: "id" });
  await city.extract();
  city.configure({});
  const { code, output } = await city.runInProcess("extract", "--force");
  expect([code, output]).toEqual([1, expect.stringContaining("was loaded in history mode")]);
  expect(await city.values(VERSIONS)).toHaveLength(10);
});
