import type { Bench, BenchDatabase } from "../bench.ts";
import type { Command, Timing } from "../stopwatch.ts";

export const MAX_MB = 400;
/** In one transaction, as ours is, a new table is written once and not to the log as well. */
export const PSQL_OPTIONS = ["-X", "--single-transaction"];

/** Times first loads of `raw.things` from one `extract:` block. */
export async function timeExtract(
  bench: Bench,
  database: BenchDatabase,
  extract: object,
  runs?: number,
): Promise<Timing> {
  const manifest = { name: "bench", sources: [{ name: "city", schema: "raw", tables: [{ name: "things", extract }] }] };
  const project = bench.folder("project", { "manifest.yml": JSON.stringify(manifest) });
  const before = (): Promise<unknown> => database.query("drop table if exists raw.things");
  return bench.time(bench.tsdbt(["extract"], project, database.env), { before, runs });
}

/** Times a peer that fills `public.things`, and checks that `columns` hold the same rows there as in ours. */
export async function timePeerLoad(
  bench: Bench,
  database: BenchDatabase,
  command: Command,
  columns: { readonly ours: string; readonly theirs: string },
): Promise<number | undefined> {
  const before = (): Promise<unknown> => database.query("drop table if exists public.things");
  const seconds = await bench.timePeer({ ...command, env: database.env }, { before });
  if (seconds === undefined) return undefined;
  const [ours, theirs] = [`select ${columns.ours} from raw.things`, `select ${columns.theirs} from public.things`];
  const differing = await database.query(
    `(${ours} except all ${theirs}) union all (${theirs} except all ${ours}) limit 1`,
  );
  if (differing.length > 0) throw new Error(`The two loads differ in ${JSON.stringify(differing[0])}`);
  const indexed = await database.query("select from pg_indexes where tablename = 'things' and indexdef ~ 'USING gist'");
  if (indexed.length === 1) throw new Error("Only one of the two loads has a spatial index");
  return seconds;
}

/** Runs a tool that prepares an input. */
export async function prepare(bench: Bench, program: string, ...args: string[]): Promise<void> {
  await bench.time({ program, args }, { runs: 1 });
}

export function formatCount(count: number): string {
  return count.toLocaleString("en-US");
}
