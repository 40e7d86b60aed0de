import { expect, test } from "vitest";
import { createExtractFixture, isPageRequest, manifestOf, things } from "../testing/extract-fixture.ts";
import { eventually, serverTest } from "../testing/index.ts";
import { faultFor, htmlReply, jsonReply } from "../testing/publishers/index.ts";
import { extractTables, withTables } from "./extract.ts";

const IDS = "select count(*)::int as n, count(distinct id)::int as ids from raw.things";
const after = (request) => request.parameters.get("$where")?.includes(":id >") === true;
const failing = () => jsonReply({}, { status: 500 });

test("survives short pages, a repeated page, throttling, and errors, HTML or cut JSON under 200", async () => {
  const city = await createExtractFixture({ page_size: 5 }, { rows: things(20), maxPageSize: 3 });
  let previous;
  const faults = [
    () => previous,
    () => htmlReply("Maintenance"),
    (reply) => ({ ...reply, body: reply.body.slice(0, 40) }),
    () => jsonReply({ error: true, message: "busy" }),
    () => jsonReply({}, { status: 429, headers: { "retry-after": "0" } }),
    () => jsonReply({}, { status: 202 }),
    (reply) => ({ ...reply, hangUp: true }),
  ];
  let tries = 0;
  city.server.fault = (request, reply) => {
    if (after(request) && tries++ % 2 === 0) return faults.shift()?.(reply);
    previous = reply;
  };
  await city.extract();
  expect(faults).toEqual([]);
  expect(await city.values(IDS)).toEqual([[20, 20]]);
});

test("publishes nothing and closes no history when rows are missing from the count", async () => {
  const city = await createExtractFixture({ key: "id", page_size: 8 });
  await city.extract();
  city.publish(things(11));
  city.server.fault = (request) => (after(request) ? jsonReply([]) : undefined);
  const { code, output } = await city.runInProcess("extract");
  expect(code).toBe(1);
  expect(output).toContain("counts 11 rows in city.things but sent 8 (3 reads)");
  expect(await city.values("select count(*)::int as n, count(_valid_to)::int from raw.things")).toEqual([[10, 0]]);
  expect(
    await city.values("select status, rows_read::int, error ~ 'counts 11' from tsdbt.loads order by load_id"),
  ).toEqual([
    ["success", 10, null],
    ["error", 8, true],
  ]);
});

test("reads again from the start after a republish during the read", async () => {
  const city = await createExtractFixture(
    { page_size: 4 },
    { rows: things(10).map((row) => ({ ...row, ":id": `r${row.id}` })) },
  );
  city.server.fault = faultFor(1, after, () => city.publish(city.dataset.rows.map((row) => ({ ...row, name: "new" }))));
  await city.extract();
  expect(await city.values("select name, count(*)::int from raw.things group by name")).toEqual([["new", 10]]);
});

test("resumes from staged pages, unless the source has changed since", async () => {
  const city = await createExtractFixture({ key: "id", page_size: 4, retries: 0 });
  const interrupt = async () => {
    let pages = 0;
    city.server.fault = (request) => (isPageRequest(request) && ++pages > 2 ? failing() : undefined);
    expect((await city.runInProcess("extract")).code).toBe(1);
    city.server.fault = undefined;
    city.server.requests.length = 0;
  };
  await interrupt();
  expect(await city.values("select to_regclass('raw.things')")).toEqual([[null]]);
  expect((await city.extract()).output).toContain("Resumed after 8 rows");
  expect(city.server.requests.filter(isPageRequest)).toHaveLength(2);
  expect(await city.values(IDS)).toEqual([[10, 10]]);

  city.publish(things(11));
  await interrupt();
  city.publish(things(12));
  expect((await city.extract()).output).toContain("12 rows, 2 new versions, 0 closed");
  expect(await city.values("select tablename from pg_tables where schemaname = 'raw'")).toEqual([["things"]]);
});

