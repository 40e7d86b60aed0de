import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Benchmark } from "../../framework/bench/bench.ts";
import { copyRootProject } from "../root-project.ts";
import { COUNTIES, placeOf } from "../samples/parcels/counties.ts";
import { parcelPublisher } from "../samples/parcels/publisher.ts";
import { rowCount } from "../samples/parcels/rows.ts";
import { serveSamples } from "../samples/serve.ts";
import { withShares } from "./time-shares.ts";

interface RunResult {
  readonly unique_id: string;
  readonly execution_time: number;
  readonly adapter_response: { readonly code?: string };
}

const EXTRACT = ["extract", "--select", "source:wa_counties", "source:wa_state"];
const BUILD = ["build", "--select", "+models/marts/parcels"];
const OWN_SHARE_GOAL = 0.05;
const REBUILD_GOAL = 2;

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
const verdict = (met: boolean): string => (met ? "met" : "MISSED");

function builtModels(dir: string): RunResult[] {
  const { results } = JSON.parse(readFileSync(join(dir, "target/run_results.json"), "utf8")) as {
    results: RunResult[];
  };
  return results.filter(
    (result) => result.unique_id.startsWith("model.") && result.adapter_response.code !== "UNCHANGED",
  );
}

function slowest(dir: string): string {
  const models = builtModels(dir).sort((a, b) => b.execution_time - a.execution_time);
  const times = models
    .slice(0, 4)
    .map((model) => `${model.unique_id.split(".").at(-1)} ${model.execution_time.toFixed(1)} s`);
  return `${models.length} models built${times.length > 0 ? `; slowest: ${times.join(", ")}` : ""}`;
}

export const parcels: Benchmark = {
  name: "project/parcels",
  async run(bench) {
    const scale = bench.scaled(1e6) / 1e6;
    const dir = bench.folder("project");
    copyRootProject(dir);
    const database = await bench.database("parcels", { postgis: true });
    const publisher = parcelPublisher(scale);
    const samples = await serveSamples(publisher);
    const run = (args: string[]): ReturnType<typeof bench.time> =>
      bench.time(bench.tsdbt(args, dir, { ...database.env, ...samples.env }), { runs: 1 });
    // What Postgres still owes for a load is the extract's cost, not the build's.
    async function extract(): Promise<void> {
      await run(EXTRACT);
      await database.query("vacuum");
      await database.query("checkpoint");
    }

    try {
      await extract();
      const [full, shares] = await withShares(database.url, () => run(BUILD));
      const places = Object.values(COUNTIES).map((county) => placeOf(county, scale));
      deepStrictEqual(
        await database.query(
          "select source_rows, encroachments, repaired_rows from agg_county_summary order by county_fips",
        ),
        places.map((place) => ({
          source_rows: rowCount(place, "county"),
          encroachments: place.neighbourhoods,
          repaired_rows: place.neighbourhoods,
        })),
      );
      const countyRows = places.reduce((sum, place) => sum + rowCount(place, "county"), 0);
      const [state] = await database.query<{ rows: string }>("select count(*)::text as rows from raw.wa_state_parcels");
      bench.report({
        job: `parcels: build and test ${countyRows} county rows and ${state?.rows} state rows`,
        ...full,
        maxSeconds: 240,
        note: `tsdbt's own share: ${percent(shares.tsdbt)} (goal ${percent(OWN_SHARE_GOAL)}: ${verdict(shares.tsdbt < OWN_SHARE_GOAL)}); analyze: ${percent(shares.analyze)}\n  ${slowest(dir)}`,
      });

      // King is the largest county, and so the hardest case.
      for (const county of ["king", "pierce"]) {
        publisher.republish(county);
        await extract();
        bench.report({
          job: `parcels: build after ${county} republishes`,
          ...(await run(BUILD)),
          peers: [{ name: "the full build", seconds: full.seconds, goal: REBUILD_GOAL }],
          note: slowest(dir),
        });
      }

      await extract();
      bench.report({
        job: "parcels: build after an extract with nothing new",
        ...(await run(BUILD)),
        note: slowest(dir),
      });
    } finally {
      await samples.close();
    }
  },
};
