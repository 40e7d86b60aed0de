import { expect, test } from "vitest";
import { createExtractFixture, things } from "../testing/extract-fixture.ts";
import { jsonReply } from "../testing/publishers/index.ts";

test("exits 99 and skips, at one request, only while the proof stands", async () => {
  const city = await createExtractFixture();
  const freshness = async () => (await city.runInProcess("freshness")).code;
  const changes: (() => unknown)[] = [
    () => {},
    () => city.publish(things(9)),
    () => city.configure({ where: "id > 1" }),
    () => city.query("delete from raw.things where id = 2"),
    () => city.query("drop table raw.things"),
    () => (city.dataset.columns = [...city.dataset.columns, { fieldName: "more", dataTypeName: "text" }]),
  ];
  for (const change of changes) {
    await change();
    expect(await freshness()).toBe(0);
    expect((await city.extract()).output).not.toContain("UNCHANGED");
    expect(await freshness()).toBe(99);
  }
  city.server.requests.length = 0;
  expect((await city.extract()).output).toContain("UNCHANGED");
  expect(city.server.requests).toHaveLength(1);
  expect(
    await city.values("select status, publisher_edited_at from tsdbt.loads order by load_id desc limit 1"),
  ).toEqual([["unchanged", new Date(city.dataset.rowsUpdatedAt * 1000)]]);
});

test("does the work without a date or after stale data, and fails without an answer", async () => {
  const city = await createExtractFixture({ retries: 0 });
  city.server.fault = (_request, reply) => ({ ...reply, headers: { "x-soda2-data-out-of-date": "true" } });
  await city.extract();
  city.server.fault = undefined;
  expect((await city.runInProcess("freshness")).code).toBe(0);
  city.dataset.rowsUpdatedAt = undefined;
  await city.extract();
  expect((await city.extract()).output).not.toContain("UNCHANGED");
  city.server.fault = () => jsonReply({}, { status: 503 });
  expect((await city.runInProcess("freshness")).code).toBe(1);
});

test("marks --schema-only and --sample partial, and refuses them on a full load", async () => {
  const city = await createExtractFixture({ key: "id" });
  const count = async () => (await city.values("select count(*)::int from raw.things"))[0][0];
  await city.extract("--schema-only");
  expect(await count()).toBe(0);
  expect((await city.extract("--sample", "3")).output).toContain("3 rows (partial)");
  expect((await city.runInProcess("freshness")).code).toBe(0);
  city.publish(things(12).slice(2));
  await city.extract();
  for (const flags of [["--schema-only"], ["--sample", "3", "--force"]]) {
    expect((await city.runInProcess("extract", ...flags)).output).toContain("holds a full load");
  }
  expect(await count()).toBe(10);
  expect((await city.values("select scope from tsdbt.loads where status = 'success' order by load_id")).flat()).toEqual(
    ["schema-only", "sample", "full"],
  );
});
