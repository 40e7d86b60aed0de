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
