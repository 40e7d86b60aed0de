import { expect, test } from "vitest";
import { createProject } from "../../testing/index.ts";

const CONTRACT = `models:
  - name: parents
    config: {materialized: table, contract: {enforced: true}}
    columns: [{name: id, data_type: int, constraints: [{type: primary_key}]}]
  - name: places
    config: {materialized: table, contract: {enforced: true}}
    constraints:
      - {type: unique, name: one_name, columns: [name]}
      - {type: foreign_key, columns: [parent], to: "ref('parents')", to_columns: [id]}
    columns:
      - {name: id, data_type: int, constraints: [{type: primary_key}, {type: check, expression: "id > 0"}]}
      - {name: parent, data_type: int}
      - {name: name, data_type: string, constraints: [{type: not_null}]}
      - {name: geom, data_type: "geometry(Point, 4326)"}
      - {name: tags, data_type: "varchar[]"}
      - {name: mood, data_type: mood}
`;

const place = (id) =>
  `select 'ok'::mood as mood, array['a'] as tags, st_point(1, 2, 4326) as geom, 'x'::varchar as name, 1 as parent, ${id} as id`;

// Postgres 18 also lists `not null` as constraints, which these tests leave out.
test("a contract gives the table its types and constraints, under the same names on every build", async () => {
  const project = await createProject(
    { "models/parents.sql": "select 1 as id", "models/places.sql": place(1), "models/contract.yml": CONTRACT },
    { postgis: true },
  );
  await project.query("create type mood as enum ('ok')");
  for (const flags of [[], ["--force"], ["--force"]]) {
    expect(await project.runInProcess("run", ...flags)).toMatchObject({ code: 0 });
    const constraints = await project.query(
      "select conname from pg_constraint where conrelid = 'places'::regclass and contype <> 'n' order by 1",
    );
    expect(constraints.map((row) => row.conname)).toEqual([
      "one_name",
      "places_id_check",
      "places_parent_fkey",
      "places_pkey",
    ]);
  }
  expect(
    await project.query(
      "select places::text as row, postgis_typmod_srid(atttypmod) as srid from places, pg_attribute where attrelid = 'places'::regclass and attname = 'geom'",
    ),
  ).toEqual([{ row: "(1,1,x,0101000020E6100000000000000000F03F0000000000000040,{a},ok)", srid: 4326 }]);

  project.write("models/places.sql", place(-1));
  expect(await project.runInProcess("run")).toMatchObject({
    code: 1,
    output: expect.stringContaining("check constraint"),
  });
  expect(await project.query("select id from places")).toEqual([{ id: 1 }]);
});

test.each(["table", "view", "incremental"])("a %s that breaks its contract lists every mismatch", async (kind) => {
  const project = await createProject({
    "models/a.sql": "select 1::bigint as id, 2 as extra",
    "models/a.yml": `models:
  - name: a
    config: {materialized: ${kind}, on_schema_change: fail, contract: {enforced: true}}
    columns: [{name: id, data_type: int}, {name: name, data_type: text}]`,
  });
  const { code, output } = await project.runInProcess("run");
  expect(code).toBe(1);
  expect(output).toContain("id: data type mismatch (the model gives bigint, the contract says integer)");
  expect(output).toContain("extra: missing in the contract");
  expect(output).toContain("name: missing in the model");
});

test("a table can be unlogged and have a header", async () => {
  const project = await createProject({
    "models/a.sql": `{{ config(materialized='table', unlogged=true, sql_header="set local work_mem = '7MB';") }}
select current_setting('work_mem') as setting -- a closing comment`,
  });
  await project.runInProcess("run");
  expect(await project.query("select setting, relpersistence from a, pg_class where oid = 'a'::regclass")).toEqual([
    { setting: "7MB", relpersistence: "u" },
  ]);
});

test("a misspelled materialization gets a suggestion", async () => {
  const project = await createProject({ "models/a.sql": "{{ config(materialized='tabel') }} select 1" });
  expect((await project.runInProcess("run")).output).toContain("Did you mean 'table'?");
});

test("a materialized view follows its SQL, and on_configuration_change guards its indexes", async () => {
  const project = await createProject();
  async function build(id, onChange, column) {
    project.write(
      "models/a.sql",
      `{{ config(materialized='materialized_view', on_configuration_change='${onChange}', indexes=[{'columns': ['${column}']}]) }}
select ${id} as id, 0 as other`,
    );
    const { code } = await project.runInProcess("run");
    const [row] = await project.query(
      "select id, string_agg(substring(indexdef from '\\((.*)\\)'), ',') as indexed from a, pg_indexes where tablename = 'a' group by 1",
    );
    return [code, row.id, row.indexed];
  }
  expect(await build(1, "fail", "id")).toEqual([0, 1, "id"]);
  expect(await build(2, "fail", "id")).toEqual([0, 2, "id"]);
  expect(await build(3, "fail", "other")).toEqual([1, 2, "id"]);
  expect(await build(3, "continue", "other")).toEqual([0, 2, "id"]);
  expect(await build(3, "apply", "other")).toEqual([0, 3, "other"]);
});

test("a project's own create_table_as and create_view_as make the drafts", async () => {
  const project = await createProject({
    "models/a.sql": "{{ config(materialized='table') }} select 1 as id",
    "models/b.sql": "select * from {{ ref('a') }}",
    "macros/create.sql": `
      {% macro postgres__create_table_as(temporary, relation, sql) %} create table {{ relation }} as {{ sql }}, 2 as in_table {% endmacro %}
      {% macro create_view_as(relation, sql) %} create view {{ relation }} as select *, 3 as in_view from ({{ sql }}) as model {% endmacro %}`,
  });
  await project.runInProcess("run");
  expect(await project.query("select * from b")).toEqual([{ id: 1, in_table: 2, in_view: 3 }]);
});

test("a long model name leaves no trace of the draft in its constraints' names", async () => {
  const name = "n".repeat(55);
  const project = await createProject({
    [`models/${name}.sql`]: "select 1 as id",
    "models/a.yml": `models:
  - name: ${name}
    config: {materialized: table, contract: {enforced: true}}
    columns:
      - {name: id, data_type: int, constraints: [{type: primary_key}, {type: check, expression: id > 0}, {type: check, expression: id < 9}]}`,
  });
  async function build() {
    expect(await project.runInProcess("run", "--force")).toMatchObject({ code: 0 });
    return project.query(
      `select conname from pg_constraint where conrelid = '${name}'::regclass and contype <> 'n' order by 1`,
    );
  }
  const first = await build();
  expect(first).toContainEqual({ conname: `${name}_pkey` });
  expect(await build()).toEqual(first);
});
