import { join } from "node:path";
import type { Bench, Benchmark } from "../bench.ts";
import { CSV_COLUMNS, writeParcelsCsv, writeParcelsGeoJson } from "./inputs.ts";
import { formatCount, MAX_MB, prepare, PSQL_OPTIONS, timeExtract, timePeerLoad } from "./load.ts";

const PARCEL =
  "id::bigint, pin::text, address::text, land_use::text, value::bigint, acres::float8, st_asbinary(st_multi(geom))";

/** Generates parcels as GeoJSON and, if GDAL is there to convert them, as a shapefile. */
async function parcelFiles(bench: Bench, count: number): Promise<{ format: string; path: string }[]> {
  const [geojson, shapefile] = [join(bench.dir, "parcels.geojson"), join(bench.dir, "parcels.shp")];
  await writeParcelsGeoJson(geojson, count);
  const files = [{ format: "GeoJSON", path: geojson }];
  if (!bench.has("ogr2ogr")) return files;
  await prepare(bench, "ogr2ogr", "-lco", "ENCODING=UTF-8", shapefile, geojson);
  return [...files, { format: "a shapefile", path: shapefile }];
}

export const extractPolygons: Benchmark = {
  name: "extract/polygons",
  async run(bench) {
    const count = bench.scaled(200_000);
    const database = await bench.database("polygons", { postgis: true });
    for (const { format, path } of await parcelFiles(bench, count)) {
      const { seconds, peakMb } = await timeExtract(bench, database, { type: "file", path });
      const options = [
        "--config",
        "PG_USE_COPY",
        "YES",
        "-nln",
        "things",
        "-lco",
        "GEOMETRY_NAME=geom",
        "-lco",
        "PRECISION=NO",
      ];
      const ogr2ogr = {
        program: "ogr2ogr",
        args: ["-f", "PostgreSQL", `PG:dbname=${database.env.PGDATABASE}`, path, ...options],
      };
      const theirs = await timePeerLoad(bench, database, ogr2ogr, { ours: PARCEL, theirs: PARCEL });
      const job = `Extract ${formatCount(count)} polygons from ${format}, with a spatial index`;
      bench.report({ job, seconds, peakMb, peers: [{ name: "ogr2ogr with COPY", seconds: theirs, goal: 2 }] });
    }
  },
};

export const extractCsv: Benchmark = {
  name: "extract/csv",
  async run(bench) {
    const count = bench.scaled(1_000_000);
    const path = join(bench.dir, "parcels.csv");
    await writeParcelsCsv(path, count);
    const database = await bench.database("csv");
    const { seconds, peakMb } = await timeExtract(bench, database, { type: "file", path });
    const create = `create table things (${CSV_COLUMNS.map((name) => `${name} text`).join()})`;
    const psql = {
      program: "psql",
      args: [...PSQL_OPTIONS, "-c", create, "-c", `\\copy things from '${path}' csv header`],
    };
    const theirs = await timePeerLoad(bench, database, psql, { ours: CSV_COLUMNS.join(), theirs: "*" });
    const job = `Extract ${formatCount(count)} rows of CSV`;
    bench.report({ job, seconds, peakMb, peers: [{ name: "psql's \\copy", seconds: theirs, goal: 0.5 }] });
  },
};

export const extractMemory: Benchmark = {
  name: "extract/memory",
  async run(bench) {
    const count = bench.scaled(3_300_000);
    const database = await bench.database("memory", { postgis: true });
    for (const { format, path } of await parcelFiles(bench, count)) {
      const { seconds, peakMb } = await timeExtract(bench, database, { type: "file", path }, 1);
      const [loaded] = await database.query<{ rows: number }>("select count(geom)::int as rows from raw.things");
      if (loaded?.rows !== count) throw new Error(`Loaded ${loaded?.rows} of ${count} polygons from ${format}`);
      bench.report({ job: `Extract ${formatCount(count)} polygons from ${format}`, seconds, peakMb, maxMb: MAX_MB });
    }
  },
};
