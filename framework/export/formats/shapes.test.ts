import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  lacksGdal,
  lacksPyarrow,
  loadWithGdal,
  manifestWith,
  openPmTiles,
  projectWith,
  readTileFolder,
  readWithPyarrow,
  runExport,
  runReader,
} from "../../testing/export-fixture.ts";

const gdalTest = test.skipIf(lacksGdal());
const parquetTest = test.skipIf(lacksPyarrow());

const SHAPES = `select id::int, st_geomfromtext(wkt, 2926) as geom from unnest(array[
  'POINT(1150000.123456789 700000)',
  'LINESTRING(1150000 700000, 1150100 700100.5)',
  'POLYGON((1150000 700000, 1150000 700900, 1150900 700900, 1150900 700000, 1150000 700000), (1150100 700100, 1150200 700100, 1150200 700200, 1150100 700100))',
  'MULTIPOINT(1150000 700000, 1150001 700001)',
  'MULTILINESTRING((1150000 700000, 1150001 700001), (1150002 700002, 1150003 700003, 1150004 700003))',
  'MULTIPOLYGON(((1150000 700000, 1150000 700010, 1150010 700010, 1150000 700000)), ((1150020 700000, 1150030 700010, 1150020 700010, 1150020 700000)))',
  'GEOMETRYCOLLECTION(POINT(1150000 700000), POLYGON((1150000 700000, 1150000 700010, 1150010 700010, 1150000 700000)))',
  null]) with ordinality as t (wkt, id)`;

async function differing(project, table, same) {
  const rows = await project.query(`select id from things full join ${table} as back using (id)
    where things.id is null or back.id is null or not coalesce(${same}, things.geom is null and back.geom is null)`);
  return rows.map(({ id }) => id);
}

gdalTest("GDAL reads the same shapes from FlatGeobuf, GeoJSON and CSV", async () => {
  const project = await projectWith(SHAPES, {
    a: { format: "flatgeobuf" },
    b: { format: "geojson", precision: 9 },
    c: { format: "csv" },
  });
  await runExport(project);
  await loadWithGdal(project, "exports/a.fgb", "a");
  expect(await differing(project, "a", "st_asewkb(back.geom) = st_asewkb(things.geom)")).toEqual([]);
  await loadWithGdal(project, "exports/b.geojson", "b");
  // Rings may be wound anew, but a line keeps its direction.
  const text = (shape) =>
    `st_astext(case st_dimension(${shape}) when 2 then st_forcepolygoncw(${shape}) else ${shape} end, 9)`;
  expect(
    await differing(
      project,
      "b",
      `${text("back.geom")} = ${text("st_transform(things.geom, 4326)")} and st_ispolygonccw(back.geom)`,
    ),
  ).toEqual([]);
  await loadWithGdal(
    project,
    "exports/c.csv",
    "c",
    "-oo",
    "GEOM_POSSIBLE_NAMES=geom",
    "-oo",
    "KEEP_GEOM_COLUMNS=NO",
    "-oo",
    "AUTODETECT_TYPE=YES",
  );
  expect(await differing(project, "c", "st_asbinary(back.geom) = st_asbinary(things.geom)")).toEqual([]);
});

gdalTest("FlatGeobuf's index finds what PostGIS finds, among rows without a shape", async () => {
  const project = await projectWith(
    `select id, case when id % 10 > 0 then st_expand(st_point(id * 37 % 1000, id * 91 % 997, 3857), 3) end as geom from generate_series(1, 700) as id`,
    { a: { format: "flatgeobuf", layer: "lots" } },
  );
  await runExport(project);
  // With an index, GDAL calls spatial filters fast.
  const bytes = readFileSync(join(project.dir, "exports/a.fgb"));
  const root = 12 + bytes.readUInt32LE(8);
  const [extent] = await project.query(
    "select array[st_xmin(e), st_ymin(e), st_xmax(e), st_ymax(e)] as box from (select st_extent(geom) as e from things) as t",
  );
  expect([0, 8, 16, 24].map((at) => bytes.readDoubleLE(root + at))).toEqual(extent.box);
  expect(runReader(project, "ogrinfo", "-so", "exports/a.fgb", "lots")).toMatch(
    /Geometry: Polygon\nFeature Count: 700/,
  );
  for (const box of [
    [100, 200, 400, 450],
    [-10, -10, 2000, 2000],
  ]) {
    const found = runReader(project, "ogrinfo", "-al", "-q", "-spat", ...box.map(String), "exports/a.fgb");
    const expected = await project.query(
      `select id from things where st_intersects(geom, st_makeenvelope(${box.join()}, 3857)) order by id`,
    );
    expect(expected.length).toBeGreaterThan(20);
    expect(
      [...found.matchAll(/id \(Integer\) = (\d+)/g)].map(([, id]) => ({ id: Number(id) })).sort((a, b) => a.id - b.id),
    ).toEqual(expected);
  }
});

gdalTest("FlatGeobuf keeps Z and M, and reprojects on request", async () => {
  const project = await projectWith(
    `select 'SRID=4326;MULTILINESTRING ZM ((0 0 1 2, 0 0 3 4), (0 0 5 6, 0 0 7 8))'::geometry as geom`,
    { a: { format: "flatgeobuf", srid: 3857 } },
  );
  await runExport(project);
  expect(runReader(project, "ogrinfo", "-al", "exports/a.fgb")).toMatch(
    /ID\["EPSG",3857\][^]*MULTILINESTRING ZM \(\(0 0 1 2,0 0 3 4\),\(0 0 5 6,0 0 7 8\)\)/,
  );
});