serverTest.each(["SIGKILL", "SIGINT"])("leaves the old table after %s, and the next run resumes", async (signal) => {
  const city = await createExtractFixture({ page_size: 4 });
  await city.extract();
  city.publish(things(12));
  let pages = 0;
  const wait = jsonReply({}, { status: 429, headers: { "retry-after": "60" } });
  city.server.fault = (request) => (isPageRequest(request) && ++pages > 2 ? wait : undefined);
  const running = city.spawn("extract");
  await eventually(
    async () => (await city.values("select count(*)::int from raw.things__tsdbt_stage").catch(() => []))[0]?.[0] === 8,
  );
  await running.kill(signal);
  expect(await city.values(IDS)).toEqual([[10, 10]]);
  city.server.fault = undefined;
  expect((await city.extract()).output).toContain("Resumed after 8 rows");
  expect(await city.values(IDS)).toEqual([[12, 12]]);
  expect((await city.values("select status from tsdbt.loads order by load_id")).flat()).toEqual([
    "success",
    "interrupted",
    "success",
  ]);
});

test.each([{}, { key: "id" }])("needs --force to remove more than half of the rows: %o", async (settings) => {
  const city = await createExtractFixture(settings);
  await city.extract();
  city.publish(things(4));
  const refused = await city.runInProcess("extract");
  expect([refused.code, refused.output]).toEqual([1, expect.stringContaining("remove 6 of its 10 current rows")]);
  const current = `${IDS} ${settings.key ? "where _valid_to is null" : ""}`;
  expect(await city.values(current)).toEqual([[10, 10]]);
  await city.extract("--force");
  city.publish(things(2).map((row) => ({ ...row, name: "changed" })));
  await city.extract();
  expect(await city.values(current)).toEqual([[2, 2]]);
});

test("loads the other tables when one fails, and hides the token", async () => {
  const city = await createExtractFixture({}, { appToken: "s3cret-token" });
  const block = { type: "socrata", url: city.server.url, app_token: "s3cret-token" };
  city.write(
    "manifest.yml",
    manifestOf({ gone: { ...block, dataset: "gone-0000" }, things: { ...block, dataset: "abcd-1234" } }),
  );
  city.server.fault = ({ path }) =>
    path.includes("gone") ? jsonReply({ message: "no view for s3cret-token" }, { status: 404 }) : undefined;
  const { code, output } = await city.runInProcess("extract");
  expect(code).toBe(1);
  expect(output).toMatch(/answered 404: no view for \*{5}[^]*manifest\.yml:11/);
  expect(output + JSON.stringify(await city.query("table tsdbt.loads"))).not.toContain("s3cret");
  expect(await city.values(IDS)).toEqual([[10, 10]]);
});

test("names the row and column of a value that does not fit, and keeps the old table", async () => {
  const city = await createExtractFixture({ page_size: 4 });
  await city.extract();
  city.publish([...things(5), { id: "n/a" }]);
  expect((await city.runInProcess("extract")).output).toContain("Row 6 has a value that does not fit column id");
  expect(await city.values(IDS)).toEqual([[10, 10]]);
});

serverTest("lets two runs at once add each version once", async () => {
  const city = await createExtractFixture({ key: "id", page_size: 2 });
  await Promise.all([city.extract("--force"), city.extract("--force")]);
  expect(await city.values(IDS)).toEqual([[10, 10]]);
});

test("tells of its waits, and of its progress with a rate", async () => {
  const city = await createExtractFixture({ page_size: 4 });
  city.server.fault = faultFor(1, after, () => jsonReply({}, { status: 429, headers: { "retry-after": "0.6" } }));
  const { invocation, events } = city.open();
  await withTables(invocation, {}, extractTables);
  expect(events).toContainEqual(expect.objectContaining({ note: expect.stringContaining("429; asking again in 1 s") }));
  expect(events).toContainEqual(
    expect.objectContaining({ totalRows: 10, note: expect.stringMatching(/^\d+ rows\/s$/) }),
  );
});
