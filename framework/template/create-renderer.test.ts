import { expect, test } from "vitest";
import { createProject, type TestProject } from "../testing/index.ts";

async function succeed(project: TestProject, ...args: string[]) {
  const { code, output } = await project.runInProcess(...args);
  expect(code, output).toBe(0);
}

test("ephemeral models are inlined once each, and their errors point into them", async () => {
  const project = await createProject({
    "models/base.sql": "{{ config(materialized='ephemeral') }}\nselect 1 as n",
    "models/twice.sql":
      "{{ config(materialized='ephemeral') }} with x as (select * from {{ ref('base') }}) select n * 2 as m from x",
    "models/total.sql": "select n + m as sum from {{ ref('twice') }}, {{ ref('base') }}",
  });
  await succeed(project, "run");
  expect(await project.query("select * from total")).toEqual([{ sum: 3 }]);
  project.write("models/base.sql", "{{ config(materialized='ephemeral') }}\nselect absent as n");
  expect((await project.runInProcess("run")).output).toContain("models/base.sql:2:8");
});

test("a post-hook sees the unpublished table under its final name", async () => {
  const project = await createProject({
    "macros/m.sql": `{% macro note() %}{% if execute %}
      {% set found = adapter.get_relation(this.database, this.schema, this.name) %}
      {% do print(found.name ~ adapter.get_columns_in_relation(found) | map(attribute='name') | list ~ compiled_code | trim) %}
      update {{ found }} set fresh = 2{% endif %}{% endmacro %}`,
    "models/a.sql": "{{ config(materialized='table', post_hook='{{ note() }}') }} select 1 as fresh",
  });
  await project.query("create table a (stale int)");
  expect((await project.runInProcess("run")).stdout).toContain("a['fresh']select 1 as fresh");
  expect(await project.query("select * from a")).toEqual([{ fresh: 2 }]);
});

test.each([
  ["{% do adapter.drop_relation(this.incorporate(type='table')) %}", []],
  ["alter table {{ this }} rename to kept", ["kept"]],
])("a post-hook can take its own table away: %s", async (hook, left) => {
  const project = await createProject({
    "models/gone.sql": `{{ config(materialized='table', post_hook="${hook}") }} select 1 as n`,
  });
  await project.query("create table gone (old int)");
  await succeed(project, "run");
  const tables = await project.query("select tablename from pg_tables where schemaname = 'public'");
  expect(tables.map(({ tablename }) => tablename)).toEqual(left);
});

test("adapter.commit() in a hook does not publish rows that fail their tests", async () => {
  const model = (id: string) =>
    `{{ config(materialized='incremental', post_hook='{% do adapter.commit() %}') }} select ${id}::int as id`;
  const project = await createProject({
    "models/a.sql": model("1"),
    "models/s.yml": "models: [{ name: a, columns: [{ name: id, data_tests: [not_null] }] }]",
  });
  await succeed(project, "build");
  project.write("models/a.sql", model("null"));
  expect((await project.runInProcess("build")).code).toBe(1);
  expect(await project.query("select * from a")).toEqual([{ id: 1 }]);
});

const UPSERT = `{% materialization upsert, adapter='postgres' %}
  {% set existing = load_cached_relation(this) %}
  {% set target = this.incorporate(type='table') %}
  {{ run_hooks(pre_hooks) }}
  {% if existing is none %}
    {% call statement('main') %}{{ create_table_as(false, target, sql) }}{% endcall %}
    {% do create_indexes(target) %}
  {% else %}
    {% set staged = make_temp_relation(target) %}
    {% do run_query(get_create_table_as_sql(true, staged, sql)) %}
    {% set columns = process_schema_changes('append_new_columns', staged, existing) %}
    {% set strategy = adapter.get_incremental_strategy_macro(context, config.get('how')) %}
    {% call statement('main') %}
      {{ strategy({'target_relation': target, 'temp_relation': staged, 'unique_key': 'id', 'dest_columns': columns}) }}
    {% endcall %}
  {% endif %}
  {{ run_hooks(post_hooks) }}
  {% do apply_grants(target, config.get('grants'), should_revoke(existing, false)) %}
  {% do persist_docs(target, model) %}
  {% do adapter.commit() %}
  {{ return({'relations': [target]}) }}
{% endmaterialization %}`;

