import { expect, test } from "vitest";
import { createProject, type Files, PROFILES_YML, type TestProject } from "../testing/index.ts";

// What published dbt packages ask of the context, beyond what dbt documents.

function dbtProject(files: Files, settings = "") {
  return createProject({
    "dbt_project.yml": `name: demo\nprofile: demo\n${settings}`,
    "profiles.yml": PROFILES_YML,
    "dbt_packages/kit/dbt_project.yml": "name: kit\nversion: 2.5.1\n",
    ...files,
  });
}

async function succeed(project: TestProject, ...args: string[]) {
  const { code, output } = await project.runInProcess(...args);
  expect(code, output).toBe(0);
  return output;
}

const statuses = (project: TestProject) =>
  Object.fromEntries(
    JSON.parse(project.read("target/run_results.json")).results.map((it) => [it.unique_id.split(".")[2], it.status]),
  );

test("macros read the project's settings, keep notes in the context and convert cells", async () => {
  const project = await dbtProject(
    {
      "macros/m.sql": `{% macro note() %}{% do context.update({"seen": context.get("seen", 0) + 1}) %}{% endmacro %}
{% macro go() %}{% do note() %}{% do note() %}{% set conf = builtins.ref.config %}
{% set table = run_query("select 1.50 as n, timestamp '2024-01-02 03:04' as t") %}
{% do print([context.seen, conf.dependencies.kit.version, conf.vars.to_dict(), conf.cli_vars]) %}
{% for column in table.columns %}{% do print(column.data_type.jsonify(column[0]) | tojson) %}{% endfor %}
{% do print(table[0].n.as_tuple()) %}{% do print("\x1b[33myellow\x1b[0m") %}{% endmacro %}`,
    },
    "vars: {a: 1}",
  );
  expect(await succeed(project, "run-operation", "go", "--vars", "b: 2", "-q")).toBe(
    `[2, '2.5.1', {'a': 1, 'b': 2}, {'b': 2}]\n1.5\n"2024-01-02T03:04:00"\nDecimalTuple(sign=0, digits=(1, 5, 0), exponent=-2)\nyellow\n`,
  );
});

test("graph names built-in macros and holds metrics, and results are objects", async () => {
  const project = await dbtProject(
    {
      "models/a.sql": "select 1::{{ dbt.type_int() }} as n",
      "models/a.yml": `models: [{name: a, columns: [{name: n, data_tests: [unique]}]}]
semantic_models: [{name: s, model: "ref('a')", measures: [{name: total, agg: SUM, expr: 1, create_metric: true}]}]
metrics:
  - {name: week, label: W, type: cumulative, filter: "{{ Dimension('d') }}", type_params: {measure: total, window: 7 days}}`,
      "macros/m.sql": `{% macro report() %}{% if execute %}{% for result in results %}
{% do print([result.node.depends_on.macros, result.node.config.nothing, result.node.to_dict().resource_type, result.node.resource_type.value, result.status.name]) %}{% endfor %}
{% for it in graph.metrics.values() %}{% do print([it.name, it.type_params.measure.name, it.type_params.window]) %}{% endfor %}
{% endif %}{% endmacro %}`,
    },
    "on-run-end: '{{ report() }}'",
  );
  expect((await succeed(project, "build", "-q")).trim().split("\n")).toEqual([
    "[['macro.dbt.type_int', 'macro.dbt.default__type_int'], None, 'model', 'model', 'Success']",
    "[['macro.dbt.test_unique'], None, 'test', 'test', 'Pass']",
    "['week', 'total', {'count': 7, 'granularity': 'day'}]",
    "['total', 'total', None]",
  ]);
  const manifest = JSON.parse(project.read("target/manifest.json"));
  expect(manifest.macros["macro.dbt.test_unique"].package_name).toBe("dbt");
  expect(manifest.semantic_models["semantic_model.demo.s"]).toMatchObject({
    node_relation: { alias: "a" },
    measures: [{ agg: "sum", expr: "1" }],
  });
});

test("a package's test materialization wraps the built-in one, and still gates", async () => {
  const project = await dbtProject(
    {
      "dbt_packages/kit/macros/m.sql": `{% materialization test, default %}{% set result = dbt.materialization_test_default() %}
{% do print(model.name ~ " found " ~ load_result("main").table.rows[0].failures) %}{{ return(result) }}{% endmaterialization %}`,
      "models/a.sql": "{{ config(materialized='table') }} select {{ var('n') }} as n",
      "tests/small.sql": "select * from {{ ref('a') }} where n > 5",
    },
    "flags: {require_explicit_package_overrides_for_builtin_materializations: false}",
  );
  await succeed(project, "build", "--vars", "n: 1");
  expect(await succeed(project, "build", "--vars", "n: 1")).toContain("small found 0");
  expect((await project.runInProcess("build", "--vars", "n: 9")).output).toContain("small found 1");
  expect(statuses(project).small).toBe("fail");
  expect(await project.query("table a")).toEqual([{ n: 1 }]);
});

test("a project's get_test_sql decides a test", async () => {
  const project = await dbtProject({
    "macros/m.sql": `{% macro default__get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) %}
select count(*) as failures, true as should_warn, false as should_error from ({{ main_sql }}) t{% endmacro %}`,
    "tests/t.sql": "select 1",
  });
  await succeed(project, "test");
  expect(statuses(project)).toEqual({ t: "warn" });
});

