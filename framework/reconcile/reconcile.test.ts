import fc from "fast-check";
import { expect, test } from "vitest";
import { createFolder, createProject } from "../testing/index.ts";
import { reconcileSql } from "./reconcile-sql.ts";

const INPUTS = {
  "models/county.sql": `select * from (values
    ('a', 'Bellevue', 100, '39 A', 'K'), ('b', ' 1  Main st', 100, null, 'K'), ('c', 'Kent', null, null, 'K'),
    ('d', '', 5, null, 'P'), ('e', 'x', 1, null, 'K'), ('m', 'b', 1, null, 'K'), ('m', 'C', 2, null, 'K'), ('m', ' ', 3, null, 'K'),
    (null, 'x', 1, null, 'K'), (null, 'x', 1, null, 'K')) as t (id, city, land, unit, county)`,
  "models/state.sql": `select * from (values
    ('a', 'BELLEVUE', 100.0, 'CONDO'), ('b', '1 MAIN ST', 90, null), ('c', 'Auburn', null, null), ('d', 'Roy', 6, null),
    ('f', 'x', 1, null), ('m', 'B', 6, null), (null, 'x', 1, null)) as t (uid, city_nm, land, unit)`,
};

test("gives a status to each record and field", async () => {
  const project = await createProject({
    ...INPUTS,
    "models/county.sql": `{{ config(materialized='ephemeral') }} ${INPUTS["models/county.sql"]}`,
    "models/both_sides.sql": `{{ reconcile(ref('county'), ref('state'), key={'id': {'theirs': 'uid'}}, merge='min', fields={
      'city': {'compare': 'text', 'theirs': 'city_nm'},
      'land': {'compare': 'number', 'drift': true, 'merge': 'sum', 'incomparable': "ours_county = 'P'"},
      'unit': {'compare': 'text', 'incomparable': true},
      'county': {'compare': 'none', 'theirs': false}}) }}`,
  });
  const built = await project.runInProcess("build");
  expect(built.code, built.output).toBe(0);
  const rows = await project.query(`select concat_ws(' ', id, status, ours_rows, theirs_rows, city_status, land_status,
    unit_status, concat(disagreements, drifts, ours_gaps, theirs_gaps)) as line from both_sides order by id, status`);
  expect(rows.map(({ line }) => line)).toEqual([
    "a both_match 1 1 agree agree incomparable 0000",
    "b both_match 1 1 agree drift incomparable 0100",
    "c both_differ 1 1 disagree both_null incomparable 1000",
    "d both_match 1 1 ours_absent incomparable incomparable 0010",
    "e ours_only 1 0 0000",
    "f theirs_only 0 1 0000",
    "m both_match 3 1 agree agree incomparable 0000",
    "ours_unidentified 1 0 0000",
    "ours_unidentified 1 0 0000",
    "theirs_unidentified 0 1 0000",
  ]);
  expect(await project.query("select ours_city, theirs_city from both_sides where id = 'a'")).toEqual([
    { ours_city: "Bellevue", theirs_city: "BELLEVUE" },
  ]);
});

test("neither loses nor makes a row, and pairs every row that has a twin", async () => {
  const project = await createProject({});
  const side = fc.array(fc.tuple(...[2, 1, 3].map((max) => fc.option(fc.nat(max)))), { maxLength: 12 });
  const from = (rows) =>
    `(select (r->>0)::int as j, (r->>1)::int as k, (r->>2)::int as v from jsonb_array_elements('${JSON.stringify(rows)}') as r) as t`;
  const keyed = (rows) => rows.filter(([j, k]) => j !== null && k !== null);
  const property = fc.asyncProperty(side, side, fc.constantFrom(undefined, "min"), async (ours, theirs, merge) => {
    const sql = reconcileSql({
      ours: from(ours),
      theirs: from(theirs),
      keys: ["j", "k"].map((name) => ({ name, ours: name, theirs: name })),
      fields: [{ name: "v", compare: "number", ours: "v", theirs: "v" }],
      merge,
      gapsDiffer: true,
    });
    const records = await project.query(sql);
    const total = (column) => records.reduce((sum, record) => sum + Number(record[column]), 0);
    const count = (pattern) => records.filter(({ status }) => pattern.test(status)).length;
    expect([total("ours_rows"), total("theirs_rows")]).toEqual([ours.length, theirs.length]);
    const all = [...ours, ...theirs];
    expect(count(/unidentified/)).toBe(all.length - keyed(all).length);
    const left = keyed(theirs).map(String);
    const twins = keyed(ours).filter((row) => left.includes(String(row)) && left.splice(left.indexOf(String(row)), 1));
    if (merge) expect(count(/both|only/)).toBe(new Set(keyed(all).map(([j, k]) => `${j} ${k}`)).size);
    else expect(count(/both_match/)).toBe(twins.length);
  });
  await fc.assert(property, { seed: 7, numRuns: 60 });
});

