import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { clusterUrl, createCluster, startCluster, stopCluster } from "../database/local/cluster.ts";
import { findPrograms } from "../database/local/programs.ts";
import { Bench, type Benchmark } from "./bench.ts";
import * as benchmarks from "./benchmarks.ts";
import { formatFigure } from "./figures.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    scale: { type: "string", default: "1" },
    runs: { type: "string", default: "3" },
    alone: { type: "boolean", default: false },
    // Modules whose exports are further benchmarks.
    with: { type: "string", multiple: true, default: [] },
    keep: { type: "boolean", default: false },
  },
});
const print = (line: string): void => void process.stdout.write(`${line}\n`);

const modules = await Promise.all(
  values.with.map((path) => import(resolve(path)) as Promise<Record<string, Benchmark>>),
);
const all = [benchmarks, ...modules].flatMap((module) => Object.values<Benchmark>(module));
const matches = ({ name }: Benchmark, word: string): boolean => name === word || name.startsWith(`${word}/`);
const unknown = positionals.find((word) => !all.some((benchmark) => matches(benchmark, word)));
if (unknown !== undefined)
  throw new Error(`No benchmark '${unknown}'. There are: ${all.map(({ name }) => name).join(", ")}`);
const chosen = all.filter(
  (benchmark) => positionals.length === 0 || positionals.some((word) => matches(benchmark, word)),
);

const programs = findPrograms(process.env).find(({ hasPostgis }) => hasPostgis);
if (programs === undefined) throw new Error("Benchmarks need native Postgres and PostGIS.");
const scratch = mkdtempSync(join(tmpdir(), "tsdbt-bench-"));
const serverDir = join(scratch, "server");
mkdirSync(serverDir);
await createCluster(serverDir, programs);
await startCluster(serverDir, programs);
print(
  `${cpus().length} x ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}, scale ${values.scale}\n`,
);
try {
  for (const benchmark of chosen) {
    const dir = join(scratch, benchmark.name.replaceAll("/", "-"));
    mkdirSync(dir);
    const bench = new Bench({
      dir,
      serverUrl: clusterUrl(serverDir, ""),
      scale: Number(values.scale),
      runs: Number(values.runs),
      withPeers: !values.alone,
      env: process.env,
      report: (figure) => print(formatFigure(figure)),
    });
    await benchmark.run(bench);
    if (!values.keep) rmSync(dir, { recursive: true });
  }
} finally {
  await stopCluster(serverDir);
  if (values.keep) print(`\nInputs and outputs are in ${scratch}`);
  else rmSync(scratch, { recursive: true, force: true });
}
