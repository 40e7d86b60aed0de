import { expect, test } from "vitest";
import { createInvocation } from "../invocation.ts";
import { manifestOf } from "../testing/extract-fixture.ts";
import { createFolder, eventually, serverTest } from "../testing/index.ts";
import { createPipelineFixture } from "../testing/pipeline-fixture.ts";
import { readSchedule } from "./schedule-settings.ts";
import { runSchedule } from "./schedule.ts";

const FILE = { type: "file", path: "rows.csv" };
const [LOTS, RACKS] = ["source:demo.city.lots", "source:demo.city.racks"];

function folderWith(schedule) {
  return createFolder({ "manifest.yml": `${manifestOf({ lots: FILE, racks: FILE })}schedule: ${schedule}\n` });
}

/** The first runs of a schedule, on a clock that only waiting and running move. */
async function runsOf(schedule, start, count, runMinutes = 0) {
  const stop = new AbortController();
  const invocation = createInvocation({
    command: "schedule",
    projectDir: folderWith(schedule).dir,
    signal: stop.signal,
  });
  let nowMs = Date.parse(start);
  const runs = [];
  await runSchedule(invocation, await readSchedule(invocation), {
    clock: { now: () => new Date(nowMs), wait: async (durationMs) => void (nowMs += durationMs) },
    async launch(selection) {
      if (runs.push([new Date(nowMs).toISOString().slice(5, 16), selection]) === count) stop.abort();
      nowMs += runs.length === 1 ? runMinutes * 60_000 : 0;
      return 1;
    },
  });
  return runs;
}

test("a source's own cron replaces the pipeline's, and jobs that fall together make one run", async () => {
  const schedule = `{cron: "0 6 * * *", sources: {city: {full_refresh: "0 6 * * SUN"}, city.lots: {cron: "0 18 * * *", full_refresh: "0 12 * * SUN"}}}`;
  expect(await runsOf(schedule, "2024-06-01T00:00Z", 4)).toEqual([
    ["06-01T06:00", { refresh: [], skipExtract: [LOTS] }],
    ["06-01T18:00", { refresh: [], select: [`${LOTS}+`] }],
    ["06-02T06:00", { refresh: [RACKS], skipExtract: [LOTS] }],
    ["06-02T12:00", { refresh: [LOTS], select: [`${LOTS}+`] }],
  ]);
});

test("times that pass during a long run make one run after it", async () => {
  const schedule = `{cron: "0 * * * *", sources: {city.lots: {full_refresh: "30 2 * * *"}}}`;
  expect(await runsOf(schedule, "2024-06-01T00:10Z", 3, 200)).toMatchObject([
    ["06-01T01:00", { refresh: [] }],
    ["06-01T04:20", { refresh: [LOTS] }],
    ["06-01T05:00", { refresh: [] }],
  ]);
});

test.each([
  ["30 2 * * *", "2024-03-09T00:00Z", ["03-09T08:30", "03-10T08:00", "03-11T07:30"]],
  ["30 1 * * *", "2024-11-02T00:00Z", ["11-02T06:30", "11-03T06:30", "11-04T07:30"]],
])("'%s' runs once on the day that the clocks change", async (cron, start, times) => {
  for (const runMinutes of [0, 23 * 60]) {
    const runs = await runsOf(`{cron: "${cron}", timezone: America/Chicago}`, start, 3, runMinutes);
    expect(runs.map(([time]) => time)).toEqual(times);
  }
});

test.each([
  ["{}", "Nothing is scheduled"],
  ["{cron: daily}", "'daily' is no cron pattern"],
  ['{cron: "61 * * * *"}', "is no cron pattern"],
  ['{cron: "0 0 30 2 *"}', "never comes"],
  ['{cron: "@daily", timezone: Chicago}', "must be a time zone"],
  ['{sources: {city.lot: {cron: "@daily"}}}', "Did you mean 'city.lots'"],
  ['{sources: {city: {fullrefresh: "@daily"}}}', "Did you mean 'full_refresh'"],
  ['{cron: "@daily", deploy: true}', "has no bucket"],
])("refuses %s", async (schedule, message) => {
  const { code, output } = await folderWith(schedule).runInProcess("schedule", "--list");
  expect(output).toContain(message);
  expect(code).toBe(2);
});

test("--list shows each job's next time", async () => {
  const folder = folderWith(`{timezone: Asia/Tokyo, sources: {city: {full_refresh: "0 3 1 1 *"}}}`);
  expect((await folder.runInProcess("schedule", "--list")).stdout).toMatch(
    /full refresh of city \| 0 3 1 1 \* \| \d{4}-01-01 03:00:00 Asia\/Tokyo/,
  );
});

serverTest("the schedule passes its flags on, outlives a failing run, and ends a running one on Ctrl-C", async () => {
  const project = await createPipelineFixture({ "models/given.sql": "select {{ var('given') }} as n" });
  project.extend(`schedule: {cron: "* * * * * *", sources: {city.lots: {cron: "* * * * * *"}}}\n`);
  project.publish("lots");
  const schedule = project.spawn("schedule", "--vars", "{given: 7}");
  await schedule.waitForOutput("That run failed with exit code 1");
  project.publish("lots", 2);
  await eventually(() => project.shown("lots") === 2);
  expect(await project.query("table given")).toEqual([{ n: 7 }]);

  project.write("models/slow.sql", "select pg_sleep(600)::text");
  const sleepers = () =>
    project.query("select from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()");
  await eventually(async () => (await sleepers()).length);
  expect((await schedule.kill("SIGINT")).code).toBe(130);
  expect(await sleepers()).toEqual([]);
  const last = await project.query("select status from tsdbt.runs where command = 'pipeline' order by started_at desc");
  expect(last[0]).toEqual({ status: "interrupted" });
});
