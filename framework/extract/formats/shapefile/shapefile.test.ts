import { describe, expect, it } from "vitest";
import { expectDamageNoticed, readFiles } from "../../../testing/files/read-back.ts";
import { shapefileOf, zippedShapefile } from "../../../testing/files/shapefile.ts";

const read = (parts, options) =>
  readFiles(
    Object.fromEntries(Object.entries(parts).flatMap(([key, bytes]) => (bytes ? [[`a.${key}`, bytes]] : []))),
    options,
  );
const positions = (text) => text.split(",").map((position) => position.split(" ").map(Number));
const table = (fields, rows, encoding) =>
  shapefileOf({ shapeType: 1, fields, encoding, records: rows.map((values) => ({ values })) });

const SHELL = positions("0 0,0 9,9 9,9 0,0 0");
const HOLE = positions("1 1,2 1,2 2,1 1");
const PARCELS = shapefileOf({
  shapeType: 5,
  fields: { PIN: "C4" },
  records: [
    { parts: [HOLE, SHELL], values: ["01"] },
    { parts: [SHELL], values: ["gone"], isDeleted: true },
    { values: ["03"] },
  ],
});

it("reads holes and null shapes, and leaves deleted rows out", async () => {
  expect(await read(PARCELS)).toEqual({
    types: { PIN: "text", geom: "MultiPolygon,4269" },
    rows: [
      { PIN: "01", geom: [[SHELL, HOLE]] },
      { PIN: "03", geom: null },
    ],
  });
});

it.each([
  [1, "1 2", "Point", [1, 2]],
  [11, "1 2 3 -1e39", "PointZ", [1, 2, 3]],
  [11, "1 2 3 4", "PointZM", [1, 2, 3, 4]],
  [21, "1 2 4", "PointM", [1, 2, 4]],
  [8, "1 2,3 4", "MultiPoint", positions("1 2,3 4")],
  [18, "1 2 3", "MultiPointZ", [[1, 2, 3]]],
  [28, "1 2 -1e39", "MultiPointM", [[1, 2, NaN]]],
  [3, "1 2,3 4", "MultiLineString", [positions("1 2,3 4")]],
  [13, "1 2 3 4,5 6 7 8", "MultiLineStringZM", [positions("1 2 3 4,5 6 7 8")]],
  [23, "1 2 3,4 5 6", "MultiLineStringM", [positions("1 2 3,4 5 6")]],
  [15, "0 0 1,0 1 2,1 1 3", "MultiPolygonZ", [[positions("0 0 1,0 1 2,1 1 3,0 0 1")]]],
  [25, "0 0 1,0 1 2,1 1 3,0 0 4", "MultiPolygonM", [[positions("0 0 1,0 1 2,1 1 3,0 0 4")]]],
  [
    31,
    "0 0 0,0 1 0,1 0 0,1 1 5",
    "MultiPolygonZ",
    [[positions("0 0 0,0 1 0,1 0 0,0 0 0")], [positions("0 1 0,1 0 0,1 1 5,0 1 0")]],
  ],
])("reads shape type %i, %s, as %s", async (shapeType, text, type, geom) => {
  const records = [{ parts: [positions(text)], partTypes: shapeType === 31 ? [0] : [], values: [] }];
  expect(await read(shapefileOf({ shapeType, fields: {}, records }))).toEqual({
    types: { geom: `${type},4269` },
    rows: [{ geom }],
  });
});

it("types the fields, and widens one whose values do not fit", async () => {
  const fields = { a: "N5", b: "N19", c: "F12.3", d: "D8", e: "L1", f: "N5", g: "D8" };
  const { types, rows } = await read(
    table(fields, [
      [7, "9223372036854775808", "0.125", "20240229", "T", 1, "20240101"],
      ["*****", "", "", "00000000", "?", "1.5", "20230229"],
    ]),
  );
  expect(Object.values(types).slice(0, -1)).toEqual([
    "integer",
    "numeric",
    "numeric",
    "date",
    "boolean",
    "numeric",
    "text",
  ]);
  expect(rows.map((row) => Object.values(row).slice(0, -1))).toEqual([
    ["7", "9223372036854775808", "0.125", "2024-02-29", true, "1", "2024-01-01"],
    [null, null, null, null, null, "1.5", "20230229"],
  ]);
});

describe("text", () => {
  const latin = table({ name: "C5" }, [["Piñon"]], "latin1");

  it("is decoded as the .cpg or the setting says", async () => {
    expect((await read({ ...latin, cpg: "ANSI 1250\r\n" })).rows[0].name).toBe("Pińon");
    expect((await read({ ...latin, cpg: "88591" })).rows[0].name).toBe("Piñon");
    expect((await read({ ...latin, cpg: "UTF-8" }, { encoding: "latin1" })).rows[0].name).toBe("Piñon");
  });

  it("is refused if it is not UTF-8 and nothing says what it is", async () => {
    await expect(read(latin)).rejects.toMatchObject({ hint: expect.stringContaining("encoding:") });
  });

  it("may be cut within a character by the field's width", async () => {
    const { rows } = await read({ ...table({ name: "C3" }, [["éé"], ["à"]]), cpg: "UTF-8" });
    expect(rows.map((row) => row.name)).toEqual(["é", "à"]);
  });
});

describe("parts", () => {
  it("asks for the SRID without a .prj", async () => {
    await expect(read({ ...PARCELS, prj: undefined })).rejects.toThrow("it has no .prj");
    expect((await read({ ...PARCELS, prj: undefined }, { srid: 3435 })).types.geom).toBe("MultiPolygon,3435");
  });

  it("needs no .shx, and warns without a .dbf", async () => {
    const warnings = [];
    const { rows } = await read({ shp: PARCELS.shp, prj: PARCELS.prj }, { warn: (text) => warnings.push(text) });
    expect([rows.length, ...warnings]).toEqual([3, expect.stringContaining("no .dbf")]);
  });

  it("follows the .shx to shapes that an editor moved", async () => {
    const entry = (n) => PARCELS.shx.subarray(100 + n * 8, 108 + n * 8);
    const shx = Buffer.concat([PARCELS.shx.subarray(0, 100), entry(2), entry(0), entry(1)]);
    expect((await read({ ...PARCELS, shx })).rows.map((row) => row.geom)).toEqual([null, [[SHELL]]]);
  });

  it.each([2, 4])("refuses a .dbf of %i records for three shapes", async (count) => {
    const { dbf } = table({ a: "C1" }, Array(count).fill(["x"]));
    await expect(read({ ...PARCELS, dbf })).rejects.toThrow(`The .dbf has ${count} records`);
  });
});

describe("damage", () => {
  it.each(["shp", "shx", "dbf"])("to the .%s gives a clear error", (part) =>
    expectDamageNoticed(PARCELS[part], (bytes) => read({ ...PARCELS, [part]: bytes }), { overwritten: true }),
  );

  it("to a .shp without its index gives a clear error", () =>
    expectDamageNoticed(PARCELS.shp, (shp) => read({ ...PARCELS, shp, shx: undefined }), { overwritten: true }));

  it("to a zip never gives other values", () =>
    expectDamageNoticed(zippedShapefile("a", PARCELS), (zip) => readFiles({ "a.zip": zip })));
});
