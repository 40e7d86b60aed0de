import { expect, test } from "vitest";
import { manifestOf } from "../testing/extract-fixture.ts";
import { createProject } from "../testing/index.ts";

async function createLines(settings) {
  const project = await createProject({
    "manifest.yml": manifestOf({ things: { type: "file", path: "a.jsonl", ...settings } }),
  });
  function load(records, ...flags) {
    project.write("a.jsonl", records.map((record) => JSON.stringify(record)).join("\n"));
    return project.runInProcess("extract", ...flags);
  }
  return { ...project, load };
}

// Enough to fill several batches.
const many = Array.from({ length: 3000 }, (_, id) => ({ id, size: 1, padding: "x".repeat(300) }));

test("takes a column or a wider type that turns up deep in a file, and hashes as if it had been there", async () => {
  const project = await createLines({ key: "id" });
  const records = [...many, { id: -1, size: 1.5, late: "here" }];
  expect((await project.load(records)).output).toContain("3,001 rows");
  expect((await project.load(records.toReversed())).output).toContain("0 new versions, 0 closed");
  expect(await project.query("select sum(size)::text, max(late) from raw.things")).toEqual([
    { sum: "3001.5", max: "here" },
  ]);
});

test("widens a guessed type under a view without calling it drift, and keeps it when the column is empty", async () => {
  const project = await createLines({ key: "id" });
  await project.load([{ id: 1, size: 1 }]);
  await project.query("create view total as select sum(size) from raw.things");
  expect(
    (
      await project.load([
        { id: 1, size: 1 },
        { id: 2, size: 0.5 },
      ])
    ).output,
  ).toMatch(/OK .*1 new version, 0 closed/);
  expect(
    (
      await project.load([
        { id: 1, size: null },
        { id: 2, size: null },
      ])
    ).code,
  ).toBe(0);
  expect(await project.query("select sum::text from total")).toEqual([{ sum: "1.5" }]);
});

test("checks exclusions against the whole file, even for a sample", async () => {
  const project = await createLines({ exclude: "owner" });
  expect((await project.load([{ id: 1, ownr: "PRIVATE" }])).output).toContain("matches no column");
  expect(await project.query("select from pg_tables where schemaname = 'raw'")).toEqual([]);
  expect((await project.load([...many, { owner: "PRIVATE" }], "--sample", "2")).output).toContain("2 rows (partial)");
  expect((await project.load([{ id: 1, owner: "PRIVATE", size: 1, padding: "", phone: "PRIVATE" }])).output).toContain(
    "exclusions: phone",
  );
  expect(JSON.stringify(await project.query("table raw.things"))).not.toContain("PRIVATE");
});

test("takes new values in a `volatile` column for no change", async () => {
  const project = await createLines({ key: "id", volatile: "objectid" });
  await project.load([{ id: 1, OBJECTID: 1 }]);
  expect((await project.load([{ id: 1, OBJECTID: 2 }])).output).toContain("0 new versions");
  expect(await project.query("select objectid::int from raw.things")).toEqual([{ objectid: 2 }]);
});

test("loses and changes no row when a value deep in a file needs COPY's text format", async () => {
  const project = await createLines({ key: "id" });
  const records = [...many, { id: -1, size: 1, padding: "a\0b" }];
  expect((await project.load(records)).output).toMatch(/3,001 rows[^]*U\+FFFD/);
  expect((await project.load(records.toReversed())).output).toContain("0 new versions, 0 closed");
  expect(await project.query("select padding from raw.things where id < 0")).toEqual([{ padding: "a\uFFFDb" }]);
});
