import { expect, test } from "vitest";
import { manifestOf } from "../testing/extract-fixture.ts";
import { createProject, sharedPath, sharedTest } from "../testing/index.ts";

async function diffOf(project, ...args) {
  const { code, stdout, output } = await project.runInProcess("diff", ...args, "--output", "json");
  expect(code, output).toBe(0);
  return JSON.parse(stdout);
}

async function withTables(a, b, options) {
  const project = await createProject({}, options);
  await project.query(`create table a as ${a}`);
  await project.query(`create table b as ${b}`);
  return project;
}

sharedTest("finds the parcels that the state and Eatonville do not share", async () => {
  const file = (name) => ({ type: "file", path: sharedPath(`data/parcels/${name}.geojson`) });
  const project = await createProject(
    { "manifest.yml": manifestOf({ state: file("wa-state-eatonville"), town: file("eatonville-landuse") }) },
    { postgis: true },
  );
  expect((await project.runInProcess("extract")).code).toBe(0);
  const { code, stdout } = await project.run("diff", "city.state", "city.town", "--key", "ORIG_PARCE=TAX_PARCEL");
  expect(code).toBe(0);
  expect(stdout).toMatch(/in both +\| 1,241 /);
  expect(stdout).toMatch(/only in a +\| 61 /);
  expect(stdout).toMatch(/only in b +\| 42 /);
});

test("prints counts, the commonest differing values, and the columns that do not match", async () => {
  const project = await createProject({
    "models/lots.sql": `select * from (values (1, 'Kent', 5, 'x'), (2, 'Kent', 6, 'x'), (3, 'Roy ', null, 'x'),
      (4, 'Roy', 8, 'x'), (5, 'Roy', 9, 'x'), (null, 'Roy', 9, 'x')) as t (id, city, land, note)`,
  });
  await project.runInProcess("run");
  await project.query(`create schema "Old"`);
  await project.query(`create table "Old"."Lots.1" as select * from (values ('1', 'Auburn', 5.0), ('2', 'Auburn', 6),
    ('3', 'ROY', 7), ('4', 'Roy', 8), ('6', 'Roy', 1), ('6', 'Roy', 1)) as t (pin, "CITY", land)`);
  const args = ["diff", "lots", '"Old"."Lots.1"', "--key", "id=pin"];
  const { code, stdout } = await project.runInProcess(...args);
  expect(code).toBe(0);
  expect(stdout).toMatchInlineSnapshot(`
    "a: lots ("public"."lots"), 6 rows
    b: "Old"."Lots.1" ("Old"."Lots.1"), 6 rows
    key: id = pin

    | rows          | count | first keys |
    | ------------- | ----- | ---------- |
    | in both       | 4     |            |
    |   the same    | 1     |            |
    |   different   | 3     | 1, 2, 3    |
    | only in a     | 1     | 5          |
    | only in b     | 2     | 6, 6       |
    | null key in a | 1     |            |

    | column      | same | different | null in a | null in b |
    | ----------- | ---- | --------- | --------- | --------- |
    | city = CITY | 1    | 3         | 0         | 0         |
    | land        | 3    | 0         | 1         | 0         |

    | commonest differences | a      | b      | rows | such as |
    | --------------------- | ------ | ------ | ---- | ------- |
    | city = CITY           | Kent   | Auburn | 2    | 1       |
    | city = CITY           | "Roy " | ROY    | 1    | 3       |
    | land                  | null   | 7      | 1    | 3       |

    Columns only in a: note
    Types differ: id = pin (integer, text), land (integer, numeric)
    Different only in case or spaces, which --normalize allows: city = CITY (1)
    Keys that repeat, whose rows were paired off: 1
    "
  `);
  expect((await project.runInProcess(...args, "--exit-code")).code).toBe(1);
  const normalized = await diffOf(project, ...args.slice(1), "--normalize", "--ignore", "land,note", "--limit", "1");
  expect(normalized).toMatchObject({ same: 2, differ: 2, differing_keys: [["1"]], a: { unmatched_columns: [] } });
});

