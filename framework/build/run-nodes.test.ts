import { expect, test } from "vitest";
import { column, idTests, statuses, table } from "../testing/build-fixture.ts";
import { createProject, PROFILES_YML, serverTest } from "../testing/index.ts";

test("skips only what depends on a failure, and points into the template", async () => {
  const project = await createProject({
    "models/broken.sql": "{% set n = 1 %}\nselect\n  {{ n }} as id,\n  nope\n",
    "models/child.sql": "select * from {{ ref('broken') }}",
    "models/inline.sql": "{{ config(materialized='ephemeral') }} select 2 as id",
    "models/other.sql": "select * from {{ ref('inline') }}",
    "models/tests.yml": idTests("broken"),
  });
  const { code, output } = await project.run("build");
  expect(code).toBe(1);
  expect(output).toMatch(/column "nope" does not exist[^]*models\/broken\.sql:4:3/);
  expect(await statuses(project, "build")).toEqual({
    broken: "error",
    unique_broken_id: "skipped",
    child: "skipped",
    other: "unchanged",
  });
  expect(await column(project, "table other")).toEqual([2]);
  expect(project.read("target/compiled/demo/models/broken.sql")).toContain("1 as id");
});

test("shows a failing test's count and rows, and a broken test stops no other", async () => {
  const project = await createProject({
    "models/a.sql": "select * from (values (7), (7), (null)) as t (id)",
    "models/tests.yml": idTests(
      "a",
      "[unique, {not_null: {config: {severity: warn}}}, {accepted_values: {values: [7]}}, {not_null: {name: typo, config: {where: 'nope >'}}}]",
    ),
    "tests/few.sql": "{{ config(error_if='>5', warn_if='>3') }} select * from {{ ref('a') }}",
  });
  await project.runInProcess("run");
  const { code, output } = await project.runInProcess("test");
  expect(code).toBe(1);
  expect(output).toMatch(/unique_a_id: Got 1 result[^]*unique_field[^]*7 +\S* *2/);
  expect(await statuses(project, "test")).toEqual({
    unique_a_id: "fail",
    not_null_a_id: "warn",
    accepted_values_a_id__7: "pass",
    typo: "error",
    few: "pass",
  });
  expect((await statuses(project, "test", "--warn-error")).not_null_a_id).toBe("fail");
});

test("tests on one relation share a scan", async () => {
  const project = await createProject({
    "models/a.sql": "select id from scanned()",
    "models/tests.yml": idTests(
      "a",
      "[not_null, {accepted_values: {values: [1]}}, {accepted_values: {values: [1, 2]}}]",
    ),
  });
  await project.query(
    "create sequence scans; create function scanned() returns table (id int) language sql as $$ select sign(nextval('scans'))::int $$",
  );
  await project.runInProcess("run");
  expect(Object.values(await statuses(project, "test"))).toEqual(["pass", "pass", "pass"]);
  expect(await column(project, "select last_value::int from scans")).toEqual([1]);
});

test("stores failures when asked, as a table or a view", async () => {
  const project = await createProject({
    "models/a.sql": "select null::int as id",
    "models/tests.yml": idTests(
      "a",
      "[{not_null: {config: {severity: warn}}}, {unique: {config: {store_failures_as: view}}}]",
    ),
  });
  await project.runInProcess("build", "--store-failures");
  const stored =
    "select relname || ' ' || relkind::text from pg_class where relnamespace::regnamespace::text like '%dbt_test__audit' order by 1";
  expect(await column(project, stored)).toEqual(["not_null_a_id r", "unique_a_id v"]);
});

test("a failing test on a source, or across siblings, holds back what dbt would", async () => {
  const project = await createProject({
    "models/sources.yml":
      "sources:\n  - name: raw\n    schema: public\n    tables:\n      - name: t\n        columns: [{name: id, data_tests: [not_null]}]",
    "models/staged.sql": "select * from {{ source('raw', 't') }}",
    "models/a.sql": "select 1 as id",
    "models/b.sql": "select 2 as id",
    "models/of_a.sql": "select * from {{ ref('a') }}",
    "models/of_both.sql": "select * from {{ ref('of_a') }} join {{ ref('b') }} using (id)",
    "tests/same.sql": "select * from {{ ref('a') }} except select * from {{ ref('b') }}",
  });
  await project.query("create table t as select null::int as id");
  expect(await statuses(project, "build")).toEqual({
    source_not_null_raw_t_id: "fail",
    staged: "skipped",
    a: "success",
    b: "success",
    same: "fail",
    of_a: "success",
    of_both: "skipped",
  });
});

