import { execFile } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createInvocation } from "../framework/invocation.ts";
import { loadSources } from "../framework/manifest/load-sources.ts";
import { cleanUpLater, createProject, serverTest } from "../framework/testing/index.ts";
import { bikeRacks, stolenBikes, trafficCrashes } from "./samples/chicago.ts";
import { serveSamples } from "./samples/serve.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

async function addresses(env) {
  const { sources } = await loadSources(createInvocation({ command: "test", projectDir: ROOT, env }));
  return sources.map((source) => source.extract.settings.url);
}

async function samples() {
  const served = await serveSamples();
  cleanUpLater(() => served.close());
  const urls = await addresses(served.env);
  expect(urls.filter((url) => !url?.startsWith("http://127.0.0.1:"))).toEqual([]);
  return served;
}

test("the manifest names the real services", async () => {
  expect(new Set(await addresses({}))).toEqual(new Set(["https://data.cityofchicago.org", "https://bikeindex.org"]));
});

test("the project builds from the samples, counts each of them once, and its staging models are up to date", async () => {
  const project = await createProject(
    { "manifest.yml": readFileSync(join(ROOT, "manifest.yml")) },
    { env: (await samples()).env },
  );
  for (const folder of ["models", "project/extractors"])
    cpSync(join(ROOT, folder), join(project.dir, folder), { recursive: true });
  for (const command of [
    "extract",
    "build --warn-error",
    "generate staging --source chicago",
    "generate staging --source bike_index",
  ]) {
    const { code, output } = await project.run(...command.split(" "));
    expect(code, output).toBe(0);
    expect(output).not.toMatch(/^(created|updated|kept) /m);
  }
  expect(readdirSync(join(project.dir, "models/staging"))).toEqual(["chicago"]);

  const totals = "select sum(racks)::int as racks, sum(bike_crashes)::int as crashes, sum(thefts)::int as thefts";
  expect(await project.query(`${totals} from community_area_cycling`)).toEqual([
    {
      racks: bikeRacks().rows.reduce((sum, rack) => sum + Number(rack.quantity), 0),
      crashes: trafficCrashes().rows.filter((crash) => crash.first_crash_type === "PEDALCYCLIST" && crash.location)
        .length,
      thefts: stolenBikes().length,
    },
  ]);
});

serverTest("the demo ignores DATABASE_URL, and loads into DEMO_DATABASE_URL", async () => {
  await samples();
  const project = await createProject();
  const demo = (env) =>
    promisify(execFile)("npm", ["run", "demo"], {
      cwd: ROOT,
      env: { ...project.env, DEMO_LOCAL_DIR: join(project.dir, "db"), ...env },
    });
  const schemas = () => project.query("select nspname from pg_namespace where nspname in ('raw', 'tsdbt')");

  const { stdout } = await demo({});
  expect(stdout).toMatch(/generated[^]*Sample Area \d+/);
  expect(stdout).toMatch(/77 rows to exports\/community_area_cycling.geojson/);
  expect(await schemas()).toEqual([]);

  await demo({ DATABASE_URL: undefined, DEMO_DATABASE_URL: project.url });
  expect(await project.query("select count(*)::int from community_area_cycling")).toEqual([{ count: 77 }]);
});