test("a test materialization that keeps its own failures is left alone with them", async () => {
  const project = await dbtProject({
    "macros/m.sql": `{% materialization test, default %}
{% do run_query("create table if not exists " ~ this ~ " (n int); insert into " ~ this ~ " " ~ sql) %}
{% call statement("main", fetch_result=true) %}{{ get_test_sql(sql, "count(*)", "> 0", "> 9", none) }}{% endcall %}
{% endmaterialization %}`,
    "tests/t.sql": "{{ config(store_failures=true) }} select 1 as n",
  });
  await succeed(project, "test");
  await succeed(project, "test");
  expect(await project.query("table public_dbt_test__audit.t")).toEqual([{ n: 1 }, { n: 1 }]);
});

test("a test whose macros commit runs only on what is published", async () => {
  const project = await dbtProject({
    "macros/m.sql": `{% macro keep(sql) %}{% do run_query(sql) %}{% do adapter.commit() %}{% endmacro %}
{% test watched(model) %}{% if execute %}{% do keep("insert into seen select n from " ~ model) %}{% endif %}select where false{% endtest %}`,
    "models/a.sql": "{{ config(materialized='table') }} select {{ var('n') }} as n",
    "models/a.yml": "models: [{name: a, data_tests: [watched]}]",
    "tests/small.sql": "select * from {{ ref('a') }} where n > 5",
  });
  await project.query("create table seen (n int)");
  await succeed(project, "build", "--vars", "n: 1");
  await project.runInProcess("build", "--vars", "n: 9");
  expect(statuses(project)).toMatchObject({ small: "fail", watched_a_: "skipped" });
  expect(await project.query("table seen")).toEqual([{ n: 1 }]);
});

test("a package's test may use its macros' bare names while the project loads", async () => {
  const project = await dbtProject({
    "dbt_packages/kit/macros/m.sql": `{% macro nothing() %}select where false{% endmacro %}
{% test fine(model) %}{{ kit.nothing() if execute else nothing() }}{% endtest %}`,
    "models/a.sql": "select 1 as n",
    "models/a.yml": "models: [{name: a, data_tests: [kit.fine]}]",
  });
  await succeed(project, "build");
  expect(statuses(project)).toEqual({ a: "success", kit_fine_a_: "pass" });
});

test("wrapped incrementals and seeds are built, tested and withheld as usual", async () => {
  const wrap = (
    name: string,
  ) => `{% materialization ${name}, default %}{% set built = dbt.materialization_${name}_default() %}
{% do print("after " ~ built.relations[0].name) %}{{ return(built) }}{% endmaterialization %}`;
  const project = await dbtProject({
    "macros/m.sql": wrap("incremental") + wrap("seed"),
    "seeds/s.csv": "n\n1\n",
    "models/a.sql": "{{ config(materialized='incremental') }} select n * {{ var('n') }} as n from {{ ref('s') }}",
    "tests/small.sql": "select * from {{ ref('a') }} where n > 5",
  });
  expect(await succeed(project, "build", "--vars", "n: 1")).toMatch(/after s[^]*after a/);
  await succeed(project, "build", "--vars", "n: 2");
  expect((await project.runInProcess("build", "--vars", "n: 9")).output).toContain("WITHHELD");
  expect(await project.query("table a order by n")).toEqual([{ n: 1 }, { n: 2 }]);
});

test("in a dbt project, a node that Postgres cannot have fails alone", async () => {
  const long = "n".repeat(64);
  const project = await dbtProject(
    {
      "models/script.py": "",
      [`models/${long}.sql`]: "select 1",
      "models/a.sql": "select 1 as n",
      "seeds/s.csv": "n\n1\n",
    },
    "seeds: {+batch_size: 200}",
  );
  expect((await project.runInProcess("build")).output).toMatch(/ERROR .* script: 'script' is a Python model/);
  expect(statuses(project)).toEqual({ script: "error", [long]: "error", a: "success", s: "success" });
});

test("a seed that replaces a package's gets its column types", async () => {
  const project = await dbtProject(
    {
      "dbt_packages/kit/seeds/s.csv": "code\n",
      "dbt_packages/kit/seeds/s.yml": "seeds: [{name: s, config: {column_types: {code: text}}}]",
      "seeds/s.csv": "code\n7\n",
    },
    "seeds: {kit: {+enabled: false}}",
  );
  await succeed(project, "seed");
  expect(await project.query("table s")).toEqual([{ code: "7" }]);
});

test("a dbt project runs level by level and then by name, which a model without its ref relies on", async () => {
  const project = await dbtProject({
    "models/z/a.sql": "select 1 as n",
    "models/b.sql": "select * from {{ target.schema }}.a",
    "models/c.sql": "select * from {{ ref('b') }}, (select from {{ target.schema }}.x) x",
    "models/d.sql": "select * from {{ ref('c') }}",
    "models/x.sql": "select 1 as n",
  });
  await succeed(project, "run", "--threads", "1");
  expect(Object.keys(statuses(project))).toEqual(["a", "b", "x", "c", "d"]);
});
