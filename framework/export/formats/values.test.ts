import Papa from "papaparse";
import { expect, test } from "vitest";
import {
  featuresAt,
  lacksGdal,
  lacksPyarrow,
  projectWith,
  readTileFolder,
  readWithPyarrow,
  runExport,
  runReader,
} from "../../testing/export-fixture.ts";

const VALUES = String.raw`select id, big::bigint, exact::numeric(30, 10), price::numeric, ratio::float8, small::real, flag, words,
  day::date, local::timestamp, moment::timestamptz, list::bigint[], names::text[], doc::json, raw::bytea, code::uuid,
  st_point(id, 2, 4326) as geom
from (values
  (1, '9007199254740993', '12345678901234567890.0123456789', '-1.50', '0.30000000000000004', '0.1', true, E'a "b",\n\\ é😀',
   '1969-12-31', '2024-03-10 02:30:00.123456', '2024-11-03 01:30:00.000001-05', '{9223372036854775807,NULL}', '{"x,y",""}',
   E'{"n":\n 12345678901234567890}', '\x00ff', '00000000-0000-0000-0000-00000000000a'),
  (2, '-9223372036854775808', '-0.0000000001', '0.125', 'NaN', '-Infinity', false, '',
   '2024-02-29', '1900-01-01', '1850-01-01 00:00+00', '{}', '{}', 'null', '', null),
  (3, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null)
) as t (id, big, exact, price, ratio, small, flag, words, day, local, moment, list, names, doc, raw, code)`;

/** The server's own settings would print dates and floats in other ways. */
async function exported(format: string, sql = VALUES, more = {}) {
  const project = await projectWith(sql, { out: { format, path: "out", ...more } });
  for (const setting of ["timezone = 'America/Chicago'", "datestyle = 'SQL, DMY'", "extra_float_digits = -3"])
    await project.query(`alter database ${project.target.database} set ${setting}`);
  return { project, output: await runExport(project) };
}

const FIRST_PROPERTIES = String.raw`"id":1,"big":9007199254740993,"exact":12345678901234567890.0123456789,"price":-1.50,"ratio":0.30000000000000004,"small":0.1,"flag":true,"words":"a \"b\",\n\\ é😀","day":"1969-12-31","local":"2024-03-10T02:30:00.123456","moment":"2024-11-03T06:30:00.000001+00:00","list":[9223372036854775807,null],"names":["x,y",""],"doc":{"n":  12345678901234567890},"raw":"\\x00ff","code":"00000000-0000-0000-0000-00000000000a"`;

test("JSON Lines keep every digit, and one row on each line", async () => {
  const lines = (await exported("jsonl")).project.read("out").split("\n");
  expect(lines).toHaveLength(4);
  expect(lines[0]).toBe(`{${FIRST_PROPERTIES},"geom":{"type":"Point","coordinates":[1,2]}}`);
  expect(JSON.parse(lines[1]!)).toMatchObject({
    ratio: "NaN",
    small: "-Infinity",
    words: "",
    moment: "1850-01-01T00:00:00+00:00",
    list: [],
  });
  expect(Object.values(JSON.parse(lines[2]!)).filter((value) => value === null)).toHaveLength(15);
});

test.each([
  ["json", (parsed) => parsed],
  ["geojson", (parsed) => parsed.features.map((feature) => feature.properties)],
])("%s keeps every digit", async (format, rowsOf) => {
  const text = (await exported(format)).project.read("out");
  expect(text).toContain(FIRST_PROPERTIES);
  expect(rowsOf(JSON.parse(text)).map((row) => row.id)).toEqual([1, 2, 3]);
});

