import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createDatabase } from "../../testing/index.ts";
import { NAD83_PRJ } from "../../testing/files/shapefile.ts";
import { sridFromEsri, sridFromWkt } from "./crs.ts";
import { wkbFromEsri } from "./from-esri.ts";
import { wkbFromGeoJson } from "./from-geojson.ts";
import { wkbFromText } from "./from-text.ts";
import { parseWkb } from "./parse-wkb.ts";
import { GeometryError } from "./wkb-writer.ts";

const coordinatesOf = (wkb) => parseWkb(wkb).geometry.coordinates;
const polygonsOf = (...rings) => coordinatesOf(wkbFromEsri({ rings }, 3435, "XY"));
const pairs = (...numbers) => numbers.flatMap((x, index) => (index % 2 ? [] : [[x, numbers[index + 1]]]));
const shell = (from, to) => pairs(from, from, from, to, to, to, to, from, from, from);
const hole = (from, to) => shell(from, to).reverse();

const WKT = [
  "POINT(1.5 -2e-7)",
  "POINT EMPTY",
  "point z (1 2 3)",
  "POINTM(1 2 3)",
  "POINT(1 2 3 4)",
  "SRID=2272;LINESTRING M (0 0 1, 1 1 2)",
  "LINESTRING EMPTY",
  "POLYGON((0 0,9 0,9 9,0 0),(5 1,8 1,8 4,5 1))",
  "POLYGON EMPTY",
  "MULTIPOINT(1 2,3 4)",
  "MULTIPOINT ((1 2), (3 4))",
  "MULTILINESTRING Z ((0 0 0,1 1 1),(2 2 2,3 3 3))",
  "MULTIPOLYGON(((0 0,1 0,1 1,0 0)),((5 5,6 5,6 6,5 5)))",
  "GEOMETRYCOLLECTION(POINT(1 2),GEOMETRYCOLLECTION(LINESTRING(0 0,1 1)))",
];

it("writes the same bytes as PostGIS from WKT, from each kind of WKB and from GeoJSON", async () => {
  const database = await createDatabase({ postgis: true });
  const rows = await database.query(
    `select wkt, encode(st_asewkb(g), 'hex') as ewkb, encode(st_asbinary(g, 'XDR'), 'hex') as iso,
       case when st_zmflag(g) in (0, 2) and wkt !~ 'COLLECTION' then st_asgeojson(g) end as json
     from unnest($1::text[]) as wkt, st_setsrid(wkt::geometry, 2272) as g`,
    [WKT],
  );
  expect(rows).toHaveLength(WKT.length);
  for (const { wkt, ewkb, iso, json } of rows) {
    for (const text of [wkt, ewkb.toUpperCase(), iso]) expect(wkbFromText(text, 2272).toString("hex")).toBe(ewkb);
    if (json) expect(wkbFromGeoJson(JSON.parse(json), 2272).toString("hex")).toBe(ewkb);
  }
});

it("refuses cut or mangled text with a reason", () => {
  const texts = WKT.flatMap((wkt) => [wkt, wkbFromText(wkt, 2272).toString("hex")]);
  const property = fc.property(
    fc.constantFrom(...texts),
    fc.nat(),
    fc.constantFrom("(", ")", ",", "0", "f", "-", " "),
    (text, n, other) => {
      const at = n % text.length;
      expect(() => wkbFromText(text.slice(0, at), 2272)).toThrow(GeometryError);
      try {
        wkbFromText(text.slice(0, at) + other + text.slice(at + 1), 2272);
      } catch (error) {
        expect(error).toBeInstanceOf(GeometryError);
      }
    },
  );
  fc.assert(property, { seed: 2, numRuns: 500 });
  expect(() => wkbFromText("SRID=4326;POINT(1 2)", 2272)).toThrow("its SRID is 4326");
  expect(() => wkbFromText("CIRCULARSTRING(0 0,1 1,2 0)", 2272)).toThrow("CIRCULARSTRING is not supported");
});

