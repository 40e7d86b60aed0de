import assert from "node:assert";
import { arcgisPublisher, serveLoopback } from "../../testing/publishers/index.ts";
import type { Publisher, Reply, ServedLayer } from "../../testing/publishers/index.ts";
import type { Bench, BenchDatabase, Benchmark } from "../bench.ts";
import { attributesOf, cornersOf } from "./inputs.ts";

const PATH = "/arcgis/rest/services/Parcels/FeatureServer/0";
const LATENCY_MS = 50;
const TYPES = { id: "OID", pin: "String", address: "String", land_use: "String", value: "Integer", acres: "Double" };

function parcels(count: number): ServedLayer {
  return {
    fields: Object.entries(TYPES).map(([name, type]) => ({ name, type: `esriFieldType${type}` })),
    geometryType: "esriGeometryPolygon",
    spatialReference: { wkid: 4326 },
    count,
    objectIdAt: (lot) => lot + 1,
    featureAt(lot) {
      const clockwise = cornersOf(lot)
        .map((corner) => corner.map(Number))
        .reverse();
      return { attributes: attributesOf(lot), geometry: { rings: [[...clockwise, clockwise[0]]] } };
    },
  };
}

/** A real server's work is done on another machine, so here each answer is made once, in an untimed run. */
function remembering(publisher: Publisher): Publisher {
  const replies = new Map<string, Reply | undefined>();
  return async (request) => {
    const key = `${request.path}?${request.parameters.toString()}`;
    if (!replies.has(key)) {
      const reply = await publisher(request);
      replies.set(key, reply && { ...reply, body: Buffer.from(reply.body ?? "") });
    }
    return replies.get(key);
  };
}

/** The mean time between pages, early and late in a read. */
function paceOf(times: readonly number[]): string {
  const span = times.length >> 2;
  const gapFrom = (start: number): string => (((times[start + span] ?? NaN) - (times[start] ?? NaN)) / span).toFixed(0);
  return `a page every ${gapFrom(span)} ms in the second quarter, and every ${gapFrom(times.length - span - 1)} ms in the last`;
}

async function run(bench: Bench): Promise<void> {
  const count = bench.scaled(200_000);
  let pageTimes: number[] = [];
  const server = await serveLoopback(remembering(arcgisPublisher({ [PATH]: parcels(count) })), {
    latencyMs: LATENCY_MS,
    fault({ parameters }) {
      if (parameters.get("where")?.includes(">=")) pageTimes.push(performance.now());
      return undefined;
    },
  });
  try {
    const table = `{ name: parcels, extract: { type: arcgis, url: "${server.url}${PATH}" } }`;
    const dir = bench.folder("project", {
      "manifest.yml": `name: bench\nsources: [{ name: county, schema: raw, tables: [${table}] }]\n`,
    });
    const fresh = (): Promise<BenchDatabase> => bench.database("arcgis", { postgis: true });
    const database = await fresh();
    const checkLoaded = async (relation: string): Promise<void> => {
      const loaded = `select count(distinct pin)::int as count, exists (select from pg_indexes where indexdef like '%gist%') as indexed from ${relation}`;
      assert.deepStrictEqual(await database.query(loaded), [{ count, indexed: true }]);
    };

    const extract = bench.tsdbt(["extract"], dir, database.env);
    await bench.time(extract, { runs: 1 });
    const ours = await bench.time(extract, { before: () => fresh().then(() => (pageTimes = [])) });
    await checkLoaded("raw.parcels");

    const query = `ESRIJSON:${server.url}${PATH}/query?where=1%3D1&outFields=*&orderByFields=id&f=json`;
    const options = ["-nln", "parcels", "-nlt", "MULTIPOLYGON", "--config", "PG_USE_COPY", "YES"];
    const ogr2ogr = { program: "ogr2ogr", args: ["-f", "PostgreSQL", "PG:", query, ...options], env: database.env };
    await bench.timePeer(ogr2ogr, { before: fresh, runs: 1 });
    const seconds = await bench.timePeer(ogr2ogr, { before: fresh });
    if (seconds !== undefined) await checkLoaded("parcels");

    bench.report({
      job: `extract ${count} polygons from ArcGIS, ${LATENCY_MS} ms a request, with a spatial index`,
      seconds: ours.seconds,
      peakMb: ours.peakMb,
      maxMb: 400,
      peers: [{ name: "ogr2ogr", seconds, goal: 2 }],
      note: paceOf(pageTimes),
    });
  } finally {
    await server.close();
  }
}

export const arcgis: Benchmark = { name: "extract/arcgis", run };
