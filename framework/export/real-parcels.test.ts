import { expect, test } from "vitest";
import {
  featuresAt,
  lacksGdal,
  lacksPyarrow,
  loadWithGdal,
  openPmTiles,
  projectWith,
  readTileFolder,
  readWithPyarrow,
  runExport,
} from "../testing/export-fixture.ts";
import { hasShared, sharedPath } from "../testing/index.ts";

const ZOOMS = { minzoom: 11, maxzoom: 14, layer: "lots" };
const EXPORTS = {
  ...Object.fromEntries(["parquet", "csv", "json", "jsonl", "flatgeobuf"].map((format) => [format, { format }])),
  geojson: { format: "geojson", precision: 9 },
  tiles: { format: "tiles", ...ZOOMS },
  pmtiles: { format: "pmtiles", ...ZOOMS },
};

test.skipIf(!hasShared || lacksGdal() || lacksPyarrow()).each([
  ["pierce-wa-tacoma-02.geojson", `parcel_id::text as label, "Land_Value"::float8 as amount`, 6148, 1922607400],
  [
    "alameda-ca-oakland.zip",
    `"APN"::text as label, round("Shape_area"::numeric, 4)::float8 as amount`,
    2241,
    21224545.93,
  ],
])(
  "%s comes back from every format with equal counts, values and shapes",
  { timeout: 180_000 },
  async (file, columns, count, sum) => {
    const project = await projectWith("select 1", EXPORTS);
    const path = sharedPath(`data/parcels/${file}`);
    await loadWithGdal(
      project,
      ...(file.endsWith(".zip")
        ? [`/vsizip/${path}`, "raw", "-a_srs", "EPSG:2227", "-lco", "PRECISION=NO"]
        : [path, "raw"]),
    );
    await project.query(
      `drop table things; create table things as select ogc_fid as id, ${columns}, geom from raw order by id`,
    );
    await runExport(project);
    const values = await project.query("select id, label, amount from things order by id");
    expect(values).toHaveLength(count);
    expect(values.reduce((total, { amount }) => total + amount, 0)).toBeCloseTo(sum, 1);

    const degrees = "st_transform(things.geom, 4326)";
    const exact = "st_asbinary(back.geom) = st_asbinary(things.geom)";
    async function expectSame(back, sameShape, parameters?) {
      const rows = await project.query(
        `select back.id::int, back.label, back.amount::float8, ${sameShape} as same from ${back} as back join things on things.id = back.id::int order by 1`,
        parameters,
      );
      expect(rows).toEqual(values.map((row) => ({ ...row, same: true })));
    }
    const fromJson = (shape) =>
      `(select id, label, amount, ${shape} as geom from json_to_recordset($1) as (id int, label text, amount float8, geom text))`;
    const within = (tolerance) => `st_hausdorffdistance(back.geom, ${degrees}) < ${tolerance}`;

    await loadWithGdal(project, "exports/flatgeobuf.fgb", "fgb");
    await expectSame("fgb", "st_asewkb(back.geom) = st_asewkb(things.geom)");
    await loadWithGdal(project, "exports/geojson.geojson", "geojson");
    await expectSame("geojson", `${within(1e-9)} and st_ispolygonccw(back.geom)`);
    await loadWithGdal(
      project,
      "exports/csv.csv",
      "csv",
      "-oo",
      "GEOM_POSSIBLE_NAMES=geom",
      "-oo",
      "KEEP_GEOM_COLUMNS=NO",
    );
    await expectSame("csv", exact);
    await expectSame(fromJson("st_geomfromwkb(decode(geom, 'hex'))"), exact, [
      JSON.stringify(readWithPyarrow(project, "exports/parquet.parquet").rows),
    ]);
    await expectSame(fromJson("st_geomfromgeojson(geom)"), within(1e-7), [project.read("exports/json.json")]);
    expect(
      project
        .read("exports/jsonl.jsonl")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toEqual(JSON.parse(project.read("exports/json.json")));

    // A lot may lie in several tiles, and a tile's unit at zoom 14 is 5e-6 degrees.
    await loadWithGdal(project, "exports/tiles/14", "mvt", "-oo", "TILE_EXTENSION=pbf", "-t_srs", "EPSG:4326");
    const merged =
      "(select id, label, amount, st_collect(st_collectionhomogenize(geom)) as geom from mvt group by 1, 2, 3)";
    const sides = ["xmin", "ymin", "xmax", "ymax"].map(
      (side) => `abs(st_${side}(back.geom) - st_${side}(${degrees})) < 1e-4`,
    );
    await expectSame(
      merged,
      `${sides.join(" and ")} and abs(st_area(back.geom) - st_area(${degrees})) < st_perimeter(${degrees}) * 5e-6`,
    );
    const tiles = readTileFolder(project, "exports/tiles");
    const archive = openPmTiles(project, "exports/pmtiles.pmtiles");
    for (const [address, bytes] of tiles) {
      expect(bytes.equals(Buffer.from((await archive.getZxy(...address.split("/").map(Number))).data)), address).toBe(
        true,
      );
    }
    expect(new Set(featuresAt(tiles, 14).map(({ properties }) => properties.id)).size).toBe(count);
  },
);
