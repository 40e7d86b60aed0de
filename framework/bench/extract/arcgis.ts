import { arcgisPublisher, serveLoopback } from "../../testing/publishers/index.ts";
import type { Publisher, Reply, ServedLayer } from "../../testing/publishers/index.ts";
import type { Bench, Benchmark } from "../bench.ts";
import { attributesOf, cornersOf } from "./inputs.ts";
import { formatCount, MAX_MB, timeExtract, timePeerLoad } from "./load.ts";

const PATH = "/arcgis/rest/services/Parcels/FeatureServer/0";
const LATENCY_MS = 50;
const PARCEL = "pin::text, address::text, land_use::text, value::bigint, acres::float8, st_asbinary(geom)";
const TYPES = { id: "OID", pin: "String", address: "String", land_use: "String", value: "Integer", acres: "Double" };

function parcels(count: number): ServedLayer {
  return {
    fields: Object.entries(TYPES).map(([name, type]) => ({ name, type: `esriFieldType${type}` })),
    geometryType: "esriGeometryPolygon",
    spatialReference: { wkid: 4326 },
    // With a date, as most layers have, each page is also committed for a later run to resume from.
    lastEditDate: Date.UTC(2025, 0),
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
      if (parameters.has("returnIdsOnly")) pageTimes = [];
      if (parameters.get("where")?.includes(">=")) pageTimes.push(performance.now());
      return undefined;
    },
  });
  try {
    const url = server.url + PATH;
    const database = await bench.database("arcgis", { postgis: true });
    await timeExtract(bench, database, { type: "arcgis", url }, 1);
    const { seconds, peakMb } = await timeExtract(bench, database, { type: "arcgis", url });

    const query = `ESRIJSON:${url}/query?where=1%3D1&outFields=*&orderByFields=id&f=json`;
    const options = "--config PG_USE_COPY YES -nln things -nlt MULTIPOLYGON -lco GEOMETRY_NAME=geom".split(" ");
    const args = ["-f", "PostgreSQL", `PG:dbname=${database.env.PGDATABASE}`, query, ...options];
    await bench.timePeer({ program: "ogr2ogr", args, env: database.env }, { runs: 1 });
    const theirs = await timePeerLoad(bench, database, { program: "ogr2ogr", args }, { ours: PARCEL, theirs: PARCEL });

    bench.report({
      job: `Extract ${formatCount(count)} polygons from ArcGIS at ${LATENCY_MS} ms a request, with a spatial index`,
      seconds,
      peakMb,
      maxMb: MAX_MB,
      peers: [{ name: "ogr2ogr with COPY", seconds: theirs, goal: 2 }],
      note: paceOf(pageTimes),
    });
  } finally {
    await server.close();
  }
}

export const extractArcgis: Benchmark = { name: "extract/arcgis", run };
