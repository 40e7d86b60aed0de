import { once } from "node:events";
import { connect, createServer, type AddressInfo } from "node:net";
import { expect } from "vitest";
import { column, idTests, leftovers, statuses, table } from "../testing/build-fixture.ts";
import { cleanUpLater, createProject, eventually, serverTest } from "../testing/index.ts";

const SLEEPERS = "select pid from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()";

/** Passes connections on to the database, and cuts them all just after it has passed on a given number of requests. */
async function startCutter(url: string) {
  const { hostname, port, pathname } = new URL(url);
  const cutter = { url: "", remaining: Infinity };
  const server = createServer((client) => {
    const database = connect(`${decodeURIComponent(hostname)}/.s.PGSQL.${port}`);
    client.on("data", (request) => {
      if (cutter.remaining > 0) database.write(request);
      if (--cutter.remaining <= 0) client.destroy();
    });
    database.on("data", (answer) => client.write(answer)).on("close", () => client.destroy());
    client.on("close", () => database.end());
    for (const socket of [client, database]) socket.on("error", () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUpLater(() => server.close());
  cutter.url = `postgres://postgres@127.0.0.1:${(server.address() as AddressInfo).port}${pathname}?sslmode=disable`;
  return cutter;
}

serverTest.each([
  [
    "table",
    table(
      "select id, {{ var('version') }} as version from generate_series(1, 3) as id",
      "indexes=[{'columns': ['id'], 'name': 'mine'}]",
    ),
  ],
  [
    "incremental",
    "{{ config(materialized='incremental', unique_key='id', indexes=[{'columns': ['id'], 'name': 'mine'}]) }} select id, {{ var('version') }} as version from generate_series(1, 3) as id",
  ],
])(
  "a %s is its old or its new version when the connection is lost at any step",
  async (_, model) => {
    const project = await createProject({ "models/a.sql": model, "models/tests.yml": idTests("a") });
    await project.runInProcess("build", "--vars", "version: 0");
    await project.query("create view report as select * from a");
    const cutter = await startCutter(project.url);
    project.env.DATABASE_URL = cutter.url;
    const summary = "select count(*) || ' rows, ' || count(distinct version) || ' version' from report";
    const reading = new AbortController();
    const reader = (async () => {
      while (!reading.signal.aborted)
        expect(await column(project, `${summary}, pg_sleep(0.01)`)).toEqual(["3 rows, 1 version"]);
    })();

    let published = 0;
    let sawLeftovers = false;
    let step = 0;
    for (let code = 1; code !== 0;) {
      cutter.remaining = ++step;
      const result = await project.runInProcess("build", "--threads", "1", "--vars", `version: ${step}`);
      expect(result.output).not.toMatch(/\n\s+at .*\.ts:/);
      code = result.code;
      await eventually(
        async () =>
          (
            await column(
              project,
              "select from pg_locks where locktype = 'advisory' and database = (select oid from pg_database where datname = current_database())",
            )
          ).length === 0,
      );
      const [version] = await column(project, "select distinct version from a");
      expect([published, step]).toContain(version);
      published = version as number;
      sawLeftovers ||= (await leftovers(project)).length > 0;
    }
    reading.abort();
    await reader;
    expect([step > 15, published, sawLeftovers]).toEqual([true, step, model.includes("'table'")]);
    cutter.remaining = Infinity;
    await project.runInProcess("build", "--vars", `version: ${step}`);
    expect(await leftovers(project)).toEqual([]);
    expect(await column(project, "select indexname from pg_indexes where tablename = 'a'")).toEqual(["mine"]);
  },
  180_000,
);

serverTest.each([
  ["SIGINT", 130],
  ["SIGKILL", undefined],
] as const)("%s ends the running query and keeps the old table", async (signal, code) => {
  const project = await createProject({
    "models/a.sql": table("select {{ var('n') }} as id from pg_sleep({{ var('n') }})"),
  });
  await project.runInProcess("run", "--vars", "n: 0");
  const running = project.spawn("run", "--vars", "n: 600");
  await eventually(async () => (await column(project, SLEEPERS)).length === 1);
  const ended = await running.kill(signal);
  if (code) expect(ended.code).toBe(code);
  await eventually(async () => (await column(project, SLEEPERS)).length === 0);
  expect(await column(project, "table a")).toEqual([0]);
});

serverTest("a run killed while it waits to swap leaves a draft that any later run clears", async () => {
  const project = await createProject({
    "models/a.sql": table("select {{ var('n', 0) }} as id", "indexes=[{'columns': ['id'], 'name': 'mine'}]"),
    "models/other.sql": "select 1",
  });
  await project.runInProcess("run");
  const reader = await project.connect();
  await reader.execute("begin; table a");
  const running = project.spawn("run", "--vars", "n: 1");
  await running.waitForOutput("waiting for process");
  await project.runInProcess("run", "-s", "other");
  expect(await leftovers(project)).toContain("a__tsdbt_draft");
  await running.kill("SIGKILL");
  await reader.execute("commit");
  await eventually(async () => {
    await project.runInProcess("run", "-s", "other");
    return (await leftovers(project)).length === 0;
  });
  expect(await column(project, "select id || indexname from a, pg_indexes where tablename = 'a'")).toEqual(["0mine"]);
});

serverTest("two runs at once take turns on each relation", async () => {
  const project = await createProject({
    "models/base.sql": table("select id from generate_series(1, 50) as id, pg_sleep(0.2)"),
    "models/between.sql": "select * from {{ ref('base') }}",
    "models/copied.sql": table("select * from {{ ref('between') }}"),
    "models/added.sql":
      "{{ config(materialized='incremental') }} select id from {{ ref('copied') }} {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}",
    "models/tests.yml": idTests("added"),
  });
  for (let round = 0; round < 2; round++) {
    const results = await Promise.all([1, 2, 3].map(() => project.runInProcess("build", "--force")));
    expect(results.map(({ output }) => output)).toEqual(
      results.map(() => expect.stringContaining("4 succeeded, 1 passed")),
    );
    expect(await column(project, "select count(*)::int from added union all select count(*)::int from copied")).toEqual(
      [50, 50],
    );
  }
  expect(await statuses(project, "build", "--force")).toMatchObject({ added: "success" });
  expect(await leftovers(project)).toEqual([]);
});
