import { expect, test } from "vitest";
import { createProject } from "../testing/index.ts";

const SOURCES = `sources:
  - name: raw
    schema: public
    config:
      loaded_at_field: at
      freshness: {warn_after: {count: 1, period: hour}, error_after: {count: 1, period: day}}
    tables:
      - {name: fresh, identifier: feed}
      - {name: late, identifier: feed, config: {freshness: {filter: "hours > 0"}}}
      - {name: stale, identifier: feed, config: {loaded_at_query: "select min(at) from {{ this }}"}}
      - {name: empty, identifier: feed, config: {freshness: {filter: "false"}}}
      - {name: missing}
      - {name: unchecked, config: {freshness: null}}
`;

test("sources pass, warn or fail by their age, between the project's hooks", async () => {
  const project = await createProject({
    "manifest.yml": `name: demo\non-run-end: "insert into feed values ({{ -(results | length) }})"\n`,
    "models/sources.yml": SOURCES,
  });
  await project.query(
    "create table feed as select hours, now() at time zone 'utc' - hours * interval '1 hour' as at from unnest('{0, 2, 50}'::int[]) as hours",
  );
  const { code, output } = await project.run("source", "freshness");
  expect(code).toBe(1);
  expect(output).toContain("stale: loaded 2 days ago");
  const { results } = JSON.parse(project.read("target/sources.json"));
  const byName = Object.fromEntries(results.map((result) => [result.unique_id.split(".").at(-1), result]));
  expect(results).toHaveLength(5);
  expect(byName).toMatchObject({
    fresh: { status: "pass" },
    late: { status: "warn", criteria: { filter: "hours > 0", warn_after: { count: 1, period: "hour" } } },
    stale: { status: "error" },
    empty: { status: "error", max_loaded_at: "0001-01-01T00:00:00.000Z" },
    missing: { status: "runtime error", error: expect.stringContaining("does not exist") },
  });
  expect(await project.query("select min(hours) from feed")).toEqual([{ min: -5 }]);

  expect(
    await project.runInProcess("source", "freshness", "-s", "source:raw.late", "-o", "out/late.json"),
  ).toMatchObject({ code: 0 });
  expect(JSON.parse(project.read("out/late.json")).results).toHaveLength(1);
});
