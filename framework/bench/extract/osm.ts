import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Bench, Benchmark } from "../bench.ts";
import { writeStreetsOpl } from "./inputs.ts";
import { formatCount, MAX_MB, prepare, PSQL_OPTIONS, timeExtract, timePeerLoad } from "./load.ts";

const CREATE = "create table things (geom geometry(Geometry, 4326), id bigint, nodes bigint[], tags jsonb)";
const INDEX = "create index on things using gist (geom)";

async function measure(bench: Bench, count: number, isRace: boolean): Promise<void> {
  // osmium writes the input too.
  if (!bench.has("osmium")) return;
  const [text, path] = [join(bench.dir, "streets.opl"), join(bench.dir, "streets.osm.pbf")];
  await writeStreetsOpl(text, count);
  await prepare(bench, "osmium", "cat", text, "-o", path);
  await rm(text);
  const database = await bench.database("osm", { postgis: true });
  const { seconds, peakMb } = await timeExtract(
    bench,
    database,
    { type: "osm", path, element: "way" },
    isRace ? undefined : 1,
  );
  const job = `Extract ${formatCount(count)} OpenStreetMap ways of 12 nodes, with node ids and a spatial index`;
  if (!isRace) return bench.report({ job, seconds, peakMb, maxMb: MAX_MB });
  const pipe = `osmium export -f pg -a id,way_nodes "$0" | psql ${PSQL_OPTIONS.join(" ")} -c '${CREATE}' -c 'copy things from stdin' -c '${INDEX}'`;
  const columns = { ours: "osm_id, node_ids, tags, st_asbinary(geom)", theirs: "id, nodes, tags, st_asbinary(geom)" };
  const theirs = await timePeerLoad(bench, database, { program: "sh", args: ["-c", pipe, path] }, columns);
  bench.report({ job, seconds, peakMb, peers: [{ name: "osmium export into COPY", seconds: theirs, goal: 1 }] });
}

export const extractOsm: Benchmark = {
  name: "extract/osm",
  run: (bench) => measure(bench, bench.scaled(500_000), true),
};

export const extractOsmMemory: Benchmark = {
  name: "extract/memory/osm",
  run: (bench) => measure(bench, bench.scaled(3_300_000), false),
};
