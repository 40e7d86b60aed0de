import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Bench, BenchDatabase, Benchmark } from "../bench.ts";
import type { Command, Timing } from "../stopwatch.ts";

const MAX_MB = 500;
const ZOOMS = { minzoom: 6, maxzoom: 13 };
const FORMATS = ["geojson", "flatgeobuf", "tiles", "pmtiles", "parquet", "csv"];

/** Generated lots of 13 vertices and six properties, about 100 m apart. */
function lotsSql(count: number): string {
  const side = Math.ceil(Math.sqrt(count));
  const center = `st_point(-122.5 + (id % ${side} + sin(id) / 9) * 0.0013, 47 + (id / ${side} + cos(id) / 9) * 0.0009, 4326)`;
  return `create table lots as select id, 'P' || lpad(id::text, 10, '0') as parcel_id, id % 9000 || ' Sample St' as address,
      (array['residential', 'commercial', 'vacant'])[1 + id % 3] as land_use, (id::bigint * 7919 % 900000 / 4.0)::float8 as value,
      date '2020-01-01' + id % 1500 as sold_on, st_buffer(${center}, 0.0003, 3)::geometry(Polygon, 4326) as geom
    from generate_series(1, ${count}) as id`;
}

interface Lots {
  readonly title: string;
  readonly dir: string;
  readonly database: BenchDatabase;
}

async function prepareLots(bench: Bench, fullCount: number): Promise<Lots> {
  const count = bench.scaled(fullCount);
  const database = await bench.database("lots", { postgis: true });
  await database.query(lotsSql(count));
  await database.query("vacuum analyze lots");
  const exports = FORMATS.map((format) => ({
    name: format,
    model: "lots",
    format,
    ...(format.endsWith("tiles") ? ZOOMS : {}),
  }));
  const dir = bench.folder("project", {
    "manifest.yml": JSON.stringify({ name: "bench", exports }),
    "models/lots.sql": "select 'made by the benchmark'",
  });
  return { title: `${count.toLocaleString("en-US")} polygons`, dir, database };
}

function clear({ dir }: Lots): void {
  for (const name of ["exports", "peer", "peer.fgb"]) rmSync(join(dir, name), { recursive: true, force: true });
}

function timeExport(bench: Bench, lots: Lots, format: string, runs?: number): Promise<Timing> {
  return bench.time(bench.tsdbt(["export", format], lots.dir, lots.database.env), { before: () => clear(lots), runs });
}

function timePeer(bench: Bench, lots: Lots, program: string, args: Command["args"]): Promise<number | undefined> {
  return bench.timePeer({ program, args, cwd: lots.dir, env: lots.database.env }, { before: () => clear(lots) });
}

function timeOgr(
  bench: Bench,
  lots: Lots,
  driver: string,
  output: string,
  ...options: string[]
): Promise<number | undefined> {
  return timePeer(bench, lots, "ogr2ogr", ["-f", driver, output, "PG:dbname=lots", "lots", ...options]);
}

export const exportFiles: Benchmark = {
  name: "export/files",
  async run(bench) {
    const lots = await prepareLots(bench, 200_000);
    const copy = "copy (select st_asgeojson(lots.*, 'geom', 7) from lots) to stdout";
    bench.report({
      job: `Export ${lots.title} as GeoJSON`,
      ...(await timeExport(bench, lots, "geojson")),
      peers: [
        {
          name: "ogr2ogr",
          goal: 4,
          seconds: await timeOgr(bench, lots, "GeoJSON", "peer", "-lco", "COORDINATE_PRECISION=7"),
        },
        { name: "psql", seconds: await timePeer(bench, lots, "psql", ["-X", "-o", "peer", "-c", copy]) },
      ],
    });
    bench.report({
      job: `Export ${lots.title} as FlatGeobuf with its index`,
      ...(await timeExport(bench, lots, "flatgeobuf")),
      peers: [{ name: "ogr2ogr", goal: 2, seconds: await timeOgr(bench, lots, "FlatGeobuf", "peer.fgb") }],
    });
  },
};

export const exportTiles: Benchmark = {
  name: "export/tiles",
  async run(bench) {
    const lots = await prepareLots(bench, 55_000);
    const options = [`MINZOOM=${ZOOMS.minzoom}`, `MAXZOOM=${ZOOMS.maxzoom}`, "COMPRESS=NO"].flatMap((option) => [
      "-dsco",
      option,
    ]);
    bench.report({
      job: `Export ${lots.title} as tiles of zooms ${ZOOMS.minzoom} to ${ZOOMS.maxzoom}`,
      ...(await timeExport(bench, lots, "tiles")),
      peers: [{ name: "ogr2ogr", goal: 13, seconds: await timeOgr(bench, lots, "MVT", "peer", ...options) }],
    });
  },
};

export const exportMemory: Benchmark = {
  name: "export/memory",
  async run(bench) {
    const lots = await prepareLots(bench, 1_500_000);
    for (const format of FORMATS) {
      bench.report({
        job: `Export ${lots.title} as ${format}`,
        ...(await timeExport(bench, lots, format, 1)),
        maxMb: MAX_MB,
      });
    }
  },
};
