import { expect, test } from "vitest";
import { column, idTests, leftovers, statuses, table } from "../../testing/build-fixture.ts";
import { createProject, serverTest } from "../../testing/index.ts";
import { needsFinalName } from "./hooks.ts";

const INDEXES =
  "select indexname || ' ' || substring(indexdef from 'USING (.*)') from pg_indexes where tablename = 'a' order by 1";

test.each([
  ['create index if not exists a_idx on "db"."a"."a__tsdbt_draft" (id) -- for a', false],
  ['grant select on "db"."public"."a__tsdbt_draft" to reader', false],
  ["create index on public.A (id)", true],
  ["select populate_geometry_columns('public.a'::regclass)", true],
  [`insert into audit values ('"db"."public"."a__tsdbt_draft"')`, true],
  ['create function f() returns int as $$ select id from "a__tsdbt_draft" $$ language sql', true],
])("whether %s needs the final name: %s", (sql, needs) => {
  expect(
    needsFinalName(sql, { schema: "public", identifier: "a" }, { schema: "public", identifier: "a__tsdbt_draft" }),
  ).toBe(needs);
});

test("a hook's index is there after every run, under its own name, and is not doubled", async () => {
  const hooks = `post_hook=["create index if not exists {{ this.name }}_shape on {{ this }} using gist (geom)", "alter table {{ this }} add primary key (id)"]`;
  const project = await createProject(
    { "models/a.sql": table("select 1 as id, st_point(0, 0) as geom, st_point(1, 1) as centre", hooks) },
    { postgis: true },
  );
  for (let run = 0; run < 3; run++) {
    expect(await statuses(project, "run")).toEqual({ a: "success" });
    expect(await column(project, INDEXES)).toEqual([
      "a_centre_idx gist (centre)",
      "a_pkey btree (id)",
      "a_shape gist (geom)",
    ]);
  }
  expect(await column(project, "select reltuples from pg_class where relname = 'a'")).toEqual([1]);
  project.write("models/a.sql", table("select st_point(0, 0) as geom", "spatial_index=false"));
  await project.runInProcess("run");
  expect(await column(project, INDEXES)).toEqual([]);
});

test("an index that a hook builds after publishing is not doubled, nor does it fail a test for one", async () => {
  const hook = "post_hook='create index concurrently mine on {{ this }} using gist (id)'";
  const project = await createProject(
    { "models/a.sql": table("select st_point(0, 0) as id", hook) },
    { postgis: true },
  );
  await project.runInProcess("build");
  expect(await column(project, INDEXES)).toEqual(["mine gist (id)"]);
  project.write("models/tests.yml", idTests("a", "[spatial_index]"));
  expect(await statuses(project, "build")).toEqual({ a: "success", spatial_index_a_id: "pass" });
});

test("hooks run in order, record the final name, and may leave the transaction", async () => {
  const log = (word: string) => `insert into log (line) values ('${word} {{ this.name }}')`;
  const config = `pre_hook=["${log("inside")}", before_begin("${log("before")}")],
    post_hook=[after_commit("vacuum {{ this }}"), "insert into log (line) values ('{{ this }}')", "create index concurrently on {{ this }} (id)"]`;
  const project = await createProject({
    "models/a.sql": table("select 1 as id", config),
    "models/tests.yml": idTests("a"),
  });
  await project.query("create table log (n serial, line text)");
  expect(await statuses(project, "build")).toEqual({ a: "success", unique_a_id: "pass" });
  expect(await column(project, "select line from log order by n")).toEqual([
    "before a",
    "inside a",
    `"${project.target.database}"."public"."a"`,
  ]);
  expect(await column(project, INDEXES)).toEqual(["a_id_idx btree (id)"]);
});

test("a failing hook changes nothing", async () => {
  const model = (id: number) =>
    table(
      `select ${id} as id`,
      `indexes=[{'columns': ['id'], 'name': 'mine'}], pre_hook="insert into log values (${id})", post_hook="select 1 / ${id}"`,
    );
  const project = await createProject({ "models/a.sql": model(1) });
  await project.query("create table log (id int)");
  await project.runInProcess("run");
  project.write("models/a.sql", model(0));
  expect(await statuses(project, "run")).toEqual({ a: "error" });
  expect(await column(project, "table a union all table log")).toEqual([1, 1]);
  expect(await column(project, INDEXES)).toEqual(["mine btree (id)"]);
});

test("an incremental's indexes follow its config, and hand-made ones stay", async () => {
  const model = (indexes: string) =>
    `{{ config(materialized='incremental', indexes=${indexes}) }} select 1 as id, 2 as n`;
  const project = await createProject({
    "models/a.sql": model(
      "[{'columns': ['id'], 'unique': true}, {'columns': ['n'], 'name': 'mine', 'where': 'n > 0'}, {'columns': ['n', 'id']}]",
    ),
  });
  await project.runInProcess("run");
  const kept = await column(project, "select oid from pg_class where relname like 'a\\_n\\_id%'");
  await project.query("create index by_hand on a (id)");
  project.write(
    "models/a.sql",
    model("[{'columns': ['n'], 'name': 'mine', 'include': ['id']}, {'columns': ['n', 'id']}]"),
  );
  expect(await statuses(project, "run")).toEqual({ a: "success" });
  const after = await column(project, INDEXES);
  expect(after).toEqual([
    expect.stringMatching(/^a_n_id_\w{8}_idx btree \(n, id\)$/),
    "by_hand btree (id)",
    "mine btree (n) INCLUDE (id)",
  ]);
  expect(await column(project, "select oid from pg_class where relname like 'a\\_n\\_id%'")).toEqual(kept);
  await project.runInProcess("run", "--full-refresh");
  expect(await column(project, INDEXES)).toEqual([after[0], after[2]]);
  expect(await leftovers(project)).toEqual([]);
});

serverTest.each(["table", "incremental"])(
  "the grants config of a %s rules its privileges, and other grants stay",
  async (kind) => {
    const project = await createProject();
    const [{ name: first }, { name: second }] = [await project.createRole(), await project.createRole()];
    const build = async (grants: string) => {
      project.write("models/a.sql", `{{ config(materialized='${kind}', grants=${grants}) }} select 1 as id`);
      await project.runInProcess("run");
      return column(
        project,
        `select replace(replace(grantee::regrole::text, '${first}', 'first'), '${second}', 'second') || ' ' || privilege_type
      from pg_class, aclexplode(relacl) where relname = 'a' and grantee <> relowner order by 1`,
      );
    };
    expect(await build(`{'select': ['${first}']}`)).toEqual(["first SELECT"]);
    await project.query(`grant update on a to ${first}`);
    expect(await build(`{'select': ['${second}']}`)).toEqual(["first UPDATE", "second SELECT"]);
    expect(await build("{}")).toEqual(["first UPDATE"]);
  },
);

test("persists descriptions as comments", async () => {
  const project = await createProject({
    "models/a.sql": "{{ config(persist_docs={'relation': true, 'columns': true}) }} select 1 as id",
    "models/a.yml": `models: [{name: a, description: "It's a", columns: [{name: ID, description: 'The \\key'}, {name: gone, description: x}]}]`,
  });
  await project.runInProcess("run");
  expect(
    await column(project, "select description from pg_description where objoid = 'a'::regclass order by objsubid"),
  ).toEqual(["It's a", "The \\key"]);
});