test.each(["merge", "delete+insert"])("a project's own materialization builds with dbt's helpers: %s", async (how) => {
  const model = (
    rows: string,
    grants: string,
  ) => `{{ config(materialized='upsert', how='${how}', grants={'select': ${grants}},
    indexes=[{'columns': ['id'], 'unique': true}], persist_docs={'relation': true}, post_hook='delete from {{ this }} where id = 9') }}
select * from ${rows}`;
  const project = await createProject({
    "macros/m.sql": UPSERT,
    "models/a.sql": model("(values (1, 'a'), (2, 'a'), (9, 'a')) v (id, name)", "['public']"),
    "models/s.yml": `models: [{ name: a, description: "It's here" }]`,
  });
  const facts = () =>
    project.query(`select obj_description('a'::regclass) as comment, has_table_privilege('public', 'a', 'select') as open,
      (select count(*)::int from pg_indexes where tablename = 'a') as indexes`);
  await succeed(project, "run");
  expect(await facts()).toEqual([{ comment: "It's here", open: true, indexes: 1 }]);
  project.write("models/a.sql", model("(values (2, 'b', true)) v (id, name, added)", "[]"));
  await succeed(project, "run");
  expect(await project.query("select * from a order by id")).toEqual([
    { id: 1, name: "a", added: null },
    { id: 2, name: "b", added: true },
  ]);
  expect(await facts()).toMatchObject([{ open: false }]);
  project.write("models/a.sql", model("absent", "[]"));
  expect((await project.runInProcess("run")).output).toContain("models/a.sql:3:15");
});

test("a materialization can wrap dbt's, and a failure keeps the old table", async () => {
  const project = await createProject({
    "macros/m.sql":
      "{% materialization table, default %}{{ return(dbt.materialization_table_default()) }}{% endmaterialization %}",
    "models/a.sql": "{{ config(materialized='table') }} select 1 as n",
  });
  await succeed(project, "run");
  await succeed(project, "run");
  project.write("models/a.sql", "{{ config(materialized='table', post_hook='select 1 / 0') }} select 2 as n");
  expect((await project.runInProcess("run")).code).toBe(1);
  expect(await project.query("select * from a")).toEqual([{ n: 1 }]);
});

test("a replaced built-in that tsdbt would pass over is refused only where it matters", async () => {
  const project = await createProject({
    "macros/m.sql":
      "{% macro should_store_failures() %}{% endmacro %}\n{% macro postgres__create_schema(r) %}{% endmacro %}",
    "models/a.sql": "select 1 as n",
    "tests/t.sql": "select from {{ ref('a') }} where false",
  });
  expect(await project.runInProcess("run")).toMatchObject({
    code: 0,
    output: expect.stringMatching(/create_schema has no effect[^]*m.sql:2/),
  });
  expect(await project.runInProcess("test")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/should_store_failures is not supported[^]*m.sql:1/),
  });
});

test.each(["check", "timestamp"])("a snapshot strategy can wrap dbt's %s strategy", async (wrapped) => {
  const snapshot = (rows: string) => `{% snapshot s %}
{{ config(strategy='mine', unique_key='id', check_cols=['name'], updated_at='changed') }}
select id, name, changed::timestamp from (values ${rows}) v (id, name, changed){% endsnapshot %}`;
  const project = await createProject({
    "macros/m.sql": `{% macro snapshot_mine_strategy() %}{{ return(snapshot_${wrapped}_strategy(*varargs)) }}{% endmacro %}`,
    "snapshots/s.sql": snapshot("(1, 'a', '2020-01-01'), (2, 'a', '2020-01-01')"),
  });
  await succeed(project, "snapshot");
  project.write("snapshots/s.sql", snapshot("(1, 'b', '2020-01-02'), (2, 'a', '2020-01-01')"));
  await succeed(project, "snapshot");
  expect(await project.query("select id from s where dbt_valid_to is not null")).toEqual([{ id: 1 }]);
});

test("on-run-end sees results as dbt's objects", async () => {
  const project = await createProject({
    "manifest.yml": `name: demo\non-run-end: "{{ report(results) }}"`,
    "macros/m.sql": `{% macro report(results) %}{% for r in results %}
      {% do print([r.node.name, r.status, r.to_dict().get('node').alias, r.timing[1].completed_at >= run_started_at]) %}
    {% endfor %}{% endmacro %}`,
    "models/a.sql": "select 1 as n",
  });
  expect((await project.runInProcess("run")).stdout).toContain("['a', 'success', 'a', True]");
});
