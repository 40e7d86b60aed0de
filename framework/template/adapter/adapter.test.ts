import { expect, test } from "vitest";
import { createProject, type TestProject } from "../../testing/index.ts";

async function render(project: TestProject, template: string) {
  const inline = `{% if execute %}${template}{% endif %}`;
  const { code, stdout, output } = await project.runInProcess("compile", "--inline", inline);
  expect(code, output).toBe(0);
  return stdout.trim();
}

test("run_query gives the Python values that dbt gives", async () => {
  const cases = [
    ["9007199254740993", "9007199254740993"],
    ["1.50", "Decimal('1.50')"],
    ["2::float8", "Decimal('2.0')"],
    ["true", "True"],
    ["null::int", "None"],
    ["'null'::text", "'null'"],
    ["date '2020-01-02'", "datetime.date(2020, 1, 2)"],
    ["timestamp '2020-01-02 03:04:05.5'", "datetime.datetime(2020, 1, 2, 3, 4, 5, 500000)"],
    ["interval '1 day 2 hours'", "'1 day, 2:00:00'"],
    [`'{"a":[1,2.0]}'::jsonb`, `'{"a": [1, 2.0]}'`],
    ["array[1, null]", "'[1, null]'"],
    ["array[['a b', 'NULL']]", `'[["a b", "NULL"]]'`],
  ];
  const query = `{% set query %}select ${cases.map(([sql]) => sql).join()}{% endset %}`;
  expect(await render(await createProject(), `${query}{{ run_query(query)[0] | list }}`)).toBe(
    `[${cases.map(([, value]) => value).join(", ")}]`,
  );
});

test("a result reads by row, by column and through statement", async () => {
  const printed = await render(
    await createProject(),
    `{% set t = run_query("select *, n from (values (1, 'a'), (2, null), (2, 'b')) v (n, s)") -%}
{{ t.column_names }} {{ t | length }} {{ t.rows[0].s }} {{ t[2]['n'] }} {{ t.columns['s'].values() }}
{{ t.columns[0].values_distinct() }} {{ t.order_by('s').columns[1] | list }} {{ t.group_by('n').keys() }}
{% call statement('x', fetch_result=true) %}select 1; select 2, 3{% endcall -%}
{{ load_result('x').data }} {{ load_result('x').response }} {{ load_result('absent') }}
{%- do t.select(['n', 's']).print_table(max_rows=1) %}`,
  );
  expect(printed.split("\n")).toEqual([
    "|   n | s   |",
    "| --- | --- |",
    "|   1 | a   |",
    "| ... | ... |",
    "('n', 's', 'n_2') 3 a 2 ('a', None, 'b')",
    "(1, 2) ['a', 'b', None] (1, 2)",
    "[(2, 3)] SELECT 1 None",
  ]);
});

test("columns have dbt's spelling for ordinary types, and real names for the rest", async () => {
  const project = await createProject({}, { postgis: true });
  await project.query("create type mood as enum ('ok')");
  await project.query("create domain code as varchar(7)");
  await project.query(`create table t (a int, b numeric(10,2), c varchar, d char(3), e timestamp(3), f code,
    g geometry(Point, 4326), h text[], i mood)`);
  const loop = "{% for c in adapter.get_columns_in_relation(r) %}{{ c.dtype }}={{ c.data_type }}\n{% endfor %}";
  const printed = await render(
    project,
    `{% set r = adapter.get_relation(database, 'public', 't') %}{{ r.type }}\n${loop}`,
  );
  expect(printed.split("\n")).toEqual([
    "table",
    "integer=integer",
    "numeric=numeric(10,2)",
    "character varying=character varying",
    "character=character varying(3)",
    "timestamp without time zone=timestamp without time zone",
    "character varying=character varying(7)",
    "geometry=geometry(Point,4326)",
    "text[]=text[]",
    "mood=mood",
  ]);
});

test("the catalog is read afresh, and compile keeps nothing that a template wrote", async () => {
  const project = await createProject();
  const look = "{{ adapter.get_relation(database, 'public', 'made') is none }}";
  const template = `${look} {% do run_query('create table made ()') %}{% do adapter.commit() %}${look}`;
  expect(await render(project, template)).toBe("True False");
  expect(await project.query("select to_regclass('made') as found")).toEqual([{ found: null }]);
});

test("a Postgres error in run_query points at the call, through macros", async () => {
  const project = await createProject({
    "macros/m.sql": "{% macro ask() %}\n{{ run_query('select 1,\n  absent') }}{% endmacro %}",
    "models/a.sql": "select\n\n{{ ask() }}",
  });
  const { stderr } = await project.runInProcess("compile");
  for (const part of ['column "absent" does not exist', "macros/m.sql:2", "In the query: absent", "models/a.sql:3"]) {
    expect(stderr).toContain(part);
  }
});