test("finds a table of any types identical to its copy, repeated keys included", async () => {
  const rows = `select n % 2 as id, n as "select", '{"a": 1}'::json as j, '<a/>'::xml as x, point(n, 1) as p, array[n] as list,
    'NaN'::float8 as f, null::uuid as u, n > 1 as flag, st_point(n, 1) as geom, '\\x00'::bytea as bytes from generate_series(1, 4) as n`;
  const project = await withTables(rows, `${rows} order by n desc`, { postgis: true });
  const { code, stdout } = await project.runInProcess("diff", "a", "public.b", "--key", "id", "--exit-code");
  expect(stdout).toContain("No differences.");
  expect(code).toBe(0);
  await project.query(`update b set p = point(0, 0) where "select" = 1`);
  expect(await diffOf(project, "a", "b", "--key", "id")).toMatchObject({ same: 3, differ: 1, repeated_keys: 2 });
});

test("compares values across types, and keeps every digit", async () => {
  const project = await withTables(
    `select 1 as j, 2 as k, 0.1::real as r, 1.5 as n, 3 as word, date '2020-01-02' as d, '{"a":1,"b":2}'::json as doc, 9007199254740993 as big, 'x' as old`,
    `select 1::bigint as j, 2.0 as k, 0.1 as r, '1.50' as n, 'three' as word, timestamp '2020-01-02' as d, '{"b":2,"a":1}'::jsonb as doc, 9007199254740992 as big, 'x' as new`,
  );
  const { columns, in_both } = await diffOf(project, "a", "b", "--key", "j", "k", "--match", "old=new");
  expect(in_both).toBe(1);
  expect(columns).toHaveLength(7);
  expect(columns.flatMap((column) => column.commonest)).toEqual([
    { a: "3", b: "three", count: 1, key: ["1", "2"] },
    { a: "9007199254740993", b: "9007199254740992", count: 1, key: ["1", "2"] },
  ]);
});

test("compares shapes across SRIDs", async () => {
  const project = await withTables(
    "select id, st_point(1200000, 700000, 2927) as geom from generate_series(1, 3) as id",
    "select id, st_transform(st_point(1200000 + (id - 1) * 2, 700000, 2927), 4326) as geom from generate_series(1, 3) as id",
    { postgis: true },
  );
  const { same, columns } = await diffOf(project, "a", "b", "--key", "id");
  expect(same).toBe(1);
  expect(columns[0].commonest[0]).toMatchObject({ a: "SRID=2927;POINT(1200000 700000)", key: [expect.any(String)] });
  expect((await diffOf(project, "a", "b", "--key", "id", "--tolerance", "1")).differing_keys).toEqual([["3"]]);
});

test("reads only the current rows of a raw table with history", async () => {
  const project = await createProject({
    "manifest.yml": manifestOf({ lots: { type: "file", path: "lots.csv", key: ["id"] } }),
    "lots.csv": "id,city\n1,Kent\n",
  });
  await project.runInProcess("extract");
  project.write("lots.csv", "id,city\n1,Roy\n");
  await project.runInProcess("extract");
  await project.query("create table b as select '1' as id, 'Roy' as city");
  expect(await project.query("select from raw.lots")).toHaveLength(2);
  expect(await diffOf(project, "city.lots", "b", "--key", "id")).toMatchObject({ identical: true, same: 1 });
});

test("cannot write, even through a view", async () => {
  const project = await withTables("select 1 as id", "select 1 as id");
  await project.query("create sequence counter");
  await project.query("create view counting as select nextval('counter') as id");
  const { code, output } = await project.runInProcess("diff", "a", "counting", "--key", "id");
  expect([code, output]).toEqual([1, expect.stringContaining("read-only")]);
});

test("says what is wrong with its arguments", async () => {
  const project = await withTables("select 1 as parcel", "select 1 as pin");
  project.write("models/lots.sql", "select 1");
  project.write("models/inner.sql", "{{ config(materialized='ephemeral') }} select 1");
  for (const [args, message] of [
    ["a b", "Pass --key"],
    ["a b --key parcel", "no column 'parcel' in b"],
    ["a b --key parcl=pin", "Did you mean 'parcel'?"],
    ["a b --key parcel=pin --ignore nothing", "no column 'nothing' in a or b"],
    ["a lotz --key pin", "Did you mean 'lots'?"],
    ["a lots --key pin", "tsdbt build --select +lots"],
    ["a inner --key pin", "is ephemeral"],
  ]) {
    const { code, output } = await project.runInProcess("diff", ...args.split(" "));
    expect([code, output]).toEqual([2, expect.stringContaining(message)]);
  }
});
