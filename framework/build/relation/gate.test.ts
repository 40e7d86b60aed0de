import { describe, expect, test } from "vitest";
import { column, idTests, leftovers, statuses, table } from "../../testing/build-fixture.ts";
import { createProject } from "../../testing/index.ts";

const INCREMENTAL =
  "{{ config(materialized='incremental') }} select * from raw {% if is_incremental() %} where n > (select max(n) from {{ this }}) {% endif %}";
const SNAPSHOT =
  "{% snapshot a %}{{ config(unique_key='n', strategy='check', check_cols='all') }} select * from raw {% endsnapshot %}";

describe.each([
  ["table", { "models/a.sql": table("select * from raw") }],
  ["table with a hook", { "models/a.sql": table("select * from raw", "post_hook='create index on {{ this }} (n)'") }],
  ["table whose hook names it", { "models/a.sql": table("select * from raw", "post_hook='create index on a (n)'") }],
  ["materialized view", { "models/a.sql": "{{ config(materialized='materialized_view') }} select * from raw" }],
  ["incremental", { "models/a.sql": INCREMENTAL }],
  ["snapshot", { "snapshots/a.sql": SNAPSHOT, "models/tests.yml": idTests("a").replace("models", "snapshots") }],
  ["seed", { "seeds/a.csv": "n,id\n1,1\n", "models/tests.yml": idTests("a").replace("models", "seeds") }],
])("a %s that fails its test", (kind, files) => {
  test("is withheld, with evidence, until it is fixed", async () => {
    const project = await createProject({
      "models/tests.yml": idTests("a"),
      "models/b.sql": table("select id from {{ ref('a') }}"),
      ...files,
    });
    const setSecondId = async (id: number) => {
      if (kind === "seed") project.write("seeds/a.csv", `n,id\n1,1\n2,${id}\n`);
      await project.query(`delete from raw where n = 2; insert into raw values (2, ${id})`);
    };
    await project.query("create table raw as select 1 as n, 1 as id");
    expect(await statuses(project, "build")).toEqual({ a: "success", unique_a_id: "pass", b: "success" });

    await setSecondId(1);
    expect(await statuses(project, "build")).toEqual({ a: "withheld", unique_a_id: "fail", b: "skipped" });
    expect(await column(project, "select id from a")).toEqual([1]);
    expect(await leftovers(project)).toEqual([]);
    const [stored] = await column(project, "select oid::regclass::text from pg_class where relname = 'unique_a_id'");
    expect(await project.query(`table ${String(stored)}`)).toEqual([{ unique_field: 1, n_records: "2" }]);
    const byHand = (
      await project
        .open()
        .database.withConnection((session) => session.execute(project.read("target/withheld/unique_a_id.sql")))
    ).findLast((result) => result.command === "SELECT");
    expect(byHand?.rows).toEqual([["1", "2"]]);
    expect(await column(project, "select id from a")).toEqual([1]);

    project.write("failed/run_results.json", project.read("target/run_results.json"));
    const later = await project.runInProcess("test");
    expect([later.code, later.output]).toEqual([0, expect.stringMatching(/newest build of a .* was withheld/)]);

    await setSecondId(2);
    expect(await statuses(project, "retry", "--state", "failed")).toEqual({
      a: "success",
      unique_a_id: "pass",
      b: "success",
    });
    expect(await column(project, "select id from b order by id")).toEqual([1, 2]);
    expect((await project.runInProcess("test")).output).not.toContain("withheld");
    expect(await column(project, "select from pg_class where relname = 'unique_a_id'")).toEqual([]);
  });
});

test("a warning publishes, a broken test does not, and run does not gate", async () => {
  const project = await createProject({
    "models/a.sql": table("select null::int as id"),
    "models/b.sql": table("select 1 as other"),
    "models/a.yml": idTests("a", "[{not_null: {config: {severity: warn}}}]"),
    "models/b.yml": idTests("b"),
  });
  expect(await statuses(project, "build")).toEqual({
    a: "success",
    not_null_a_id: "warn",
    b: "withheld",
    unique_b_id: "error",
  });
  expect(await column(project, "select to_regclass('b')::text")).toEqual([null]);
  expect(await statuses(project, "run")).toEqual({ a: "unchanged", b: "success" });
});

test("a test gates the parent that descends from its others", async () => {
  const project = await createProject({
    "models/a.sql": table("select 1 as id"),
    "models/b.sql": table("select id + 1 as id from {{ ref('a') }}"),
    "models/tests.yml": idTests("a", `[{relationships: {name: link, to: "ref('b')", field: id}}]`),
  });
  expect(await statuses(project, "build")).toEqual({ a: "success", b: "withheld", link: "fail" });
});

test("a view's tests gate its definition", async () => {
  const project = await createProject({ "models/a.sql": "select 1 as id", "models/tests.yml": idTests("a") });
  await project.runInProcess("build");
  project.write("models/a.sql", "select 2 as id union all select 2");
  expect(await statuses(project, "build")).toEqual({ a: "withheld", unique_a_id: "fail" });
  expect(await column(project, "table a")).toEqual([1]);
});

