import { expect, test } from "vitest";
import { createProject } from "../../testing/index.ts";

const SOURCES = "sources: [{name: raw, schema: public, tables: [{name: feed}]}]\n";
const FEED = "{{ source('raw', 'feed') }}";

function unitTest(name, model, given, expected, overrides = "{}") {
  return `  - {name: ${name}, model: ${model}, given: [${given}], expect: ${expected}, overrides: ${overrides}}\n`;
}

const feed = (fixture) => `{input: "source('raw', 'feed')", ${fixture}}`;

async function outcomes(project) {
  const { output } = await project.runInProcess("test");
  const { results } = JSON.parse(project.read("target/run_results.json"));
  return {
    output,
    statuses: Object.fromEntries(results.map((result) => [result.unique_id.split(".").at(-1), result.status])),
  };
}

test("fixtures in every format stand in for inputs, and nothing is left behind", async () => {
  const expected = "{rows: [{total: 3.5, ID: 2}, {id: 1, total: null}]}";
  const project = await createProject({
    "models/a.sql": `select id, sum(amount) as total, max(name) as name from ${FEED} group by id`,
    "tests/fixtures/amounts.csv": "id,amount\n1,\n2,3.5\n",
    "models/a.yml": `${SOURCES}unit_tests:\n${[
      unitTest(
        "dict",
        "a",
        feed(`rows: [{id: 1, name: "it's"}, {id: 2, amount: 1.0}, {id: 2, amount: 2.5}]`),
        expected,
      ),
      unitTest("csv", "a", feed("format: csv, fixture: amounts"), '{format: csv, rows: "id,total\\n1,\\n2,3.500"}'),
      unitTest(
        "sql",
        "a",
        feed(`format: sql, rows: "select 1 as id, 2 as amount, 'x' as name"`),
        '{format: sql, rows: "select 2.0 as total"}',
      ),
      unitTest("empty", "a", feed("rows: []"), "{rows: []}"),
      unitTest("repeated", "a", feed("rows: [{id: 1}]"), "{rows: [{id: 1}, {id: 1}]}"),
      unitTest("surplus", "a", feed("rows: [{id: 1}]"), "{rows: []}"),
      unitTest("misspelled", "a", feed("rows: [{amout: 1}]"), "{rows: []}"),
      unitTest("no_input", "a", "", "{rows: []}"),
    ].join("")}`,
  });
  await project.query("create table feed (id int, amount numeric(8, 2), name text)");
  const { output, statuses } = await outcomes(project);
  expect(statuses).toEqual({
    dict: "pass",
    csv: "pass",
    sql: "pass",
    empty: "pass",
    repeated: "fail",
    surplus: "fail",
    misspelled: "error",
    no_input: "error",
  });
  expect(output).toContain("missing row    id: 1");
  expect(output).toContain("unexpected row id: 1, total: null, name: null");
  expect(output).toContain("Did you mean 'amount'?");
  expect(await project.query("select relname from pg_class where relnamespace = 'public'::regnamespace")).toEqual([
    { relname: "feed" },
  ]);
});

test("geometry is given and shown as WKT, beside arrays, enums and JSON", async () => {
  const given = feed(
    `rows: [{id: 1, geom: "POINT(0.1 2)", area: "POLYGON((0 0,1 0,1 1,0 0))", tags: [a, "b,c"], mood: ok, doc: {b: [1.0], a: null}}]`,
  );
  const rest = `srid: 4326, tags: '{a,"b,c"}', mood: ok, doc: '{"a":null,"b":[1.0]}'`;
  const project = await createProject(
    {
      "models/a.sql": `select id, st_translate(geom, 0.2, 0) as geom, st_srid(area) as srid, tags, mood, doc from ${FEED}`,
      "models/a.yml": `${SOURCES}unit_tests:\n${[
        unitTest("same", "a", given, `{rows: [{geom: "point (0.3 2)", ${rest}}]}`),
        unitTest("moved", "a", given, '{rows: [{id: 1, geom: "POINT(5 2)"}]}'),
        unitTest("other_srid", "a", given, '{rows: [{geom: "SRID=3435;POINT(0.3 2)"}]}'),
      ].join("")}`,
    },
    { postgis: true },
  );
  await project.query("create type mood as enum ('ok')");
  await project.query(
    "create table feed (id int, geom geometry, area geometry(MultiPolygon, 4326), tags text[], mood mood, doc json)",
  );
  await project.query("insert into feed (geom) values ('SRID=4326;POINT(0 0)')");
  const { output, statuses } = await outcomes(project);
  expect(statuses).toEqual({ same: "pass", moved: "fail", other_srid: "fail" });
  expect(output).toContain("geom: expected POINT(5 2), got POINT(0.3 2)");
  expect(output).toContain("got SRID=4326;POINT(0.3 2)");
});

test("overrides, `this` and ephemeral inputs work before anything is built", async () => {
  const base = `{input: "ref('base')", rows: [{id: 1}, {id: 2}]}`;
  const project = await createProject({
    "macros/label.sql": "{% macro label() %}real{% endmacro %}",
    "models/base.sql": "{{ config(materialized='ephemeral') }} select 9 as id",
    "models/a.sql": `{{ config(materialized='incremental') }}
      select id, '{{ label() }} {{ var("v", "real") }} {{ env_var("E", "real") }}' as said from {{ ref('base') }}
      {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}`,
    "models/a.yml": `unit_tests:\n${[
      unitTest(
        "first",
        "a",
        base,
        "{rows: [{id: 1, said: real real real}, {id: 2, said: real real real}]}",
        "{macros: {is_incremental: false}}",
      ),
      unitTest(
        "later",
        "a",
        `{input: this, rows: [{id: 1}]}, ${base}`,
        "{rows: [{id: 2, said: m v e}]}",
        "{macros: {is_incremental: true, label: m}, vars: {v: v}, env_vars: {E: e}}",
      ),
    ].join("")}`,
  });
  expect((await outcomes(project)).statuses).toEqual({ first: "pass", later: "pass" });
});