test("CSV keeps every digit, and tells null from empty text", async () => {
  const text = (await exported("csv")).project.read("out");
  expect(Papa.parse(text, { header: true }).data[0]).toEqual({
    id: "1",
    big: "9007199254740993",
    exact: "12345678901234567890.0123456789",
    price: "-1.50",
    ratio: "0.30000000000000004",
    small: "0.1",
    flag: "true",
    words: 'a "b",\n\\ é😀',
    day: "1969-12-31",
    local: "2024-03-10T02:30:00.123456",
    moment: "2024-11-03T06:30:00.000001+00:00",
    list: "[9223372036854775807,null]",
    names: '["x,y",""]',
    doc: '{"n":  12345678901234567890}',
    raw: "\\x00ff",
    code: "00000000-0000-0000-0000-00000000000a",
    geom: "POINT(1 2)",
  });
  expect(text).toContain(`\n2,-9223372036854775808,-0.0000000001,0.125,NaN,-Infinity,false,"",`);
  expect(text).toContain(`\n3${",".repeat(16)}POINT(3 2)\n`);
});

test("CSV keeps formulas as text, and negative numbers as numbers", async () => {
  const armed = ["=1+1", "+1 555", "-2+3", "@SUM(A1)", "\tx", "\rx", "  =A1", "\n=A1", "-1e3+cmd"];
  const harmless = ["-12.5", "-1e-3", "-", "a=b", " x", "'=x"];
  const literals = [...armed, ...harmless].map((text) => `$$${text}$$`).join();
  const { project, output } = await exported("csv", `select unnest(array[${literals}, null]) as "=name"`);
  const { data } = Papa.parse(project.read("out").slice(0, -1), { newline: "\n", delimiter: "," });
  expect(data.flat()).toEqual(["'=name", ...armed.map((text) => `'${text}`), ...harmless, ""]);
  expect(project.read("out")).toMatch(/\n""\n$/);
  expect(output).toContain("16 rows");
});

test("domains, enums, padded text and odd names arrive as they print", async () => {
  const project = await projectWith("select 1", { out: { format: "jsonl", path: "out" } });
  await project.query(`create domain amount as bigint; create type mood as enum ('=ok'); create type pair as (a int, b text);
    drop table things;
    create table things as select 5::amount as source, '=ok'::mood as properties, 'a'::char(3) as "a""b", '10.0.0.1'::inet as placed,
      (1, null)::pair as "__proto__", 2.5::money as cash, 'infinity'::timestamptz as never`);
  await runExport(project);
  expect(project.read("out")).toBe(
    `{"source":5,"properties":"=ok","a\\"b":"a  ","placed":"10.0.0.1","__proto__":{"a":1,"b":null},"cash":2.50,"never":"infinity"}\n`,
  );
});

test("tiles keep values, as text where a map would round them", async () => {
  const { project, output } = await exported("tiles", `select *, -id * 3000000000 as negative from (${VALUES}) as v`, {
    maxzoom: 0,
  });
  const [first, second, third] = featuresAt(readTileFolder(project, "out"), 0).map((feature) => feature.properties);
  expect(first).toMatchObject({
    id: 1,
    big: "9007199254740993",
    exact: "12345678901234567890.0123456789",
    price: -1.5,
    ratio: 0.30000000000000004,
    small: 0.1,
    flag: true,
    words: 'a "b",\n\\ é😀',
    moment: "2024-11-03T06:30:00.000001+00:00",
    list: "[9223372036854775807,null]",
  });
  expect(second).toMatchObject({ ratio: NaN, small: -Infinity, flag: false, words: "" });
  expect(third).toEqual({ id: 3, negative: -9e9 });
  expect(output).toMatch(/'big' is written as text.*\n.*'exact' is written as text/);
});

