import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  featuresAt,
  manifestWith,
  openPmTiles,
  projectWith,
  readTileFolder,
  runExport,
} from "../../testing/export-fixture.ts";
import { clip } from "./clip.ts";
import { LINES, polygonArea, POLYGONS, ringArea } from "./geometry.ts";
import { snap } from "./snap.ts";

const GRID = `select id, 'lot ' || id as label, st_expand(st_point(-122.4 + id % 60 * 0.001, 47.2 + id / 60 * 0.001, 4326), 0.0004) as geom
  from generate_series(0, 2999) as id`;

const idsOf = (features) => [...new Set(features.map(({ properties }) => properties.id))];

test("the top zoom keeps every feature, however small and wherever it lies", async () => {
  const project = await projectWith(
    `select id::int, st_geomfromtext(wkt, 4326) as geom from unnest(array[
      'POLYGON((10 10, 10.000000001 10, 10 10.000000001, 10 10))', 'POLYGON((10 10, 30 10, 20 10, 10 10))', 'POLYGON((0 0, 0 0, 0 0, 0 0))',
      'POLYGON((5 5, 6 6, 6 5, 5 6, 5 5))', 'LINESTRING(10 10, 10.000000001 10)', 'POINT(180 90)', 'POINT(-180 -90)', 'POINT(200 10)',
      'GEOMETRYCOLLECTION(POINT(1 1), LINESTRING(2 2, 3 3))', 'MULTIPOINT(-100 40, 100 -40)', 'POINT EMPTY', null]) with ordinality as t (wkt, id)`,
    { t: { format: "tiles", maxzoom: 4, max_tile_kb: 1, layer: "specks" } },
  );
  expect(await runExport(project)).toContain("Rows without a shape, which are in no tile: 2.");
  const features = featuresAt(readTileFolder(project, "exports/t"), 4);
  expect(idsOf(features).sort((a, b) => a - b)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  const find = (id) => features.filter(({ properties }) => properties.id === id);
  expect(find(1)).toMatchObject([{ layer: "specks", address: "4/8/7", geometry: { type: "Polygon" } }]);
  expect(find(8)[0].geometry.coordinates[0]).toBeCloseTo(-160, 1);
  expect(new Set(find(9).map(({ geometry }) => geometry.type))).toEqual(new Set(["Point", "LineString"]));
});

test("tiles cover a shape with a hole as PostGIS does, and no tile lies beside it", async () => {
  const project = await projectWith(
    `select id, st_difference(st_buffer(center, 4e6, 32), st_buffer(center, 2.5e6, 32)) as geom from st_point(1e6, 2e6, 3857) as center, generate_series(1, 1) as id
     union all select 2, 'SRID=3857;LINESTRING(-9e6 -8e6, -1e6 -3e6, -9e6 4e6)'`,
    { t: { format: "tiles", minzoom: 5, maxzoom: 5 } },
  );
  await runExport(project);
  const features = featuresAt(readTileFolder(project, "exports/t"), 5);
  const wrong = await project.query(
    `with drawn as (
       select (f->'properties'->>'id')::int as id, f->>'address' as address, st_transform(st_geomfromgeojson(f->'geometry'), 3857) as geom
       from json_array_elements($1) as f
     ), expected as (
       select id, concat_ws('/', 5, x, y) as address, geom, st_tileenvelope(5, x, y) as tile
       from things, generate_series(0, 31) as x, generate_series(0, 31) as y
       where st_intersects(geom, st_expand(st_tileenvelope(5, x, y), 40075016.686 / 32 / 64))
     )
     select id, address from drawn full join expected using (id, address)
     where drawn.geom is null or tile is null or st_hausdorffdistance(
       st_intersection(st_makevalid(drawn.geom, 'method=structure'), tile), st_intersection(expected.geom, tile)) > 2000`,
    [JSON.stringify(features)],
  );
  expect(features.length).toBeGreaterThan(40);
  expect(wrong).toEqual([]);
});

test("lower zooms thin evenly to the budget, say how much, and keep the model's order", async () => {
  const project = await projectWith(GRID, {
    t: { format: "tiles", minzoom: 8, maxzoom: 10, max_tile_kb: 20, description: "Lots" },
  });
  const output = await runExport(project);
  const tiles = readTileFolder(project, "exports/t");
  for (const [address, bytes] of tiles)
    if (!address.startsWith("10/")) expect(bytes.length).toBeLessThanOrEqual(20_000);
  const thinned = idsOf(featuresAt(tiles, 8));
  expect(output).toContain(`Zoom 8 keeps ${thinned.length} of 3,000 features`);
  const drawn = idsOf(featuresAt(new Map([...tiles].filter(([address]) => address.startsWith("8/")).slice(0, 1)), 8));
  expect(drawn).toEqual(drawn.toSorted((a, b) => a - b));
  expect(thinned.filter((id) => id < 1500).length / thinned.length).toBeCloseTo(0.5, 0.7);
  expect(idsOf(featuresAt(tiles, 10))).toHaveLength(3000);
  expect(output).toMatch(/Zoom 10 has a tile of \d+ kB/);
  expect(JSON.parse(project.read("exports/t/tiles.json"))).toMatchObject({
    tiles: ["{z}/{x}/{y}.pbf"],
    description: "Lots",
    minzoom: 8,
    maxzoom: 10,
    bounds: [-122.4004, 47.1996, -122.3406, 47.2494].map((side) => expect.closeTo(side, 8)),
    vector_layers: [{ id: "t", fields: { id: "Number", label: "String" } }],
  });
});

test("no stale tile stays behind", async () => {
  const project = await projectWith(GRID, { t: { format: "tiles", minzoom: 11, maxzoom: 12 } });
  await runExport(project);
  await project.query("delete from things where id > 0");
  project.write("manifest.yml", manifestWith({ t: { format: "tiles", minzoom: 12, maxzoom: 12, columns: ["id"] } }));
  await runExport(project);
  const tiles = readTileFolder(project, "exports/t");
  expect(featuresAt(tiles, 12).map(({ properties }) => properties)).toEqual([{ id: 0 }]);
  expect([tiles.size, existsSync(join(project.dir, "exports/t/11"))]).toEqual([1, false]);
});

test("a PMTiles archive holds the folder's tiles, and a repeated tile once", async () => {
  const zooms = { maxzoom: 6 };
  const project = await projectWith(
    `select 1 as id, st_makeenvelope(-100, -40, 20, 50, 4326) as geom union all select 2, st_point(130, -20, 4326)`,
    { t: { format: "tiles", layer: "p", ...zooms }, p: { format: "pmtiles", ...zooms } },
  );
  await runExport(project);
  const tiles = readTileFolder(project, "exports/t");
  const archive = openPmTiles(project, "exports/p.pmtiles");
  for (const [address, bytes] of tiles) {
    expect(Buffer.from((await archive.getZxy(...address.split("/").map(Number))).data).equals(bytes), address).toBe(
      true,
    );
  }
  expect(await archive.getZxy(6, 0, 0)).toBeUndefined();
  const header = await archive.getHeader();
  expect(header).toMatchObject({
    numAddressedTiles: tiles.size,
    minZoom: 0,
    maxZoom: 6,
    minLon: -100,
    maxLat: 50,
    tileType: 1,
  });
  expect(header.numTileContents).toBeLessThan(tiles.size / 4);
  expect(await archive.getMetadata()).toMatchObject({ vector_layers: [{ id: "p", fields: { id: "Number" } }] });
});

test("a PMTiles archive with more tiles than its root holds finds each through a leaf", async () => {
  const project = await projectWith(
    `select x * 100 + y as id, st_centroid(st_tileenvelope(20, 700000 + x, 400000 + y)) as geom from generate_series(0, 69) as x, generate_series(0, 69) as y`,
    { p: { format: "pmtiles", minzoom: 20 } },
  );
  await runExport(project);
  const archive = openPmTiles(project, "exports/p.pmtiles");
  expect((await archive.getHeader()).leafDirectoryLength).toBeGreaterThan(0);
  for (let x = 0; x < 70; x += 3) {
    for (let y = 0; y < 70; y += 7) {
      const { data } = await archive.getZxy(20, 700000 + x, 400000 + y);
      expect(idsOf(featuresAt(new Map([["20/0/0", new Uint8Array(data)]]), 20))).toEqual([x * 100 + y]);
    }
  }
});

test("refuses at once a zoom that takes millions of tiles", async () => {
  const project = await projectWith("select st_makeenvelope(-170, -60, 170, 60, 4326) as geom", {
    t: { format: "tiles" },
  });
  const { code, output } = await project.runInProcess("export");
  expect([code, existsSync(join(project.dir, "exports/t"))]).toEqual([1, false]);
  expect(output).toContain("Zoom 14 takes more than 5,000,000 tiles");
});

const coordinate = fc.integer({ min: 0, max: 64 }).map((step) => step / 64);
const path = fc
  .array(fc.tuple(coordinate, coordinate), { minLength: 3, maxLength: 14 })
  .map((vertices) => vertices.flat());

test("the quarters of a clipped line add up to its length, and those of a triangle to its area", () => {
  const cut = 0.47;
  const quarters = [
    [0, 0, cut, cut],
    [cut, 0, 1, cut],
    [0, cut, cut, 1],
    [cut, cut, 1, 1],
  ];
  const lengthOf = (paths) =>
    paths
      .flatMap(({ points }) =>
        points.map((x, at) =>
          at % 2 || at === 0 ? 0 : Math.hypot(x - points[at - 2], points[at + 1] - points[at - 1]),
        ),
      )
      .reduce((a, b) => a + b, 0);
  fc.assert(
    fc.property(path, (points) => {
      for (const [type, vertices, measure] of [
        [LINES, points, lengthOf],
        [POLYGONS, points.slice(0, 6), polygonArea],
      ]) {
        const paths = [{ points: vertices, isHole: false }];
        expect(measure(quarters.flatMap((box) => clip({ type, paths }, box)?.paths ?? []))).toBeCloseTo(
          measure(paths),
          9,
        );
      }
    }),
    { seed: 6, numRuns: 500 },
  );
});

test("any ring, at any size, snaps to one that has area and is wound clockwise", () => {
  fc.assert(
    fc.property(path, fc.integer({ min: 0, max: 20 }), fc.boolean(), (points, shrink, simplifies) => {
      const paths = [{ points: points.map((value) => value / 2 ** shrink), isHole: false }];
      const rings = snap({ type: POLYGONS, paths }, { z: 0, x: 0, y: 0 }, simplifies);
      expect(rings).toHaveLength(1);
      expect(ringArea(rings[0])).toBeGreaterThan(0);
    }),
    { seed: 6, numRuns: 500 },
  );
});