test("compares shapes by outline, whatever their SRID or validity", async () => {
  const project = await createProject({}, { postgis: true });
  const feet = (wkt) => `st_translate('SRID=2927;${wkt}'::geometry, 1200000, 700000)`;
  const square = feet("POLYGON((0 0,100 0,100 100,0 100,0 0))");
  const bowTie = feet("POLYGON((0 0,100 100,100 0,0 100,0 0))");
  const cases = [
    [square, feet("MULTIPOLYGON(((100 0,0 0,0 100,100 100,100 0)))"), undefined, "agree"],
    [square, `st_transform(${square}, 3857)`, undefined, "agree"],
    [square, `st_transform(${square}, 4326)::geography`, undefined, "agree"],
    [square, `st_setsrid(${square}, 0)`, undefined, "agree"],
    [square, `st_setsrid(${square}, 2926)`, undefined, "disagree"],
    [square, `st_translate(${square}, 0.001, 0)`, undefined, "disagree"],
    // Three feet are 0.914 metres.
    [square, `st_transform(st_translate(${square}, 3, 0), 4326)`, 0.93, "agree"],
    [square, `st_transform(st_translate(${square}, 3, 0), 4326)`, 0.9, "disagree"],
    [square, bowTie, 1, "disagree"],
    [bowTie, `st_reverse(${bowTie})`, undefined, "agree"],
    [square, `st_boundary(${square})`, 1, "disagree"],
    [square, "'POLYGON EMPTY'", undefined, "theirs_absent"],
    ["'POINT Z(1 1 1)'", "'POINT Z(1 1 2)'", undefined, "disagree"],
  ];
  const sql = reconcileSql({
    ours: "(select) as t",
    theirs: "(select) as t",
    keys: [{ name: "id", ours: "1", theirs: "1" }],
    fields: cases.map(([ours, theirs, tolerance], at) => ({
      name: `f${at}`,
      compare: "geometry",
      ours,
      theirs,
      tolerance,
    })),
  });
  const [record] = await project.query(sql);
  expect(cases.map((_, at) => record[`f${at}_status`])).toEqual(cases.map((it) => it[3]));
});

test("names a mistaken argument, with its file and line", async () => {
  const mistakes = {
    "key=[]": "needs a key",
    "key='id', fields=['city']": "must be a dict",
    "key='id', fields={'city': 'txt'}": "Did you mean 'text'?",
    "key='id', fields={'city': {'compare': 'text', 'drifts': true}}": "Did you mean 'drift'?",
    "key='id', fields={'city': {'compare': 'text', 'tolerance': 1}}": "'number' and 'geometry' only",
    "key='id', fields={'land': {'compare': 'number', 'merge': 'sum'}}": "rows are not merged",
    "key='id', fields={'rows': 'exact'}": '"ours_rows" would be there twice',
  };
  const project = createFolder({
    "manifest.yml": "name: demo",
    ...Object.fromEntries(
      Object.keys(mistakes).map((args, at) => [`models/m${at}.sql`, `\n{{ reconcile('a', 'b', ${args}) }}`]),
    ),
  });
  const { code, output } = await project.runInProcess("parse");
  expect(code).toBe(2);
  for (const [at, message] of Object.values(mistakes).entries()) {
    expect(output).toContain(message);
    expect(output).toContain(`models/m${at}.sql:2`);
  }
});
