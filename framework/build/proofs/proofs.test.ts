import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isClusterRunning, stopCluster } from "../../database/local/cluster.ts";
import { column, idTests, statuses, table } from "../../testing/build-fixture.ts";
import { cleanUpLater, createFolder, createProject, eventually, serverTest } from "../../testing/index.ts";

/** Builds one model for each case, and tells which of them a later build runs. */
async function projectOf(setUp: string, models: Record<string, string>, options = {}) {
  const files = Object.entries(models).map(([name, sql]) => [
    `models/${name}.sql`,
    sql.includes("config(") ? sql : table(sql),
  ]);
  const project = await createProject(Object.fromEntries(files), options);
  await project.query(setUp);
  expect(await statuses(project, "build")).toEqual(
    Object.fromEntries(Object.keys(models).map((name) => [name, "success"])),
  );
  async function runsAfter(sql: string, ...args: string[]) {
    await project.query(sql);
    const found = Object.entries(await statuses(project, "build", ...args));
    expect(found.filter(([, status]) => !["success", "unchanged", "pass"].includes(status))).toEqual([]);
    return found
      .filter(([, status]) => status !== "unchanged")
      .map(([name]) => name)
      .sort();
  }
  return { ...project, runsAfter };
}

test("notices every way that an input can change, and nothing else", async () => {
  const { runsAfter } = await projectOf(
    `create table raw (id int, label text); insert into raw values (1, 'a');
     create table parts (id int) partition by list (id); create table part_1 partition of parts for values in (1);
     create view lens as select id from raw;
     create type mood as enum ('low'); create schema early;
     create function doubled(n int) returns int language sql immutable as 'select n * 2';
     create function counted() returns bigint language sql immutable as 'select count(*) from parts';
     create function shout(raw) returns text language sql as 'select upper($1.label)'`,
    {
      direct: "with direct as (select * from raw) select * from direct",
      through_view: "select * from lens",
      partitioned: "select * from parts",
      by_function: "select doubled(2)",
      by_lying_function: "select counted()",
      by_attribute: "select raw.shout from raw",
      by_settings: "select concat(to_char(timestamptz '2020-01-01 00:00Z', 'HH24'), 'h'), 'low'::mood::text as mood",
    },
  );
  const onRaw = ["by_attribute", "direct", "through_view"];
  expect(await runsAfter("analyze; select 1")).toEqual([]);
  expect(await runsAfter("vacuum freeze raw")).toEqual([]);
  expect(await runsAfter("begin; insert into raw values (9); rollback")).toEqual([]);
  expect(await runsAfter("insert into raw values (2, 'b')")).toEqual(onRaw);
  expect(await runsAfter("update raw set label = 'c' where id = 2")).toEqual(onRaw);
  expect(await runsAfter("delete from raw where id = 2")).toEqual(onRaw);
  expect(await runsAfter("alter table raw add column extra int default 5")).toEqual(onRaw);
  expect(await runsAfter("truncate raw")).toEqual(onRaw);
  expect(await runsAfter("insert into part_1 values (1)")).toEqual(["by_lying_function", "partitioned"]);
  expect(await runsAfter("create or replace view lens as select id + 1 as id from raw")).toEqual(["through_view"]);
  expect(
    await runsAfter("create or replace function doubled(n int) returns int language sql as 'select n * 3'"),
  ).toEqual(["by_function"]);
  expect(
    await runsAfter("create or replace function shout(raw) returns text language sql as $$ select '!' $$"),
  ).toEqual(["by_attribute"]);
  expect(await runsAfter("update by_function set doubled = 0; drop table partitioned")).toEqual([
    "by_function",
    "partitioned",
  ]);
  expect(await runsAfter("alter type mood add value 'high'")).toContain("by_settings");
  expect(await runsAfter("select 1")).toEqual([]);
  expect(await runsAfter("select 1", "--force")).toHaveLength(7);
  expect(await runsAfter("select 1", "--full-refresh")).toHaveLength(7);
});

serverTest("notices settings, and a table that now comes first on the search path", async () => {
  const project = await projectOf("create table raw as select 1 as id", {
    a: "select id, timestamptz '2020-01-01 00:00Z'::text as at from raw",
  });
  expect(await project.runsAfter(`alter database ${project.target.database} set timezone = 'Asia/Tokyo'`)).toEqual([
    "a",
  ]);
  expect(await project.runsAfter("create schema postgres; create table postgres.raw as select 2 as id")).toEqual(["a"]);
  expect(await project.query("table public.a")).toEqual([{ id: 2, at: "2020-01-01 09:00:00+09" }]);
});

