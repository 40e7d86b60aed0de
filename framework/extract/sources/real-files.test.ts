import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { manifestOf } from "../../testing/extract-fixture.ts";
import { createProject, sharedPath, sharedTest } from "../../testing/index.ts";

const ROWS = "count(*)";
const SHAPES = `count(*), min(st_srid(geom)), count(*) filter (where not st_isvalid(geom, 0)),
  count(*) filter (where st_numgeometries(geom) > 1), count(*) filter (where st_nrings(geom) > st_numgeometries(geom)),
  sum(st_npoints(geom))`;
const POINTS = "count(*), min(st_srid(geom)), min(geometrytype(geom))";
const WGS84 = { srid: 4326 };
const AREAS = "count(*) filter (where geometrytype(geom) = 'MULTIPOLYGON')";
const CYCLEWAYS = "count(*), count(*) filter (where tags->>'highway' = 'cycleway'), count(*) - count(geom)";

// A file, its settings, some aggregates, and their values as GDAL, osmium and Python's csv module measure them.
const FACTS: [string, object, string, string][] = [
  ["socrata/chicago-bike-racks.csv", {}, `${ROWS}, sum(totinstall::numeric)::int`, "5164 8675"],
  [
    "socrata/chicago-traffic-crashes.csv",
    { geometry: "LOCATION", ...WGS84 },
    `${ROWS}, sum(injuries_total::int), count(geom)`,
    "499 81 493",
  ],
  ["socrata/chicago-community-areas.geojson", {}, `${SHAPES}, sum(area_numbe::int)`, "77 4326 0 1 1 52641 3003"],
  ["parcels/pierce-wa-tacoma-02.geojson", {}, `${SHAPES}, sum(land_value)`, "6148 4326 0 4 0 31763 1922607400"],
  ["parcels/pierce-wa-tacoma-03.geojson", {}, `${SHAPES}, sum(land_value)`, "5928 4326 0 5 1 30572 2057195600"],
  ["parcels/wa-state-eatonville.geojson", {}, `${POINTS}, count(distinct orig_parce)`, "1302 4326 POINT 1302"],
  ["parcels/eatonville-landuse.geojson", {}, `${POINTS}, count(distinct tax_parcel)`, "1283 4326 POINT 1283"],
  [
    "parcels/alameda-ca-oakland.zip",
    {},
    `${SHAPES}, round(sum(st_area(geom))), round(sum(shape_area), 2)`,
    "2241 2227 0 1 1 18824 21224546 21224545.93",
  ],
  ["parcels/saline-ar.geojson", { exclude: ["ow_*"] }, `${SHAPES}, sum(total_val)`, "281 4326 0 4 0 2753 36258500"],
  [
    "valuation/philadelphia-opa-properties.csv",
    { geometry: "the_geom" },
    `${POINTS}, count(geom), sum(market_value::numeric)::bigint`,
    "3531 4326 POINT 3531 1278326301",
  ],
  [
    "valuation/king-wa-house-sales.csv",
    { geometry: { x: "long", y: "lat" }, ...WGS84 },
    `${POINTS}, sum(price::numeric)::bigint`,
    "14485 4326 POINT 7790966329",
  ],
  ["tiger/tl_2020_37143_edges.zip", {}, `${SHAPES}, sum(tlid)`, "3260 4269 0 0 0 25779 510509105190"],
  [
    "tiger/cb_2018_06_place_500k.zip",
    {},
    `${SHAPES}, sum(aland), max(name) filter (where name ~ 'ñ')`,
    "1521 4269 0 123 118 116749 38014599143 Piñon Hills",
  ],
  ["tiger/philadelphia-tracts-2010.zip", {}, `${SHAPES}, sum(aland10)`, "384 4326 0 1 0 31487 347321129"],
  ["formats/chicago-bike-routes.zip", {}, SHAPES, "699 3435 0 5 0 44780"],
  ["formats/alameda-schools-iso-8859-1-cpg.zip", {}, POINTS, "550 3857 POINT"],
  ["formats/codepage-ansi-1250.zip", {}, POINTS, "2 4326 POINT"],
  ["formats/mexico-states-no-prj.zip", WGS84, SHAPES, "32 4326 0 6 0 3124"],
  ["formats/polylinez-no-prj.zip", WGS84, `${SHAPES}, min(st_ndims(geom))`, "122 4326 0 0 0 1736 3"],
  // Its ring ends at another height. SpatiaLite calls that invalid, and PostGIS does not.
  ["formats/polygonz-shp-only.zip", WGS84, SHAPES, "1 4326 0 0 0 73"],
  [
    "formats/world-borders-latin1.zip",
    WGS84,
    `${SHAPES}, sum(pop2005), max(name) filter (where name ~ 'Å')`,
    "246 4326 4 144 37 26264 6171721574 Åland Islands",
  ],
  [
    "osm/helsinki.osm.pbf",
    { element: "node" },
    `${ROWS}, count(*) filter (where tags->>'amenity' = 'bicycle_parking')`,
    "24260 33",
  ],
  ["osm/helsinki.osm.pbf", { element: "way" }, CYCLEWAYS, "5130 120 421"],
  ["osm/helsinki.osm.pbf", { element: "relation" }, `${ROWS}, ${AREAS}`, "620 98"],
  ["osm/finland-small.osm.pbf", { element: "way" }, CYCLEWAYS, "2653 81 133"],
  ["osm/columbus-oh.osm.pbf", { element: "way", tags: { highway: "cycleway" } }, CYCLEWAYS, "118 118 0"],
];