test("runs project hooks around the nodes, and builds nothing after a failed first one", async () => {
  const project = await createProject({
    "manifest.yml": `name: demo
on-run-start: ["create table if not exists log (line text)", "select 1 / {{ var('divisor', 1) }}"]
on-run-end: ["{% for r in results %}insert into log values ('{{ r.node.name }} {{ r.status }} {{ schemas[0] }}');{% endfor %}"]`,
    "models/a.sql": "select 1 as id",
  });
  await project.runInProcess("run");
  expect(await column(project, "table log")).toEqual(["a success public"]);
  expect(await statuses(project, "run", "--vars", "divisor: 0")).toMatchObject({
    a: "skipped",
    "demo-on-run-start-1": "error",
  });
});

serverTest("--fail-fast cancels running work, and retry takes up the rest with the same vars", async () => {
  const project = await createProject({
    "models/bad.sql": table("select 1 / count(*) as id from gate"),
    "models/slow.sql": table(
      "select '{{ var(\"word\") }}' as word from pg_sleep((select 60 * (1 - count(*)) from gate))",
    ),
    "models/later.sql": "select * from {{ ref('slow') }}",
  });
  await project.query("create table gate ()");
  expect(await statuses(project, "run", "-x", "--vars", "word: kept")).toEqual({
    bad: "error",
    slow: "skipped",
    later: "skipped",
  });
  await project.query("insert into gate default values");
  expect(await statuses(project, "retry")).toEqual({ bad: "success", slow: "success", later: "success" });
  expect(await column(project, "table later")).toEqual(["kept"]);
  expect(await statuses(project, "retry")).toEqual({});
});

test("--defer reads unbuilt parents from the other target", async () => {
  const project = await createProject({
    "manifest.yml": "name: demo\ntargets:\n  prod: {schema: prod}\n  ci: {schema: ci}",
    "models/a.sql": table("select '{{ target.name }}' as origin"),
    "models/b.sql": table("select * from {{ ref('a') }}"),
  });
  await project.runInProcess("build", "-t", "prod", "--target-path", "state");
  expect(await statuses(project, "build", "-t", "ci", "-s", "b", "--defer", "--state", "state")).toEqual({
    b: "success",
  });
  expect(await column(project, "table ci.b")).toEqual(["prod"]);
  await project.runInProcess("build", "-t", "ci", "-s", "a");
  await project.runInProcess("build", "-t", "ci", "-s", "b", "--defer", "--state", "state");
  expect(await column(project, "table ci.b")).toEqual(["ci"]);
});

test("does not replace another target's relation without --force", async () => {
  const project = await createProject({
    "manifest.yml": "name: demo\ntargets:\n  prod: {schema: public}\n  dev: {schema: public}",
    "models/a.sql": table("select '{{ target.name }}' as origin"),
  });
  await project.runInProcess("run", "-t", "prod");
  expect((await project.runInProcess("run", "-t", "dev")).output).toContain(
    "was built by project 'demo', target 'prod'",
  );
  expect(await column(project, "table a")).toEqual(["prod"]);
  await project.runInProcess("run", "-t", "dev", "--force");
  expect(await column(project, "table a")).toEqual(["dev"]);
});

test("enables PostGIS only when a model needs it", async () => {
  const project = await createProject({ "models/a.sql": "select 'geometry' as geometry" });
  const installed = "select extname from pg_extension where extname = 'postgis'";
  await project.runInProcess("run");
  expect(await column(project, installed)).toEqual([]);
  project.write("models/b.sql", table("select st_x(st_point(3, 4)) as x"));
  expect(await statuses(project, "run")).toEqual({ a: "unchanged", b: "success" });
  expect(await statuses(project, "run")).toEqual({ a: "unchanged", b: "unchanged" });
});

serverTest("builds, withholds and tests as a role with only its own schema", async () => {
  const project = await createProject({
    "dbt_project.yml": "name: demo\nprofile: demo",
    "profiles.yml": PROFILES_YML.replace("schema: public", "schema: mine"),
    "models/a.sql": table("select 1 as id from generate_series(1, {{ var('rows', 1) }})"),
    "models/tests.yml": idTests("a"),
  });
  const { name } = await project.createRole();
  await project.query(`create schema mine authorization ${name}`);
  project.env.TEST_USER = name;
  expect(await statuses(project, "build")).toEqual({ a: "success", unique_a_id: "pass" });
  expect(await statuses(project, "build")).toEqual({ a: "unchanged", unique_a_id: "unchanged" });
  expect(await statuses(project, "build", "--vars", "rows: 2")).toEqual({ a: "withheld", unique_a_id: "fail" });
  expect(await column(project, "select n_records::int from mine.unique_a_id__failures")).toEqual([2]);
  project.write("models/b.sql", "select st_point(0, 0)");
  expect((await project.runInProcess("run")).output).toContain("this role may not enable it");
});