test("always runs what it cannot vouch for, and plan says why", async () => {
  const doubts = {
    clock: ["select now()", "calls now()"],
    clock_word: ["select current_date", "reads the clock"],
    clock_text: ["select 'now'::timestamptz as at", "'now' may read the clock"],
    clock_view: ["{{ config(materialized='view') }} select date 'today' as day", "'today' may read the clock"],
    clock_behind_view: ["select * from ticking", "calls now()"],
    clock_default: ["select stamp()", "calls now()"],
    one_age: ["select age(timestamp '2020-01-01')", "calls age()"],
    dice: ["select random()", "calls random()"],
    sampled: ["select * from raw tablesample bernoulli (50)", "random sample"],
    opaque: ["select hidden()", "cannot be traced"],
    behind_operator: ["select 1 ### 2 as n", "cannot be traced"],
    catalog: ["select count(*) from pg_class", "system catalog"],
    counter: ["select last_value from numbers", "not a lasting table"],
    hooked: ["{{ config(post_hook='select 1') }} select 1", "has hooks"],
    writing: ["{% do run_query('insert into log values (1)') %} select 1", "template changes the database"],
  };
  const project = await projectOf(
    `create table raw (id int); create table log (id int); create view ticking as select now(); create sequence numbers;
     create function stamp(at timestamptz = now()) returns timestamptz language sql immutable as 'select at';
     create function hidden() returns int language plpgsql immutable as 'begin return 1; end';
     create function hidden(a int, b int) returns int language plpgsql immutable as 'begin return 1; end';
     create operator ### (leftarg = int, rightarg = int, function = hidden)`,
    {
      ...Object.fromEntries(Object.entries(doubts).map(([name, [sql]]) => [name, sql])),
      two_ages: "select age(timestamp '2020-01-01', timestamp '2019-01-01')",
      reading: "select {{ run_query('select 1')[0][0] if execute }}",
      live_view: "{{ config(materialized='view') }} select now()",
    },
  );
  expect(await project.runsAfter("select 1")).toEqual(Object.keys(doubts).sort());
  const { output } = await project.runInProcess("plan");
  for (const [name, [, why]] of Object.entries(doubts)) {
    if (name !== "writing") expect(output.split("\n").find((line) => line.includes(` ${name}:`))).toContain(why);
  }
  expect(await column(project, "select count(*)::int from log")).toEqual([2]);
});

test("notices rows that a model earlier in the run wrote through a function", async () => {
  const { runsAfter } = await projectOf(
    "create table log (id int); create function note() returns int language sql as 'insert into log values (1) returning id'",
    {
      writer: "{{ config(materialized='table') }} select note()",
      reader: "-- {{ ref('writer') }}\nselect count(*) from log",
    },
  );
  expect(await runsAfter("select 1")).toEqual(["reader", "writer"]);
});

test.each([
  ["came and went", "insert into raw values (2)", "delete from raw where id = 2", [1]],
  ["changed", "update raw set id = 2", "select 1", [2]],
])("is not fooled by a row that %s after the run first looked at its table", async (_, during, after, rows) => {
  const project = await projectOf(
    `create table raw as select 1 as id; create function meddle() returns int language sql as '${during} returning id'`,
    {
      first: "select id from raw",
      meddler: "-- {{ ref('first') }}\nselect meddle()",
      second: "-- {{ ref('meddler') }}\nselect id from raw",
    },
  );
  expect(await project.runsAfter(after, "-s", "second")).toEqual(["second"]);
  expect(await column(project, "table second")).toEqual(rows);
});

serverTest("always runs what reads a foreign table", async () => {
  const { runsAfter } = await projectOf(
    `create extension file_fdw; create server files foreign data wrapper file_fdw;
     create table mixed (line text); create foreign table outside () inherits (mixed) server files options (filename '/dev/null')`,
    { a: "select * from outside", b: "select * from mixed" },
  );
  expect(await runsAfter("select 1")).toEqual(["a", "b"]);
});

test("follows vars, macros, seeds, parents from other runs and spatial reference systems", async () => {
  const project = await createProject(
    {
      "seeds/ids.csv": "id\n1\n",
      "macros/scale.sql": "{% macro scale() %}1{% endmacro %}",
      "models/a.sql": table("select id * {{ scale() }} + {{ var('shift', 0) }} as id from {{ ref('ids') }}"),
      "models/b.sql": table("select * from {{ ref('a') }}"),
      "models/shape.sql": table("select st_transform(st_setsrid(st_point(0, 0), 4326), 3857) as geom"),
    },
    { postgis: true },
  );
  const ran = async (...args: string[]) =>
    Object.entries(await statuses(project, ...args))
      .filter(([, status]) => status !== "unchanged")
      .map(([name]) => name)
      .sort();
  await ran("build");
  expect(await ran("build", "--vars", "unused: 1")).toEqual([]);
  project.write("macros/scale.sql", "{% macro scale() %}2{% endmacro %}");
  expect((await project.runInProcess("plan")).output).toMatch(
    /RUN +table a: its SQL changed[^]*RUN +table b: public.a will be built first[^]*2 of 4/,
  );
  expect(await ran("build")).toEqual(["a", "b"]);
  expect(await ran("run", "-s", "a", "--vars", "shift: 1")).toEqual(["a"]);
  expect(await ran("run", "-s", "b")).toEqual(["b"]);
  project.write("seeds/ids.csv", "id\n2\n");
  expect(await ran("seed")).toEqual(["ids"]);
  await project.query("update spatial_ref_sys set auth_name = auth_name where srid = 3857");
  expect(await ran("build")).toEqual(["a", "b", "shape"]);
});

