import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { expectDamageNoticed, readFiles } from "../../testing/files/read-back.ts";

const POINT = '{"type":"Point","coordinates":[1.2345678901234567,2]}';
const feature = (properties, geometry = POINT) =>
  `{"type":"Feature","properties":${properties},"geometry":${geometry}}`;
const collection = (features, before = "", after = "") =>
  `{"type":"FeatureCollection",${before}"features":[\n${features.join(",\n")}\n]${after}}`;
const read = (text, options) => readFiles({ "a.geojson": text }, options);
const crs = (name) => `"crs":{"type":"name","properties":{"name":"${name}"}}`;
const MANY = Array(5000).fill(feature('{"n":1,"none":null}'));

describe("GeoJSON", () => {
  it("keeps numbers exact, however deep they lie", async () => {
    const properties =
      '{"big":9007199254740993,"huge":99999999999999999999,"fine":0.10000000000000001,"tiny":1e-400,"list":[9007199254740993],"text":"\\": 12345678901234567"}';
    expect(await read(collection([feature(properties)]))).toEqual({
      types: {
        big: "bigint",
        huge: "numeric",
        fine: "numeric",
        tiny: "numeric",
        list: "jsonb",
        text: "text",
        geom: "Geometry,4326",
      },
      rows: [
        {
          big: "9007199254740993",
          huge: "99999999999999999999",
          fine: "0.10000000000000001",
          tiny: "1e-400",
          list: "[9007199254740993]",
          text: '": 12345678901234567',
          geom: [1.2345678901234567, 2],
        },
      ],
    });
  });

  it("adds and widens columns for what comes late", async () => {
    const late = feature('{"n":"x","none":true,"late":1.5}', '{"type":"Point","coordinates":[1,2,3]}');
    const { types, rows } = await read(collection([...MANY, late]));
    expect(types).toEqual({ n: "text", none: "boolean", geom: "mixed,4326", late: "numeric" });
    expect([rows.length, rows.at(-1)]).toEqual([5001, { n: "x", none: true, geom: [1, 2, 3], late: 1.5 }]);
  });

  it("keeps a feature's id and a property named geom", async () => {
    const { rows } = await read(
      collection(['{"type":"Feature","id":7,"properties":{"id":"a","geom":"b"},"geometry":null}']),
    );
    expect(rows).toEqual([{ id: "a", geom_2: "b", feature_id: 7, geom: null }]);
  });

  it.each([
    ["urn:ogc:def:crs:EPSG::3435", 3435],
    ["EPSG:2926", 2926],
    ["urn:ogc:def:crs:OGC:1.3:CRS84", 4326],
  ])("takes %s as SRID %i", async (name, srid) => {
    expect((await read(collection([feature("{}")], `${crs(name)},`))).types.geom).toBe(`Geometry,${srid}`);
  });

  it.each([
    ["unknown", collection([feature("{}")], `${crs("local")},`)],
    ["named after the features", collection(MANY, "", `,${crs("EPSG:3435")}`)],
    ["plainly not degrees", collection([feature("{}", '{"type":"Point","coordinates":[1176000,1900000]}')])],
  ])("asks for the SRID when it is %s", async (_, text) => {
    await expect(read(text)).rejects.toMatchObject({ hint: expect.stringContaining("`srid") });
    expect((await read(text, { srid: 3435 })).types.geom).toBe("Geometry,3435");
  });

  it("reads a lone feature, a bare geometry, an empty collection and a feature a line", async () => {
    const files = [
      { "a.json": feature("null") },
      { "a.json": POINT },
      { "a.json": collection([]) },
      { "a.geojsonl": `\x1e${feature("{}")}\n${feature("{}")}` },
    ];
    const tables = await Promise.all(files.map((file) => readFiles(file)));
    expect(tables.map(({ rows }) => rows.length)).toEqual([1, 1, 0, 2]);
  });

  it.each([
    [feature('{"a":secret}'), "not a valid JSON object"],
    [feature('{"a":NaN,"b":"secret"}'), "holds NaN"],
    [feature("{}", '{"type":"Point","coordinates":["secret",1]}'), "a position is not two numbers"],
    ['{"attributes":{"a":"secret"}}', "not a GeoJSON feature"],
  ])("names the line and no value of %s", async (bad, message) => {
    const error = await read(collection([...MANY, bad])).catch((caught) => caught);
    expect(error).toMatchObject({ location: { line: 5002 }, message: expect.stringContaining(message) });
    expect(error.message).not.toContain("secret");
  });

  it("refuses an error answer", () => expect(read('{"error":{"code":400}}')).rejects.toThrow("not a GeoJSON feature"));

  it("is not misled by braces, quotes or the word features within strings", async () => {
    const text = fc.string({
      unit: fc.constantFrom("{", "}", '"', "\\", "]", '"features":[', "é", "x".repeat(30_000)),
    });
    const property = fc.asyncProperty(fc.array(text), text, async (values, name) => {
      const features = values.map((value) => feature(JSON.stringify({ value })));
      const { rows } = await read(collection(features, `"name":${JSON.stringify(name)},"meta":{"features":[]},`));
      expect(rows.map((row) => row.value)).toEqual(values);
    });
    await fc.assert(property, { seed: 4, numRuns: 60 });
  });

  it("gives a clear error when cut or corrupt", () =>
    expectDamageNoticed(Buffer.from(collection(MANY.slice(0, 3))), read, { overwritten: true }));
});

describe("JSONL", () => {
  it("types its columns and skips blank lines", async () => {
    expect(await readFiles({ "a.jsonl": '\uFEFF{"a":1,"b":{"c":1},"d":1}\r\n\r\n{"a":2.5,"d":"x"}' })).toEqual({
      types: { a: "numeric", b: "jsonb", d: "text" },
      rows: [
        { a: 1, b: '{"c":1}', d: "1" },
        { a: 2.5, b: null, d: "x" },
      ],
    });
  });

  it("names a line that is cut", () =>
    expect(readFiles({ "a.jsonl": '{"a":1}\n\n{"a":' })).rejects.toMatchObject({ location: { line: 3 } }));
});

describe("a file that is one array", () => {
  it("gives records or features", async () => {
    const records = Array.from({ length: 9000 }, (_, id) => ({ id, note: "]}, {" }));
    expect((await readFiles({ "a.json": `\uFEFF ${JSON.stringify(records, null, 1)}\n` })).rows).toEqual(records);
    const feature = { type: "Feature", properties: { id: 1 }, geometry: { type: "Point", coordinates: [1, 2] } };
    expect((await readFiles({ "a.json": JSON.stringify([feature]) })).rows).toEqual([{ id: 1, geom: [1, 2] }]);
  });

  it.each(['[{"a": 1}', '[{"a": 1}, {"a"', '[{"a": 1}] [{"a": 2}]', "[1, 2]"])("refuses %s", async (text) => {
    await expect(readFiles({ "a.json": text })).rejects.toThrow("is cut short, or is not a valid JSON object");
  });
});