describe("Esri's rings", () => {
  it("gives each hole to the smallest shell around it, in any order", () => {
    const rings = [shell(0, 9), hole(1, 8), shell(2, 7), hole(3, 6), shell(20, 21)];
    const expected = [[rings[0], rings[1]], [rings[2], rings[3]], [rings[4]]];
    const property = fc.property(fc.shuffledSubarray(rings, { minLength: 5 }), (shuffled) => {
      expect(new Set(polygonsOf(...shuffled))).toEqual(new Set(expected));
    });
    fc.assert(property, { seed: 3 });
  });

  it("goes by containment, not by bounding box, and lets a hole touch its shell", () => {
    const corner = pairs(0, 0, 0, 9, 1, 9, 1, 1, 9, 1, 9, 0, 0, 0);
    const touching = pairs(2, 2, 5, 3, 3, 5, 2, 2);
    expect(polygonsOf(corner, touching, shell(2, 8))).toEqual([[corner], [shell(2, 8), touching]]);
  });

  it("places the many holes of a long shell", () => {
    const circle = Array.from({ length: 500 }, (_, n) => [50 * Math.sin(n / 79.6), 50 * Math.cos(n / 79.6)]);
    const holes = Array.from({ length: 30 }, (_, n) => hole(n * 2 - 30, n * 2 - 29));
    expect(polygonsOf(circle, ...holes, hole(45, 46)).map((polygon) => polygon.length)).toEqual([31, 1]);
  });

  it("falls back on nesting when the winding is reversed", () => {
    expect(polygonsOf(hole(0, 9), shell(1, 2))).toEqual([[hole(0, 9), shell(1, 2)]]);
  });

  it("closes open rings and keeps degenerate ones", () => {
    expect(polygonsOf(shell(0, 9).slice(0, 4), pairs(20, 20, 21, 21), [])).toEqual([
      [shell(0, 9)],
      [pairs(20, 20, 21, 21, 20, 20, 20, 20)],
    ]);
  });
});

it("keeps Z and M of Esri shapes, and reads empty ones", () => {
  const text = (geometry, dimensions) => wkbFromEsri(geometry, 4326, dimensions);
  expect(text({ x: 1, y: 2, m: 3 }, "XYM")).toEqual(wkbFromText("POINT M (1 2 3)", 4326));
  expect(text({ x: "NaN" }, "XY")).toEqual(wkbFromText("POINT EMPTY", 4326));
  expect(text({ points: [[1, 2, 3, null]] }, "XYZM")).toEqual(wkbFromText("MULTIPOINT ZM (1 2 3 NaN)", 4326));
  expect(text({ paths: [[[1, 2]]] }, "XY")).toEqual(wkbFromText("MULTILINESTRING((1 2,1 2))", 4326));
  expect(() => text({ curveRings: [] }, "XY")).toThrow("true curves");
});

describe("coordinate systems", () => {
  const illinois = (unit) =>
    `PROJCS["NAD_1983_StatePlane_Illinois_East_FIPS_1201_Feet",${NAD83_PRJ},PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",984250],PARAMETER["Central_Meridian",-88.3333333333],PARAMETER["Scale_Factor",0.999975],PARAMETER["Latitude_Of_Origin",36.6666666667],UNIT[${unit}]]`;

  it("knows Esri's own codes", () => {
    const srids = [102100, 102748, 102671, 2926, 987654].map((wkid) => sridFromEsri({ wkid }));
    expect(srids).toEqual([3857, 2285, 3435, 2926, undefined]);
  });

  it("goes by the definition, never by the name alone", () => {
    const feet = illinois('"Foot_US",0.304800609601219');
    expect([NAD83_PRJ, feet, feet.replace("NAD_1983_State", "Mine")].map(sridFromWkt)).toEqual([4269, 3435, 3435]);
    expect([illinois('"Meter",1'), "", "nonsense"].map(sridFromWkt)).toEqual([undefined, undefined, undefined]);
  });

  it("knows GDAL's order of parallels and its rounding", () => {
    const system = (projection, parameters) => {
      const clauses = Object.entries(parameters).map(([name, value]) => `PARAMETER["${name}",${String(value)}]`);
      return `PROJCS["x",${NAD83_PRJ},PROJECTION["${projection}"],${clauses.join()},UNIT["US survey foot",0.304800609601219]]`;
    };
    const washington = {
      False_Easting: 1640416.667,
      Central_Meridian: -120.833333333333,
      Standard_Parallel_1: 48.7333333333333,
      Standard_Parallel_2: 47.5,
      Latitude_Of_Origin: 47,
    };
    const illinoisWest = {
      False_Easting: 2296583.3333,
      Central_Meridian: -90.1666666666667,
      Scale_Factor: 0.999941177,
      Latitude_Of_Origin: 36.6666666666667,
    };
    expect(sridFromWkt(system("Lambert_Conformal_Conic", washington))).toBe(2285);
    expect(sridFromWkt(system("Transverse_Mercator", illinoisWest))).toBe(3436);
  });

  it("takes the code of the whole system, not of a part", () => {
    expect(sridFromWkt('PROJCS["x",UNIT["metre",1,AUTHORITY["EPSG","9001"]],AUTHORITY["EPSG","26916"]]')).toBe(26916);
    expect(sridFromWkt('PROJCS["x",UNIT["metre",1,AUTHORITY["EPSG","9001"]]]')).toBeUndefined();
  });
});