test.skipIf(lacksGdal())("GDAL reads FlatGeobuf's values", async () => {
  const { project } = await exported("flatgeobuf", VALUES, { path: "out.fgb" });
  const [first, second, third] = [1, 2, 3].map((id) =>
    runReader(project, "ogrinfo", "-al", "-q", "-where", `id = ${id}`, "out.fgb"),
  );
  for (const line of [
    "big (Integer64) = 9007199254740993",
    "exact (String) = 12345678901234567890.0123456789",
    "price (Real) = -1.5",
    "small (Real(Float32)) = 0.1",
    "flag (Integer(Boolean)) = 1",
    'words (String) = a "b",\n\\ é😀',
    "day (DateTime) = 1969/12/31",
    "local (DateTime) = 2024/03/10 02:30:00.123",
    "= [9223372036854775807,null]",
    "raw (Binary) = 00FF",
  ])
    expect(first).toContain(line);
  expect(first).toMatch(/moment \(DateTime\) = 2024\/11\/03 06:30:00[.0]*\+00/);
  expect(second).toMatch(/big \(Integer64\) = -9223372036854775808[^]*ratio \(Real\) = nan/);
  expect(third!.match(/ = /g)).toHaveLength(1);
});

const parquetTest = test.skipIf(lacksPyarrow());

parquetTest("pyarrow reads Parquet's values in their own types", async () => {
  const { types, rows, codecs } = readWithPyarrow((await exported("parquet")).project, "out");
  expect(codecs).toEqual(["ZSTD"]);
  expect(types).toMatchObject({
    id: "int32",
    big: "int64",
    exact: "decimal128(30, 10)",
    price: "decimal128(38, 3)",
    ratio: "double",
    small: "float",
    flag: "bool",
    words: "string",
    day: "date32[day]",
    local: "timestamp[us]",
    moment: "timestamp[us, tz=UTC]",
    list: "list<element: int64>",
    raw: "binary",
  });
  expect(rows[0]).toMatchObject({
    big: "9007199254740993",
    exact: "12345678901234567890.0123456789",
    price: "-1.500",
    ratio: "0.30000000000000004",
    flag: "True",
    words: 'a "b",\n\\ é😀',
    day: "1969-12-31",
    local: "2024-03-10 02:30:00.123456",
    moment: "2024-11-03 06:30:00.000001+00:00",
    list: ["9223372036854775807", null],
    names: ["x,y", ""],
    doc: '{"n":  12345678901234567890}',
    raw: "00ff",
  });
  expect(rows[1]).toMatchObject({
    big: "-9223372036854775808",
    exact: "-1E-10",
    ratio: "nan",
    small: "-inf",
    words: "",
    list: [],
    doc: "null",
    raw: "",
  });
  expect(Object.values(rows[2]!).filter((value) => value === null)).toHaveLength(15);
});

parquetTest("Parquet holds as text what its types cannot, and says so", async () => {
  const { project, output } = await exported(
    "parquet",
    `select 'NaN'::numeric(5, 2) as nan, 1e40 as huge, 'infinity'::date as never,
    array[[1, 2], [3, 4]] as grid, '{1.10}'::numeric[] as prices, null::numeric as nothing, '{-0,0}'::float8[] as zeros`,
  );
  const { rows, geo } = readWithPyarrow(project, "out");
  expect(rows).toEqual([
    {
      nan: "NaN",
      huge: `1${"0".repeat(40)}`,
      never: "infinity",
      grid: "[[1,2],[3,4]]",
      prices: "[1.10]",
      nothing: null,
      zeros: ["-0.0", "0.0"],
    },
  ]);
  expect(geo).toBeNull();
  expect(output.match(/is written as text/g)).toHaveLength(4);
});

parquetTest("Parquet ends a row group before it fills memory, and takes a value larger than any read", async () => {
  const { project } = await exported(
    "parquet",
    "select n, repeat(chr(96 + n), 9000000) as long from generate_series(1, 4) as n",
  );
  const { rows, codecs } = readWithPyarrow(project, "out");
  expect(codecs).toHaveLength(2);
  expect(rows.map(({ n, long }) => long === String.fromCharCode(96 + Number(n)).repeat(9_000_000))).toEqual([
    true,
    true,
    true,
    true,
  ]);
});