parquetTest("GeoParquet has the same shapes, with their types, box and coordinate system", async () => {
  const project = await projectWith(SHAPES, { a: { format: "parquet" } });
  await runExport(project);
  const { rows, geo } = readWithPyarrow(project, "exports/a.parquet");
  expect(rows).toEqual(await project.query("select id::text, encode(st_asbinary(geom), 'hex') as geom from things"));
  expect(geo).toMatchObject({
    primary_column: "geom",
    columns: {
      geom: {
        encoding: "WKB",
        bbox: [1150000, 700000, 1150900, 700900],
        crs: { type: "ProjectedCRS", id: { authority: "EPSG", code: 2926 } },
      },
    },
  });
  expect(geo.columns.geom.geometry_types).toHaveLength(7);
});

test("GeoJSON rounds to its precision, and makes curves into lines", async () => {
  const project = await projectWith(
    `select geom, 'SRID=4326;POINT(1.26 2)'::geography as label from unnest(array['SRID=4326;CIRCULARSTRING(0 0, 1 1, 2 0)', 'SRID=4326;POINT EMPTY']::geometry[]) as geom`,
    { a: { format: "geojson", precision: 1 } },
  );
  await runExport(project);
  const [curve, empty] = JSON.parse(project.read("exports/a.geojson")).features;
  expect(curve).toMatchObject({
    geometry: { type: "LineString" },
    properties: { label: { type: "Point", coordinates: [1.3, 2] } },
  });
  expect(empty.geometry).toEqual({ type: "Point", coordinates: [] });
});

test("a shape that crosses the antimeridian is cut there, and a wide one stays whole", async () => {
  const project = await projectWith(
    `select st_transform(st_makeenvelope(179, -17, 181, -16, 4326), 3460)::geometry(Polygon, 3460) as island,
       'LINESTRING(-179 10, 179 10)'::geography as route,
       st_transform(st_makeenvelope(-170, 0, 170, 1, 4326), 3857) as band,
       'SRID=4326;LINESTRING(-179 10, 179 10)'::geometry as planar`,
    { a: { format: "json", precision: 3 }, t: { format: "tiles", geometry: "island", minzoom: 4, maxzoom: 4 } },
  );
  await runExport(project);
  const [row] = JSON.parse(project.read("exports/a.json"));
  const longitudes = ({ coordinates }) =>
    coordinates.map((part) => [...new Set(part.flat(2).filter((n) => Math.abs(n) > 90))]);
  expect(longitudes(row.island).map((part) => part.sort())).toEqual(
    expect.arrayContaining([
      [-179, -180],
      [179, 180],
    ]),
  );
  expect(longitudes(row.route)).toEqual([
    [-179, -180],
    [180, 179],
  ]);
  expect([row.band.type, row.planar.type]).toEqual(["Polygon", "LineString"]);
  expect([...readTileFolder(project, "exports/t").keys()]).toEqual(["4/0/8", "4/15/8"]);
});

const FORMATS = ["parquet", "csv", "json", "jsonl", "geojson", "flatgeobuf", "tiles", "pmtiles"];
const everyFormat = () => Object.fromEntries(FORMATS.map((format) => [format, { format }]));

test.skipIf(lacksGdal() || lacksPyarrow())("a model without rows gives files that open", async () => {
  const project = await projectWith(`${SHAPES} limit 0`, everyFormat());
  await runExport(project);
  expect(JSON.parse(project.read("exports/json.json"))).toEqual([]);
  expect(JSON.parse(project.read("exports/geojson.geojson")).features).toEqual([]);
  expect([project.read("exports/jsonl.jsonl"), project.read("exports/csv.csv")]).toEqual(["", "id,geom\n"]);
  expect(readWithPyarrow(project, "exports/parquet.parquet")).toMatchObject({ rows: [], types: { id: "int32" } });
  expect(runReader(project, "ogrinfo", "-al", "exports/flatgeobuf.fgb")).toContain("Feature Count: 0");
  expect(readTileFolder(project, "exports/tiles").size).toBe(0);
  expect(await openPmTiles(project, "exports/pmtiles.pmtiles").getZxy(0, 0, 0)).toBeUndefined();
});

test("shapes that cannot be placed fail their export, and say why", async () => {
  const project = await projectWith("select 1", {});
  const degrees = ["json", "geojson", "tiles"];
  for (const [shapes, formats, message] of [
    ["'POINT(1 2)'", degrees, "A shape has no SRID"],
    ["'SRID=4326;POINT(1150000 700000)'", degrees, "does not lie on the globe"],
    [
      "st_makeline(array[st_point(1, 2, 4326), st_point('NaN', 3, 4326), st_point(2, 4, 4326)])",
      degrees,
      "does not lie on the globe",
    ],
    ["'SRID=4326;POINT(1 2)', 'SRID=3857;POINT(1 2)'", ["parquet", "csv", "flatgeobuf"], "mixes SRIDs 3857 and 4326"],
    ["'SRID=4326;GEOMETRYCOLLECTION(GEOMETRYCOLLECTION(POINT(1 2)))'", ["geojson"], "collection within a collection"],
    ["'POINT(1 2)', 'POINT(1 2 3)'", ["flatgeobuf"], "have Z or M"],
  ] as const) {
    await project.query(
      `drop table things; create table things as select unnest(array[${shapes}]::geometry[]) as geom`,
    );
    project.write("manifest.yml", manifestWith(everyFormat()));
    const { code, output } = await project.runInProcess("export", ...formats);
    expect([code, output]).toEqual([1, expect.stringContaining(`${formats.length} failed`)]);
    expect(output).toContain(message);
  }
});
