import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isPageRequest } from "../testing/extract-fixture.ts";
import { createFolder, eventually, serverTest } from "../testing/index.ts";
import { createPipelineFixture } from "../testing/pipeline-fixture.ts";

const TWINS = [1, 1, 2, 3].map((id) => ({ id: String(id), name: "twin" }));

async function run(project, code, ...args) {
  const result = await project.runInProcess(...args);
  expect(result.code, result.output).toBe(code);
  return result.output;
}

const shown = (project) => [project.shown("lots"), project.shown("racks")];

test("with nothing new, a run asks each publisher once and rewrites nothing", async () => {
  const project = await createPipelineFixture();
  await run(project, 0, "pipeline");
  expect(shown(project)).toEqual([3, 3]);
  const stamps = async () => [
    ["exports/lots.json", "target/sites/lots/data/lots.json", "target/sites/racks/index.html"].map(
      (path) => statSync(join(project.dir, path), { bigint: true }).ctimeNs,
    ),
    await project.query(
      "select tableoid::int, xmin::text from lots union select tableoid::int, xmin::text from raw.lots order by 1",
    ),
  ];
  const before = await stamps();
  project.server.requests.length = 0;
  expect(await run(project, 0, "pipeline")).toMatch(/Done in \S+: 10 unchanged\./);
  expect(project.server.requests.map(({ path }) => path).sort()).toEqual([
    "/api/views/lots-0001.json",
    "/api/views/rack-0001.json",
  ]);
  expect(await stamps()).toEqual(before);
  await run(project, 99, "freshness");
});

test("after an extract landed and the build failed, the next run finishes the job", async () => {
  const project = await createPipelineFixture();
  await run(project, 0, "pipeline");
  const model = project.read("models/lots.sql");
  project.write("models/lots.sql", `${model} where 1 / 0 = 1`);
  project.publish("lots", 5);
  expect(await run(project, 1, "pipeline")).toMatch(/export lots.*lots failed/);
  expect(shown(project)).toEqual([3, 3]);
  project.write("models/lots.sql", model);
  project.server.requests.length = 0;
  await run(project, 0, "pipeline");
  expect(project.server.requests.filter(isPageRequest)).toEqual([]);
  expect(shown(project)).toEqual([5, 3]);
});

test("a failing source holds back only what descends from it", async () => {
  const project = await createPipelineFixture({
    "models/both.sql": "select count(*) from {{ ref('lots') }}, {{ ref('racks') }}",
  });
  await run(project, 0, "pipeline");
  project.publish("lots");
  project.publish("racks", 4);
  expect(await run(project, 1, "pipeline")).toMatch(/both.*the extract of city.lots failed/);
  expect(shown(project)).toEqual([3, 4]);

  project.publish("racks", 5);
  await run(project, 1, "pipeline", "--fail-fast");
  expect(shown(project)).toEqual([3, 4]);
  await run(project, 0, "pipeline", "--skip-extract", "source:city.lots");
  expect(await project.query("select count::int from public.both")).toEqual([{ count: 15 }]);
});

test("a withheld model is not exported, in that run or a later one", async () => {
  const project = await createPipelineFixture();
  await run(project, 0, "pipeline");
  project.publish("lots", TWINS);
  project.publish("racks", 4);
  project.remove("target/sites");
  for (const args of [["pipeline"], ["pipeline", "--select", "export:lots"], ["site"]]) {
    expect(await run(project, 1, ...args)).toContain("the newest build of lots was withheld");
    expect(shown(project)).toEqual([undefined, 4]);
  }
  project.publish("lots", 5);
  await run(project, 0, "pipeline");
  expect(shown(project)).toEqual([5, 4]);
});