async function load(files) {
  const blocks = files.map(([file, settings], index) => [
    `t${index}`,
    { type: file.startsWith("osm/") ? "osm" : "file", path: sharedPath(`data/${file}`), ...settings },
  ]);
  const project = await createProject({ "manifest.yml": manifestOf(Object.fromEntries(blocks)) }, { postgis: true });
  expect(await project.run("extract")).toMatchObject({ code: 0 });
  return project;
}

sharedTest("publishers' files load with the facts that other tools measure", async () => {
  const project = await load(FACTS);
  for (const [index, [file, , aggregates, expected]] of FACTS.entries()) {
    const [{ facts }] = await project.query(`select concat_ws(' ', ${aggregates}) as facts from raw.t${index}`);
    expect.soft(facts, file).toBe(expected);
  }
});

sharedTest("the shapefile test suite gives its expected features", async () => {
  const names = [
    "null",
    "empty",
    "polygons",
    "polylines",
    "multipoints",
    "latin1-property",
    "utf8-property",
    "date-property",
    "boolean-property",
    "number-null-property",
    "polygonm",
  ];
  const project = await load(names.map((name) => [`formats/shapefile-suite/${name}.zip`, WGS84]));
  for (const [index, name] of names.entries()) {
    const { features } = JSON.parse(readFileSync(sharedPath(`data/formats/shapefile-suite/${name}.json`), "utf8"));
    const rows = await project.query(
      `select to_jsonb(t) - 'geom' - '_loaded_at' as properties, st_asgeojson(st_multi(st_force2d(geom)), 20)::json as shape from raw.t${index} t`,
    );
    const plain = (value) => (typeof value === "string" ? value.replace(/^(\d{4})-(\d\d)-(\d\d)$/, "$1$2$3") : value);
    const valuesOf = (properties) =>
      new Set(
        Object.values(properties)
          .filter((value) => value !== null)
          .map(plain),
      );
    // Most of the suite's tables number their rows in FID, which its expected features leave out.
    const withoutRowNumber = (properties) =>
      typeof properties.fid === "number" ? { ...properties, fid: null } : properties;
    const nested = ({ type, coordinates }) => (type.startsWith("Multi") ? coordinates : [coordinates]);
    expect
      .soft(
        rows.map(({ properties, shape }) => [valuesOf(withoutRowNumber(properties)), shape?.coordinates ?? null]),
        name,
      )
      .toEqual(features.map(({ properties, geometry }) => [valuesOf(properties), geometry && nested(geometry)]));
  }
});
