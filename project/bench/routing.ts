import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { osmPbfOf } from "tsdbt/publishers";
import type { Bench, Benchmark } from "../../framework/bench/bench.ts";
import { HELSINKI, networkCommands, randomPairs, serveOsmAlone } from "../chicago/osm-network.ts";
import { copyRootProject, ROOT } from "../root-project.ts";
import { chicagoEnv } from "../samples/chicago/index.ts";
import { type Edges, Network } from "../web/bikes/network.ts";

const HELSINKI_FILE = join(ROOT, "../shared/data/osm/helsinki.osm.pbf");

function secondsOf(work: () => unknown): number {
  const start = performance.now();
  work();
  return (performance.now() - start) / 1000;
}

async function measure(bench: Bench, place: string, pbf: Uint8Array, vars?: object): Promise<void> {
  const dir = bench.folder("project");
  copyRootProject(dir);
  const database = await bench.database("routing", { postgis: true });
  const server = await serveOsmAlone(dir, pbf);
  const env = { ...database.env, ...chicagoEnv(server.url), no_proxy: "127.0.0.1" };
  try {
    for (const command of networkCommands(vars)) await bench.time(bench.tsdbt(command, dir, env), { runs: 1 });
  } finally {
    await server.close();
  }
  const text = readFileSync(join(dir, "exports/bikes/network.json"), "utf8");
  const start = performance.now();
  const [edges] = JSON.parse(text) as [Edges];
  const network = new Network(edges);
  const loadMs = Math.round(performance.now() - start);
  const times = randomPairs(network.junctionCount).map(([from, to]) =>
    secondsOf(() => [network.route(from, to, "shortest"), network.route(from, to, "safer")]),
  );
  bench.report({
    job: `Find both routes for the slowest of 100 pairs in ${place}, ${edges.source.length.toLocaleString("en-US")} edges`,
    seconds: Math.max(...times),
    maxSeconds: 0.2,
    note: `the page's own code, in Node; the network is ${(text.length / 1e6).toFixed(1)} MB and loads once, in ${loadMs} ms`,
  });
}

function streetGrid(side: number): Uint8Array {
  const steps = Array.from({ length: side }, (_, step) => step);
  const nodes = steps.flatMap((row) =>
    steps.map((column) => ({ id: row * side + column, lon: -87.9 + column / 1000, lat: 41.65 + row / 1000 })),
  );
  const ways = steps
    .flatMap((line) => [steps.map((step) => line * side + step), steps.map((step) => step * side + line)])
    .map((refs, id) => ({ id, refs, tags: { highway: id % 7 === 0 ? "secondary" : "residential" } }));
  return osmPbfOf({ nodes, ways });
}

export const routingInHelsinki: Benchmark = {
  name: "project/routing/helsinki",
  async run(bench) {
    if (existsSync(HELSINKI_FILE)) await measure(bench, "central Helsinki", readFileSync(HELSINKI_FILE), HELSINKI);
  },
};

export const routingInGrid: Benchmark = {
  name: "project/routing/grid",
  run: (bench) => measure(bench, "a generated grid", streetGrid(Math.ceil(Math.sqrt(bench.scaled(100_000))))),
};