test("a skipped model's new and failing tests still run, and tsdbt test always does", async () => {
  const project = await createProject({ "models/a.sql": "select * from raw", "models/a.yml": idTests("a") });
  await project.query("create table raw as select null::int as id");
  await project.runInProcess("build");
  project.write("models/a.yml", idTests("a", "[unique, not_null]"));
  for (let run = 0; run < 2; run++)
    expect(await statuses(project, "build")).toEqual({
      a: "unchanged",
      unique_a_id: "unchanged",
      not_null_a_id: "fail",
    });
  expect(await statuses(project, "test")).toEqual({ unique_a_id: "pass", not_null_a_id: "fail" });
  await project.query("update raw set id = 1; insert into raw values (1)");
  expect(await statuses(project, "build")).toEqual({ a: "unchanged", unique_a_id: "fail", not_null_a_id: "pass" });
});

test("skips an incremental only after a run on the same inputs changed nothing", async () => {
  const { runsAfter } = await projectOf("create table raw as select 1 as id", {
    settles:
      "{{ config(materialized='incremental') }} select id from raw {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}",
    grows: "{{ config(materialized='incremental') }} select id from raw",
  });
  expect(await runsAfter("select 1")).toEqual(["grows", "settles"]);
  expect(await runsAfter("select 1")).toEqual(["grows"]);
  expect(await runsAfter("insert into raw values (2)")).toEqual(["grows", "settles"]);
  expect(await runsAfter("select 1")).toEqual(["grows", "settles"]);
  expect(await runsAfter("delete from settles where id = 2")).toEqual(["grows", "settles"]);
});

serverTest("a row that comes during the build is seen by the build and its proof, or by neither", async () => {
  const project = await createProject({ "models/a.sql": table("select id from raw") });
  await project.query("create table raw as select 1 as id");
  const writer = await project.connect();
  await project.runInProcess("run");
  await project.query(
    "create or replace function wait_here() returns event_trigger language plpgsql as 'begin perform pg_advisory_xact_lock_shared(7); end'",
  );
  await project.query(
    "create event trigger held on ddl_command_start when tag in ('CREATE TABLE AS') execute function wait_here()",
  );
  await writer.execute("select pg_advisory_lock(7)");
  const building = project.runInProcess("run", "--force");
  await eventually(
    async () =>
      (
        await column(
          project,
          "select 1 from pg_stat_activity where wait_event = 'advisory' and datname = current_database()",
        )
      ).length === 1,
  );
  await writer.execute("insert into raw values (2)");
  await writer.execute("select pg_advisory_unlock(7)");
  await building;
  expect(await column(project, "table a")).toEqual([1]);
  expect(await statuses(project, "run")).toEqual({ a: "success" });
  expect(await column(project, "table a order by 1")).toEqual([1, 2]);
});