test("tests see what post-hooks did, and a hook's commit publishes nothing", async () => {
  const hook = (sql: string) =>
    `{{ config(materialized='incremental', post_hook="${sql}") }} select 1 as id {% if is_incremental() %} where false {% endif %}`;
  const project = await createProject({ "models/a.sql": hook("select 1"), "models/tests.yml": idTests("a") });
  await project.runInProcess("build");
  project.write("models/a.sql", hook("insert into {{ this }} values (1); commit"));
  expect(await statuses(project, "build")).toEqual({ a: "withheld", unique_a_id: "fail" });
  expect(await column(project, "table a")).toEqual([1]);
});

describe.each([
  ["spells out the table", "select id from {{ ref('a').schema }}.{{ ref('a').identifier }} where id < 0"],
  ["reads it through a function", "select lowest() from {{ ref('a') }} where lowest() < 0"],
  [
    "looks it up in the catalog",
    `select 1 as n where (select data_type from information_schema.columns
     where table_name = '{{ ref("a").identifier }}') is distinct from 'integer'`,
  ],
])("a test that %s", (_, sql) => {
  test("sees the new version", async () => {
    const model = table("select {{ var('id') }} as id", "indexes=[{'columns': ['id'], 'name': 'mine'}]");
    const project = await createProject({ "models/a.sql": model, "tests/t.sql": sql });
    await project.query(`begin; set local check_function_bodies = off;
      create function lowest() returns int language sql as 'select min(id) from a'; commit`);
    expect(await statuses(project, "build", "--vars", "id: 1")).toEqual({ a: "success", t: "pass" });
    expect(await statuses(project, "build", "--vars", "id: -1.5")).toEqual({ a: "withheld", t: "fail" });
    expect(await column(project, "select id || indexname from a, pg_indexes where tablename = 'a'")).toEqual(["1mine"]);
    expect(await leftovers(project)).toEqual([]);
    const results = await project
      .open()
      .database.withConnection((session) => session.execute(project.read("target/withheld/t.sql")));
    expect(results.findLast((result) => result.command === "SELECT")?.rows).toHaveLength(1);
  });
});

test.each([
  "after_commit('insert into {{ this }} values (1)')",
  "['vacuum {{ this }}', 'insert into {{ this }} values (1)']",
])("rows that a hook writes after publishing are tested then: %s", async (hooks) => {
  const project = await createProject({
    "models/a.sql": table("select 1 as id", `post_hook=${hooks}`),
    "models/b.sql": "select * from {{ ref('a') }}",
    "models/tests.yml": idTests("a"),
  });
  expect(await statuses(project, "build")).toEqual({ a: "success", unique_a_id: "fail", b: "skipped" });
});

test.each([
  ["wraps dbt's", "{{ return(dbt.materialization_table_default()) }}"],
  [
    "commits twice and vacuums",
    `{% do run_query('create table if not exists ' ~ this ~ ' (id int); delete from ' ~ this ~ '; commit') %}
     {% call statement('main') %}insert into {{ this }} {{ sql }}{% endcall %}
     {% do adapter.commit() %}
     {% do run_query('vacuum ' ~ this) %}`,
  ],
])("a project's own materialization that %s is withheld too", async (_, body) => {
  const project = await createProject({
    "macros/mine.sql": `{% materialization mine, default %}${body}{% endmaterialization %}`,
    "models/a.sql": "{{ config(materialized='mine') }} select unnest(array{{ var('ids') }}) as id",
    "models/tests.yml": idTests("a"),
  });
  const build = (ids: string) => statuses(project, "build", "--vars", `ids: [${ids}]`);
  expect(await build("1")).toEqual({ a: "success", unique_a_id: "pass" });
  expect(await build("2, 2")).toEqual({ a: "withheld", unique_a_id: "fail" });
  expect(await column(project, "table a")).toEqual([1]);
  const results = await project
    .open()
    .database.withConnection((session) => session.execute(project.read("target/withheld/unique_a_id.sql")));
  expect(results.findLast((result) => result.command === "SELECT")?.rows).toEqual([["2", "2"]]);
  expect(await build("3")).toEqual({ a: "success", unique_a_id: "pass" });
  expect(await column(project, "table a")).toEqual([3]);
});

test("a withheld build stores a sample of its failing rows, or all of them under store_failures", async () => {
  const project = await createProject({
    "models/a.sql": table("select null::int as id from generate_series(1, 10001)"),
    "models/tests.yml": idTests("a", "[not_null]"),
  });
  const count = "select count(*)::int from dbt_test__audit.not_null_a_id";
  expect((await project.runInProcess("build")).output).toContain("(the first 10000)");
  expect(await column(project, count)).toEqual([10_000]);
  expect((await project.runInProcess("build", "--store-failures")).output).not.toContain("the first");
  expect(await column(project, count)).toEqual([10_001]);
});

test.each(["a", "long".repeat(11), "long".repeat(14)])("errors name the model %s, not its draft", async (name) => {
  const project = await createProject({
    [`models/${name}.sql`]: table("select 1 as id", 'post_hook="alter table {{ this }} add check (id > 1)"'),
    "tests/t.sql": `select idd from {{ ref('${name}') }}`,
  });
  const refused = await project.runInProcess("build");
  expect(refused.output).toContain(`of relation "${name}" is violated`);
  project.write(`models/${name}.sql`, table("select 1 as id"));
  const withheld = await project.runInProcess("build");
  expect(withheld.output).toContain(`"${name}.id"`);
  expect(refused.output + withheld.output).not.toContain("__tsdbt");
});
