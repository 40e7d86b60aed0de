import { existsSync, mkdirSync, readdirSync, renameSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { manifestWith, projectWith, readTileFolder, runExport } from "../testing/export-fixture.ts";
import { createFolder, createProject, eventually, serverTest } from "../testing/index.ts";

const POINT = "select 1 as id, 'secret' as owner, st_point(1, 2, 4326) as geom";
const TILES = { format: "tiles", maxzoom: 1 };
const IDS = { format: "jsonl", columns: ["id"] };

const skippedIn = (output) => [...output.matchAll(/UNCHANGED +export (\w+)/g)].map(([, name]) => name);
const listing = (project) => readdirSync(join(project.dir, "exports")).sort();

test("exports what was built, by name or selector, and only when asked", async () => {
  const project = await createProject({
    "manifest.yml": manifestWith({
      a: IDS,
      b: { format: "csv", tags: ["daily"] },
      c: { format: "csv", model: "ref('others')" },
      off: { ...IDS, enabled: false },
    }),
    "models/things.sql": "select 1 as id, 2 as more",
    "models/others.sql": "select * from {{ ref('things') }}",
  });
  const early = await project.runInProcess("export", "a");
  expect([early.code, early.output]).toEqual([1, expect.stringContaining("tsdbt build --select +things")]);
  expect((await project.runInProcess("build", "-s", "+export:c")).output).toContain("2 succeeded");
  expect(existsSync(join(project.dir, "exports"))).toBe(false);
  expect((await project.run("export", "a")).output).toContain("1 row to exports/a.jsonl");
  expect([listing(project), project.read("exports/a.jsonl")]).toEqual([["a.jsonl"], '{"id":1}\n']);
  await runExport(project, "--select", "things+", "--exclude", "tag:daily");
  expect(listing(project)).toEqual(["a.jsonl", "c.csv"]);
  const slip = await project.runInProcess("export", "bb");
  expect([slip.code, slip.output]).toEqual([2, expect.stringMatching(/There is no export 'bb'[^]*Did you mean 'b'/)]);
});

test("skips on proof, and notices changed rows, settings and outputs", async () => {
  const project = await projectWith(POINT, { a: IDS, t: TILES });
  const skipped = async (...args) => skippedIn(await runExport(project, ...args));
  expect(await skipped()).toEqual([]);
  expect(await skipped()).toEqual(["a", "t"]);
  expect(await skipped("--force")).toEqual([]);
  await project.query("update things set id = 2");
  expect(await skipped()).toEqual([]);

  const file = join(project.dir, "exports/a.jsonl");
  const { atime, mtime } = statSync(file);
  project.write("exports/a.jsonl", '{"id":9}\n');
  utimesSync(file, atime, mtime);
  expect([await skipped(), project.read("exports/a.jsonl")]).toEqual([["t"], '{"id":2}\n']);
  project.remove("exports/t/0/0/0.pbf");
  expect(await skipped()).toEqual(["a"]);
  project.remove("exports/a.jsonl");
  expect(await skipped()).toEqual(["t"]);
  project.write("manifest.yml", manifestWith({ a: IDS, t: { ...TILES, layer: "other" } }));
  expect(await skipped()).toEqual(["a"]);
});

test("follows a view to its tables, and never skips one that reads the clock", async () => {
  const project = await projectWith(POINT, { a: { ...IDS, model: "plain" }, b: { ...IDS, model: "timed" } });
  project.write("models/plain.sql", "select id from things");
  project.write("models/timed.sql", "select now() as id");
  await project.runInProcess("run", "-s", "plain", "timed");
  await runExport(project);
  expect(skippedIn(await runExport(project))).toEqual(["a"]);
  await project.query("update things set id = 7");
  await runExport(project);
  expect(project.read("exports/a.jsonl")).toBe('{"id":7}\n');
});

test("a failing export keeps its previous output, and the others go on", async () => {
  const project = await projectWith(POINT, { g: { format: "geojson" }, t: TILES, a: IDS });
  await runExport(project);
  const before = [project.read("exports/g.geojson"), readTileFolder(project, "exports/t")];
  await project.query("update things set id = 2, geom = st_setsrid(geom, 0)");
  expect((await project.runInProcess("export")).code).toBe(1);
  expect([project.read("exports/g.geojson"), readTileFolder(project, "exports/t")]).toEqual(before);
  expect([project.read("exports/a.jsonl"), listing(project)]).toEqual(['{"id":2}\n', ["a.jsonl", "g.geojson", "t"]]);
});

test("names a column that is missing, unfit or ambiguous, at its line", async () => {
  const project = await projectWith("select 1 as id, st_point(1, 2, 4326) as lot, st_point(3, 4, 4326) as door", {
    a: { format: "csv", columns: ["idd"] },
    b: { format: "geojson" },
    c: { format: "geojson", geometry: "id" },
    d: { format: "geojson", columns: ["id", "door"] },
  });
  const { output } = await project.runInProcess("export");
  expect(output).toMatch(/has no column 'idd'[^]*manifest.yml:3[^]*Did you mean 'id'/);
  expect(output).toContain("Set `geometry:` to one of lot, door");
  expect(output).toContain("'id' is integer, not a geometry");
  expect(JSON.parse(project.read("exports/d.geojson")).features).toEqual([
    { type: "Feature", properties: { id: 1 }, geometry: { type: "Point", coordinates: [3, 4] } },
  ]);
});

test("replaces nothing that it did not write, and writes nowhere outside the project", async () => {
  const outside = createFolder();
  const project = await projectWith(POINT, {
    file: { ...IDS, path: "notes.txt" },
    folder: { ...TILES, path: "models" },
    linked: { ...IDS, path: "link/new/a.jsonl" },
    under: { ...IDS, path: "manifest.yml/a.jsonl" },
    t: TILES,
  });
  project.write("notes.txt", "mine");
  symlinkSync(outside.dir, join(project.dir, "link"));
  mkdirSync(join(project.dir, "exports/t"), { recursive: true });
  await runExport(project, "t");
  project.write("exports/t/0/readme.md", "mine too");
  const { output } = await project.runInProcess("export", "--force");
  for (const text of [
    "5 failed",
    "notes.txt was not written by an export",
    "models was not written",
    "lies outside the project",
    "Cannot write manifest.yml/a.jsonl",
    "holds 0/readme.md",
  ])
    expect(output).toContain(text);
  expect([project.read("notes.txt"), project.read("exports/t/0/readme.md"), readdirSync(outside.dir)]).toEqual([
    "mine",
    "mine too",
    [],
  ]);
});

/** A view that waits for an advisory lock holds the export where the test wants it. */
async function pausedExport() {
  const project = await projectWith(POINT, { t: TILES, waits: { ...IDS, model: "slow" }, a: IDS });
  project.write("models/slow.sql", "select 1");
  await project.query("create view slow as select id from things, pg_advisory_xact_lock_shared(6)");
  await runExport(project);
  await project.query("update things set id = 2");
  const holder = await project.connect();
  await holder.execute("select pg_advisory_lock(6)");
  const running = project.spawn("export");
  const waiting =
    "select from pg_locks where not granted and database = (select oid from pg_database where datname = current_database())";
  await eventually(async () => (await project.query(waiting)).length > 0);
  return { project, running, release: () => holder.execute("select pg_advisory_unlock(6)") };
}

serverTest("all exports read one snapshot, and a second run waits its turn", async () => {
  const { project, running, release } = await pausedExport();
  await project.query("update things set id = 3");
  const second = project.spawn("export", "t");
  await second.waitForOutput("Waiting for another command that has the exports");
  await release();
  expect([(await running.done).code, (await second.done).code]).toEqual([0, 0]);
  expect([project.read("exports/waits.jsonl"), project.read("exports/a.jsonl")]).toEqual(['{"id":2}\n', '{"id":2}\n']);
  expect(skippedIn(await runExport(project))).toEqual(["t"]);
  expect(project.read("exports/a.jsonl")).toBe('{"id":3}\n');
});

serverTest.for(["SIGKILL", "SIGINT"])(
  "after %s the previous exports stand, and the next run clears up",
  async (signal) => {
    const { project, running, release } = await pausedExport();
    const before = readTileFolder(project, "exports/t");
    expect((await running.kill(signal)).code).toBe(signal === "SIGINT" ? 130 : null);
    expect([readTileFolder(project, "exports/t"), project.read("exports/waits.jsonl")]).toEqual([before, '{"id":1}\n']);
    expect(listing(project).length).toBe(signal === "SIGINT" ? 3 : 5);
    await release();
    await runExport(project);
    expect(readTileFolder(project, "exports/t")).not.toEqual(before);
    expect(listing(project)).toEqual(["a.jsonl", "t", "waits.jsonl"]);
  },
);

const KILL_BETWEEN_RENAMES = `const fs = require("node:fs");
const { renameSync } = fs;
process.env.COMMAND_PID ??= process.pid;
fs.renameSync = (from, to) => {
  renameSync(from, to);
  if (String(to).endsWith("previous")) process.kill(Number(process.env.COMMAND_PID), "SIGKILL");
};
require("node:module").syncBuiltinESMExports();`;

serverTest("a kill between the renames that swap a folder leaves a whole one at its path", async () => {
  const project = await projectWith(POINT, { t: TILES });
  await runExport(project);
  const before = readTileFolder(project, "exports/t");
  project.write("kill.cjs", KILL_BETWEEN_RENAMES);
  project.env.NODE_OPTIONS = `--require ${JSON.stringify(join(project.dir, "kill.cjs"))}`;
  expect((await project.run("export", "--force")).code).toBe(null);
  await eventually(async () => listing(project).join() === ".t.tsdbt-draft,t");
  expect(readTileFolder(project, "exports/t")).toEqual(before);
});

test("puts back a folder that a crash caught between its two renames", async () => {
  const project = await projectWith(POINT, { t: TILES });
  await runExport(project);
  renameSync(join(project.dir, "exports/t"), join(project.dir, "exports/.t.tsdbt-previous"));
  expect([skippedIn(await runExport(project)), listing(project)]).toEqual([["t"], ["t"]]);
});

serverTest("a role that may only read a view can export it", async () => {
  const project = await projectWith(POINT, { a: { ...IDS, model: "shown" }, hidden: IDS });
  const role = await project.createRole();
  project.write("models/shown.sql", "select 1");
  await project.query(`create view shown as select id from things; grant select on shown to ${role.name}`);
  project.env.DATABASE_URL = role.url;
  expect((await project.runInProcess("export")).output).toContain("permission denied for table things");
  expect(listing(project)).toEqual(["a.jsonl"]);
});

test("exports the published version of a withheld model, and says so", async () => {
  const project = await createProject({
    "manifest.yml": manifestWith({ a: IDS }),
    "models/things.sql": "{{ config(materialized='table') }} select {{ var('id', 1) }} as id",
    "tests/positive.sql": "select id from {{ ref('things') }} where id < 0",
  });
  await project.runInProcess("build");
  await project.runInProcess("build", "--vars", "{id: -1}");
  expect(await runExport(project)).toContain("was withheld, so this is the version before it");
  expect(project.read("exports/a.jsonl")).toBe('{"id":1}\n');
});