test("after any edits and runs, a build gives what a forced build gives", async () => {
  const project = await createProject({
    "seeds/factors.csv": "factor\n1\n",
    "models/staged.sql": "select * from raw",
    "models/inline.sql": "{{ config(materialized='ephemeral') }} select id, bump(n) as n from {{ ref('staged') }}",
    "models/scaled.sql": table("select id, n * factor as n from {{ ref('inline') }}, {{ ref('factors') }}"),
    "models/kept.sql": "{{ config(materialized='materialized_view') }} select * from {{ ref('staged') }}",
    "models/total.sql": table("select sum(n) as n from {{ ref('scaled') }}"),
  });
  await project.query(
    "create table raw (id serial, n int); create function bump(n int) returns int language sql as 'select n'",
  );
  const build = (...args: string[]) => project.runInProcess("build", ...args);
  const steps: ((n: number) => unknown)[] = [
    (n) => project.query(`insert into raw (n) values (${n})`),
    (n) => project.query(`update raw set n = ${n} where id % 3 = ${n % 3}`),
    (n) => project.query(`delete from raw where id % 4 = ${n % 4}`),
    (n) =>
      project.query(
        `alter table raw ${n % 2 ? "add column if not exists extra int default 1" : "alter n set default 1"}`,
      ),
    (n) => project.query(`create or replace function bump(n int) returns int language sql as 'select n + ${n % 2}'`),
    (n) => project.query(n % 2 ? "update scaled set n = -1" : "truncate total"),
    (n) => project.query(n % 2 ? "vacuum full raw" : "vacuum"),
    (n) => project.write("seeds/factors.csv", `factor\n${n % 3}\n`),
    (n) =>
      project.write(
        "models/staged.sql",
        `{{ config(materialized='${n % 2 ? "table" : "view"}') }} select * from raw where n > ${n % 3}`,
      ),
    (n) => build("-s", ["staged", "scaled", "total", "factors", "+scaled"][n % 5]),
  ];
  const contents = () =>
    project.query(
      `select ${["staged", "scaled", "kept", "total"].map((name) => `array(select t::text from ${name} t order by 1) as ${name}`).join(", ")}`,
    );
  await build();
  const series = fc.array(fc.tuple(fc.nat(steps.length - 1), fc.nat(20)), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(series, async (edits) => {
    for (const [step, n] of edits) await steps[step](n);
    expect((await build()).code).toBe(0);
    const built = await contents();
    await build("--force");
    expect(built).toEqual(await contents());
  });
  await fc.assert(property, { seed: 4, numRuns: 20, endOnFailure: true });
}, 180_000);

test("granting again what is granted, as an on-run-end hook does, disproves nothing", async () => {
  const { runsAfter } = await projectOf("create table raw as select 1 as id", { a: "table raw" });
  const grant = "grant select on all tables in schema public to public";
  expect(await runsAfter(grant)).toEqual(["a"]);
  expect(await runsAfter(grant)).toEqual([]);
  expect(await runsAfter("revoke select on a from public")).toEqual(["a"]);
});

test("notices a new macro that takes over the making of a table", async () => {
  const project = await projectOf("select 1", { a: "select 1 as id" });
  project.write(
    "macros/m.sql",
    "{% macro create_table_as(temporary, relation, sql) %}create table {{ relation }} as select 2 as id{% endmacro %}",
  );
  expect(await project.runsAfter("select 1")).toEqual(["a"]);
  expect(await column(project, "table a")).toEqual([2]);
});

test("notices what a test's thresholds read", async () => {
  const limit = "'> (select n from allowed)'";
  const project = await createProject({
    "models/a.sql": table("select null::int as id"),
    "models/a.yml": idTests("a", `[{not_null: {config: {error_if: ${limit}, warn_if: ${limit}}}}]`),
  });
  await project.query("create table allowed as select 1 as n");
  await project.runInProcess("build");
  expect(await statuses(project, "build")).toEqual({ a: "unchanged", not_null_a_id: "unchanged" });
  await project.query("update allowed set n = 0");
  expect(await statuses(project, "build")).toEqual({ a: "unchanged", not_null_a_id: "fail" });
});

serverTest("builds an unlogged table again after a crash has emptied it", async () => {
  const folder = createFolder({
    "manifest.yml": "name: demo",
    "models/a.sql": table("select 1 as id", "unlogged=true"),
    "models/kept.sql": table("select 1 as id"),
  });
  const local = join(folder.dir, ".tsdbt/local");
  cleanUpLater(() => stopCluster(local));
  await folder.runInProcess("build");
  // SIGQUIT is Postgres's immediate shutdown, after which it recovers as from a crash.
  process.kill(Number.parseInt(folder.read(".tsdbt/local/data/postmaster.pid")), "SIGQUIT");
  await eventually(() => !isClusterRunning(local));
  expect((await folder.runInProcess("plan")).output).toContain("the rows of its own output changed");
  expect(await statuses(folder, "build")).toEqual({ a: "success", kept: "unchanged" });
});

test("skips a snapshot once a run has changed nothing, and never a project's own materialization", async () => {
  const project = await createProject({
    "snapshots/s.sql":
      "{% snapshot s %}{{ config(unique_key='id', strategy='check', check_cols='all') }} table raw {% endsnapshot %}",
    "macros/m.sql":
      "{% materialization mine, default %}{{ return(dbt.materialization_table_default()) }}{% endmaterialization %}",
    "models/a.sql": "{{ config(materialized='mine') }} select 1 as id",
  });
  await project.query("create table raw as select 1 as id");
  for (const s of ["success", "success", "unchanged"])
    expect(await statuses(project, "build")).toEqual({ a: "success", s });
  await project.query("insert into raw values (2)");
  expect(await statuses(project, "build")).toEqual({ a: "success", s: "success" });
});
