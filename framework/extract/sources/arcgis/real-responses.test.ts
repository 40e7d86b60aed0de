import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { cleanUpLater, createProject, sharedPath, sharedTest } from "../../../testing/index.ts";
import { arcgisPublisher, serveLoopback } from "../../../testing/publishers/index.ts";

const hasGdal = spawnSync("ogr2ogr", ["--version"]).status === 0;
const pathOf = (name, part) => sharedPath(`data/arcgis/${name}.${part}.json`);
const read = (name, part) =>
  existsSync(pathOf(name, part)) ? JSON.parse(readFileSync(pathOf(name, part), "utf8")) : undefined;

/** Serves a recorded page of features under the layer's recorded description. */
function recordedLayer(name) {
  const metadata = read(name, "layer");
  const { features = [], geometryType = metadata.geometryType, spatialReference } = read(name, "query") ?? {};
  const fields =
    metadata?.fields ??
    Object.entries(features[0].attributes).map(([name, value]) => ({
      name,
      type: typeof value === "string" ? "esriFieldTypeString" : "esriFieldTypeDouble",
    }));
  const id = fields.find((field) => field.type === "esriFieldTypeOID")?.name;
  if (id) features.sort((a, b) => a.attributes[id] - b.attributes[id]);
  return {
    fields,
    geometryType,
    spatialReference,
    metadata,
    legacy: !metadata?.advancedQueryCapabilities,
    pageLimit: id ? Math.ceil(features.length / 3) : undefined,
    count: features.length,
    featureAt: (index) => features[index],
  };
}

function shapesByGdal(name) {
  const args = [
    "-f",
    "PGDump",
    "-nlt",
    "GEOMETRY",
    "/vsistdout/",
    pathOf(name, "query"),
    "--config",
    "PG_USE_COPY",
    "YES",
  ];
  const dump = execFileSync("ogr2ogr", [...args, "-oo", "FEATURE_SERVER_PAGING=NO"], {
    encoding: "utf8",
    stdio: "pipe",
  });
  return dump.match(/^01[0-9A-F]{40,}/gm);
}

const MEASURES = {
  rows: "count(*)",
  srid: "max(st_srid(geom))",
  shapeless: "count(*) - count(geom)",
  invalid: "count(*) filter (where not st_isvalid(geom))",
  multipart: "count(*) filter (where st_numgeometries(geom) > 1)",
  holed: "count(*) filter (where st_nrings(geom) > st_numgeometries(geom))",
  vertices: "sum(st_npoints(geom))",
  area: "round(sum(st_area(geom)))",
};

sharedTest.each([
  [
    "cook-il-parcels",
    {
      rows: 333,
      srid: 3435,
      invalid: 0,
      multipart: 5,
      holed: 3,
      vertices: 5423,
      area: 59921511,
      "count(distinct pin14)": 333,
    },
  ],
  ["kent-mi-parcels", { rows: 15, srid: 2253, invalid: 0, vertices: 146, area: 4345556, "sum(sevtribunal1)": 730100 }],
  ["washington-mn-parcels", { rows: 10, srid: 4326, invalid: 0, vertices: 533, "sum(emv_total)": 2581600 }],
  ["lancaster-pa-addresses", { rows: 30, srid: 4326, shapeless: 0 }],
  ["carson-ca-addresses", { rows: 6, srid: 4326, shapeless: 1 }],
  ["brown-ks-lines", { rows: 25, invalid: 0, multipart: 0, vertices: 544, "count(st_length_shape_)": 25 }],
  ["esri-sample-facilities", { rows: 1000, shapeless: 162, "count(distinct globalid)": 1000 }],
  ["tigerweb-places", { rows: 0 }],
])("loads %s with its measured facts and GDAL's shapes", async (name, facts) => {
  const server = await serveLoopback(arcgisPublisher({ "/MapServer/0": recordedLayer(name) }));
  cleanUpLater(() => server.close());
  const table = `{ name: layer, extract: { type: arcgis, url: "${server.url}/MapServer/0" } }`;
  const manifest = `name: demo\nsources: [{ name: real, schema: raw, tables: [${table}] }]`;
  const project = await createProject({ "manifest.yml": manifest }, { postgis: true });
  const { code, output } = await project.runInProcess("extract");
  expect(code, output).toBe(0);

  const measures = Object.keys(facts).map((fact) => `(${MEASURES[fact] ?? fact})::float8 as "${fact}"`);
  expect(await project.query(`select ${measures.join()} from raw.layer`)).toEqual([facts]);

  if (!hasGdal || facts.rows === 0) return;
  const canonical = (from) => `select st_asbinary(st_normalize(st_multi(geom))) from ${from} where geom is not null`;
  const [ours, theirs] = [canonical("raw.layer"), canonical("unnest($1::text[]::geometry[]) as geom")];
  const differing = `select count(*)::int as n from ((${ours} except all ${theirs}) union all (${theirs} except all ${ours})) as d`;
  expect(await project.query(differing, [shapesByGdal(name)])).toEqual([{ n: 0 }]);
});
