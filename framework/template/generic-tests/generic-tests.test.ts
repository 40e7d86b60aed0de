import { expect, test } from "vitest";
import { createDatabase, createProject } from "../../testing/index.ts";
import { GENERIC_TESTS } from "./index.ts";

function queryOf(name, args, from = "t") {
  return GENERIC_TESTS.get(name).query({ from, relation: "t", storeFailures: false }, args);
}

const square = (x, size = 1) => `st_makeenvelope(${x}, 0, ${x + size}, ${size}, 4326)`;

test("each test finds its failing rows, and its probe agrees", async () => {
  const database = await createDatabase({ postgis: true });
  await database.query(`create table t (id, name, geom) as values
    (1, 'it''s', ${square(0)}), (2, 'b', ${square(1)}), (2, 'b', null), (null, null, 'SRID=4326;POLYGON EMPTY'),
    (null, 'c', 'SRID=3435;POINT(1176000 1901000)'), (9, 'c', 'SRID=4326;POLYGON((5 0, 6 1, 6 0, 5 1, 5 0))')`);
  const geom = { column_name: "geom" };
  const cases = [
    ["unique", { column_name: "id" }, 1],
    ["unique", { column_name: "id || name" }, 1],
    ["not_null", { column_name: "id" }, 2],
    ["not_null", { column_name: "coalesce(id, 0)" }, 0],
    ["accepted_values", { column_name: "name", values: ["it's"] }, 2],
    ["accepted_values", { column_name: "name", values: ["it''s", "b", "c"] }, 0],
    ["accepted_values", { column_name: "id", values: [1, "1 + 1"], quote: false }, 1],
    ["relationships", { column_name: "id", to: "t", field: "id + 1" }, 2],
    ["valid_geometry", geom, 1],
    ["srid", { ...geom, srid: "4326" }, 1],
    ["geometry_type", { ...geom, types: "polygon" }, 1],
    ["geometry_type", { ...geom, types: ["ST_Point", "POLYGON"] }, 0],
    ["within_bounds", { ...geom, bounds: [0, 0, 6, 1] }, 1],
    ["within_bounds", { ...geom, bounds: [0, 0, 5.999999999, 1] }, 2],
    ["within_bounds", { ...geom, bounds: [-88, 0, 6, 42], srid: 4326 }, 0],
    ["spatial_index", geom, 1],
    [
      "rows_conserved",
      {
        inputs: [
          { relation: "t", where: "id < 2" },
          { relation: "t", where: "id is distinct from 1" },
        ],
      },
      0,
    ],
    ["rows_conserved", { inputs: ["t", "t"] }, 1],
  ];
  for (const [name, args, count] of cases) {
    const { failingRows, probe } = queryOf(name, args);
    const label = JSON.stringify([name, args]);
    expect(await database.query(failingRows), label).toHaveLength(count);
    if (probe)
      expect(await database.query(`select ${probe.aggregate} as fails from t`), label).toEqual([{ fails: count > 0 }]);
  }
});

test("no_overlaps reports each overlapping, nested or identical pair once, and not neighbours", async () => {
  const database = await createDatabase({ postgis: true });
  await database.query(`create table t (id, year, geom) as values
    ('a', 1, ${square(0)}), ('b', 1, ${square(1)}), ('c', 1, ${square(1.75)}),
    ('d', 1, ${square(10, 3)}), ('e', 2, ${square(11)}), ('f', 1, ${square(20)}), ('g', 2, ${square(20)})`);
  async function pairs(args, from) {
    const rows = await database.query(
      queryOf("no_overlaps", { column_name: "geom", id_column: "id", ...args }, from).failingRows,
    );
    return rows
      .map((row) => [String(row.first_id), String(row.second_id)].sort().join(""))
      .sort((a, b) => a.localeCompare(b));
  }
  expect(await pairs({})).toEqual(["bc", "de", "fg"]);
  expect(await pairs({ tolerance: 0.5 })).toEqual(["de", "fg"]);
  expect(await pairs({ partition_by: "year" })).toEqual(["bc"]);
  expect(await pairs({}, "(select * from t where id > 'b') dbt_subquery")).toEqual(["de", "fg"]);

  await database.query(
    "insert into t select n, 1, st_expand(st_point(n * 3, 9, 4326), 1) from generate_series(1, 2000) as n",
  );
  await database.query("create index shapes on t using gist (geom)");
  await database.query("analyze t");
  const plan = await database.query(`explain ${queryOf("no_overlaps", { column_name: "geom" }).failingRows}`);
  expect(JSON.stringify(plan)).toContain("Index Scan using shapes");
});

test.each([
  ["srid", { column_name: "geom" }, "'srid' must be a number"],
  ["geometry_type", { column_name: "geom", types: ["Polygons"] }, "'types' must be one or more of Point"],
  ["within_bounds", { column_name: "geom", bounds: [1, 0, 0, 1] }, "[min x, min y, max x, max y]"],
  ["accepted_values", { column_name: "id", values: "a" }, "'values' must be a list"],
  ["rows_conserved", { inputs: [{ relation: "t", were: "true" }] }, "at most a 'where'"],
  ["unique", {}, "'column_name' must be given"],
])("%s refuses %j", (name, args, message) => {
  expect(() => queryOf(name, args)).toThrow(message);
});

test("the built-in tests gate a draft, and a project's test of the same name wins", async () => {
  const yaml = (config) => `models:
  - name: a
    config: {materialized: table, ${config}}
    data_tests:
      - rows_conserved: {inputs: ["ref('base')", {relation: "ref('base')", where: "id > 1"}]}
    columns:
      - {name: geom, data_tests: [spatial_index, valid_geometry, no_overlaps, {srid: {srid: 4326}}]}
      - {name: id, data_tests: [not_null]}`;
  const project = await createProject(
    {
      "models/base.sql": "select 1 as id",
      "models/a.sql": `select null::int as id, ${square(0)} as geom from {{ ref('base') }}`,
      "models/a.yml": yaml("spatial_index: false"),
      "macros/not_null.sql": "{% test not_null(model, column_name) %} select 1 where false {% endtest %}",
    },
    { postgis: true },
  );
  expect(await project.runInProcess("build")).toMatchObject({
    code: 1,
    output: expect.stringContaining("column_without_index"),
  });
  expect(await project.query("select to_regclass('a') as found")).toEqual([{ found: null }]);
  project.write("models/a.yml", yaml(""));
  expect(await project.runInProcess("build")).toMatchObject({ code: 0 });
});