test("rows that fail a test after they were published are not exported, whatever is selected", async () => {
  const project = await createPipelineFixture({
    "tests/few.sql": "select from {{ ref('lots') }} join {{ ref('racks') }} using (id) where id = '4'",
  });
  await run(project, 0, "pipeline");
  project.publish("lots", 4);
  project.publish("racks", 4);
  for (const args of [[], ["--exclude", "few"], ["--select", "export:racks"], ["--force"]]) {
    expect(await run(project, 1, "pipeline", ...args)).toMatch(/export racks.*few failed/);
    expect(JSON.parse(project.read("exports/racks.json"))).toHaveLength(3);
  }
  expect(await project.query("table racks")).toHaveLength(4);
  expect(shown(project)).toEqual([3, 3]);
});

test("rows that were published without their tests are tested before they reach an export or a site", async () => {
  const project = await createPipelineFixture();
  project.publish("lots", TWINS);
  for (const command of ["extract", "run"]) await run(project, 0, command);
  expect(await run(project, 1, "export")).toMatch(/SKIP +export lots: unique_lots_id failed/);
  expect(readdirSync(join(project.dir, "exports"))).toEqual(["racks.json"]);
  await run(project, 0, "export", "--skip-tests");
  expect(JSON.parse(project.read("exports/lots.json"))).toHaveLength(4);
  expect(await run(project, 1, "site")).toContain("unique_lots_id failed");
  expect(shown(project)).toEqual([undefined, 3]);
});

test("selectors choose the sources, the models and the sites", async () => {
  const project = await createPipelineFixture();
  await run(project, 0, "pipeline", "--select", "+export:racks");
  expect(shown(project)).toEqual([undefined, 3]);
  expect(project.server.requests.filter(({ path }) => path.includes("lots"))).toEqual([]);
  await run(project, 0, "pipeline", "--exclude", "export:lots");
  expect(shown(project)).toEqual([undefined, 3]);
  project.server.requests.length = 0;
  await run(project, 0, "pipeline", "--refresh", "source:city.lots");
  const read = project.server.requests.filter(isPageRequest).map(({ path }) => path);
  expect(new Set(read)).toEqual(new Set(["/resource/lots-0001.json"]));
});

test("a deploy's settings are checked before any publisher is asked", async () => {
  const project = await createPipelineFixture();
  expect(await run(project, 2, "pipeline", "--deploy")).toContain("The target 'default' has no bucket");
  expect(project.server.requests).toEqual([]);
});

serverTest("runs take turns, in one folder or in two, and a killed one frees the next", async () => {
  const project = await createPipelineFixture({ "models/slow.sql": "select pg_advisory_xact_lock(7)::text as done" });
  const elsewhere = createFolder({}, project.env);
  cpSync(project.dir, elsewhere.dir, { recursive: true });
  const holder = await project.connect();
  await holder.execute("select pg_advisory_lock(7)");
  const first = project.spawn("pipeline");
  await eventually(async () => (await project.query("select from pg_locks where objid = 7 and not granted")).length);
  const [second, third] = [project.spawn("pipeline"), elsewhere.spawn("pipeline")];
  await second.waitForOutput("Waiting for another command that has the pipeline");
  await third.waitForOutput("Waiting for another run on the target 'default'");
  const statuses = () => project.query("select status from tsdbt.runs where command = 'pipeline' order by started_at");
  expect(await statuses()).toEqual([{ status: "running" }]);
  await first.kill("SIGKILL");
  await holder.execute("select pg_advisory_unlock(7)");
  for (const { code, output } of await Promise.all([second.done, third.done])) expect(code, output).toBe(0);
  expect((await statuses()).map(({ status }) => status)).toEqual(["interrupted", "success", "success"]);
});

serverTest("a role that may only read can assemble a site", async () => {
  const project = await createPipelineFixture();
  for (const command of ["extract", "build"]) await run(project, 0, command);
  const role = await project.createRole();
  await project.query(`grant select on lots, racks to ${role.name}`);
  project.env.DATABASE_URL = role.url;
  await run(project, 0, "site");
  expect(shown(project)).toEqual([3, 3]);
});
