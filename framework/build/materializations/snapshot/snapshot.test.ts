import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { createProject } from "../../../testing/index.ts";

const block = (name, config) => `{% snapshot ${name} %} {{ config(${config}) }} select * from feed {% endsnapshot %}\n`;
const BY_TIME = "unique_key='id', strategy='timestamp', updated_at='at'";

async function take(project, rows, ...flags) {
  await project.query("create table if not exists feed (id int, name text, at date)");
  await project.query(`with gone as (delete from feed) insert into feed values ${rows}`);
  return project.runInProcess("snapshot", ...flags);
}

async function listOf(project, table, columns) {
  const rows = await project.query(
    `select concat_ws(' ', ${columns}) as row from ${table} order by id, dbt_valid_from`,
  );
  return rows.map(({ row }) => row);
}

test("the timestamp strategy keeps versions with dbt's ids, null keys included, even under --full-refresh", async () => {
  const project = await createProject({ "snapshots/s.sql": block("s", BY_TIME) });
  await take(project, "(1, 'a', '2024-01-01'), (2, 'b', '2024-01-01'), (null, 'n', '2024-01-01')");
  await take(project, "(1, 'A', '2024-02-01'), (2, 'unnoticed', '2024-01-01'), (null, 'n', '2024-01-01')");
  expect(await project.runInProcess("build", "--full-refresh")).toMatchObject({ code: 0 });
  expect(await listOf(project, "s", "name, dbt_valid_from, dbt_valid_to")).toEqual([
    "a 2024-01-01 2024-02-01",
    "A 2024-02-01",
    "b 2024-01-01",
    "n 2024-01-01",
  ]);
  expect((await listOf(project, "s", "dbt_scd_id"))[1]).toBe(createHash("md5").update("1|2024-02-01").digest("hex"));
});

test("each mode of hard_deletes follows a row that leaves and comes back", async () => {
  const modes = ["ignore", "invalidate", "new_record"];
  const config = `unique_key=['id', 'name'], strategy='check', check_cols='all', dbt_valid_to_current="'9999-12-31'::date",
    snapshot_meta_column_names={'dbt_valid_to': 'Ends'}`;
  const project = await createProject({
    "snapshots/s.sql": modes.map((mode) => block(`s_${mode}`, `${config}, hard_deletes='${mode}'`)).join(""),
  });
  const [both, one] = ["(1, null, null), (2, 'b', null)", "(2, 'b', null)"];
  for (const rows of [both, one, one, both]) expect(await take(project, rows)).toMatchObject({ code: 0 });
  const state = "id, case when ends = '9999-12-31' then 'open' else 'ended' end";
  expect(await listOf(project, "s_ignore", state)).toEqual(["1 open", "2 open"]);
  expect(await listOf(project, "s_invalidate", state)).toEqual(["1 ended", "1 open", "2 open"]);
  expect(await listOf(project, "s_new_record", `${state}, dbt_is_deleted`)).toEqual([
    "1 ended False",
    "1 ended True",
    "1 open False",
    "2 open False",
  ]);
});

test("duplicate keys are shown and refused, and the history stays", async () => {
  const project = await createProject({ "snapshots/s.sql": block("s", BY_TIME) });
  await take(project, "(1, 'a', '2024-01-01')");
  const { code, output } = await take(
    project,
    "(1, 'b', '2024-02-01'), (1, 'c', '2024-03-01'), (2, 'd', '2024-03-01')",
  );
  expect(code).toBe(1);
  expect(output).toContain("id = 1: 2 rows");
  expect(await listOf(project, "s", "name, dbt_valid_to")).toEqual(["a"]);
});

test("new geometry, array, enum and json columns are added and then compared", async () => {
  const project = await createProject(
    { "snapshots/s.sql": block("s", "unique_key='id', strategy='check', check_cols='all'") },
    { postgis: true },
  );
  await take(project, "(1, 'a', null)");
  await project.query("create unique index one_current on s (id) where dbt_valid_to is null");
  await project.query("create type mood as enum ('ok')");
  await project.query(`alter table feed drop at, add geom geometry(LineString, 4326) default 'SRID=4326;LINESTRING(0 0, 1 1)',
    add list int[] default '{1}', add mood mood default 'ok', add document json default '{}'`);
  await project.runInProcess("snapshot");
  await project.runInProcess("snapshot", "--force");
  await project.query("update feed set geom = 'SRID=4326;LINESTRING(0 1, 1 0)'");
  await project.runInProcess("snapshot");
  expect(await listOf(project, "s", "name, st_astext(geom), list, mood, document, dbt_valid_to is null")).toEqual([
    "a f",
    "a LINESTRING(0 0,1 1) {1} ok {} f",
    "a LINESTRING(0 1,1 0) {1} ok {} t",
  ]);
  expect(
    await project.query("select from pg_indexes where tablename = 's' and indexname = 'one_current'"),
  ).toHaveLength(1);
});

test("a table that holds no history is left alone", async () => {
  const project = await createProject({ "snapshots/s.sql": block("s", BY_TIME) });
  await project.query("create table s as select 7 as id");
  expect((await take(project, "(1, 'a', '2024-01-01')")).output).toContain("lacks the snapshot columns dbt_scd_id");
  expect(await project.query("select * from s")).toEqual([{ id: 7 }]);
});

test("a changed row with no time to end its version at is refused", async () => {
  const config = "unique_key='id', strategy='check', check_cols=['name'], updated_at='at'";
  const project = await createProject({ "snapshots/s.sql": block("s", config) });
  await take(project, "(1, 'a', '2024-01-01')");
  expect((await take(project, "(1, 'b', null)")).output).toContain("at is null in 1 of the changed rows");
});

test("a project can define a strategy of its own", async () => {
  const project = await createProject({
    "snapshots/s.sql": block("s", "unique_key='id', strategy='longer'"),
    "macros/longer.sql": `{% macro snapshot_longer_strategy(node, old, new, settings, exists) %}
      {% do return({"unique_key": settings.unique_key, "updated_at": "at", "scd_id": "md5(name)",
        "row_changed": "length(" ~ new ~ ".name) > length(" ~ old ~ ".name)"}) %} {% endmacro %}`,
  });
  for (const [index, name] of ["a", "b", "cc"].entries())
    await take(project, `(1, '${name}', '2024-01-0${index + 1}')`);
  expect(await listOf(project, "s", "name, dbt_valid_to")).toEqual(["a 2024-01-03", "cc"]);
});

test("a value that the history's type would round is refused", async () => {
  const project = await createProject({ "snapshots/s.sql": block("s", BY_TIME) });
  await take(project, "(1, 'a', '2024-01-01')");
  await project.query("alter table feed alter at type timestamp");
  expect(await take(project, "(1, 'b', '2024-02-01')")).toMatchObject({ code: 0 });
  expect((await take(project, "(1, 'c', '2024-02-01 09:00')")).output).toContain(
    "is date, which cannot hold 2024-02-01 09:00:00",
  );
});
