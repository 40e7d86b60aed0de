// For the test and the benchmark of routing: Chicago's network models on an extract of another city.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { serveLoopback, type Loopback } from "tsdbt/publishers";
import { Random } from "../samples/random.ts";

/** Generated crashes on every fortieth edge, so that costs differ from lengths in more than one way. */
const CRASHES = `select edge_id::text as crash_record_id, timestamp '2025-01-01' as crashed_at,
  1 + edge_id % 7 as severity_weight, st_lineinterpolatepoint(geom, 0.4) as geom
from {{ ref('int_bike_network_edges') }} where edge_id % 40 = 0`;

const NO_BIKEWAYS = "select null::text as quality, null::geometry as geom_m where false";

export const HELSINKI = { chicago_srid: 3067, chicago_city_bounds: [24, 60, 26, 61] };

/** The commands that lead from the extract to `exports/bikes/network.json`. */
export function networkCommands(vars: object = {}): string[][] {
  const selection = ["--select", "+export:bike_network", "--vars", JSON.stringify(vars)];
  return ["extract", "build", "export"].map((command) => [command, ...selection]);
}

/** Leaves OpenStreetMap as the network's only source in a copy of the root project, and serves the extract. */
export function serveOsmAlone(projectDir: string, pbf: Uint8Array, bikeways = NO_BIKEWAYS): Promise<Loopback> {
  writeFileSync(join(projectDir, "models/marts/chicago/bike_crashes.sql"), CRASHES);
  writeFileSync(join(projectDir, "models/intermediate/chicago/int_city_bikeways.sql"), bikeways);
  return serveLoopback(() => ({ body: pbf }));
}

/** Seeded pairs of different junctions. */
export function randomPairs(junctionCount: number, count = 100): [from: number, to: number][] {
  const random = new Random(100);
  return Array.from({ length: count }, () => {
    const from = random.integer(0, junctionCount - 1);
    return [from, (from + random.integer(1, junctionCount - 1)) % junctionCount];
  });
}
