import type { CatalogColumn } from "../database/catalog.ts";
import type { Connection } from "../database/connection.ts";
import { openDatabase } from "../database/open-database.ts";
import { beginSnapshot } from "../database/snapshot.ts";
import { TsdbtError } from "../errors/error.ts";
import type { Invocation } from "../invocation.ts";
import { loadProject } from "../manifest/load-project.ts";
import {
  type ColumnPair,
  commonForm,
  findColumn,
  matchByName,
  type Matching,
  namedPair,
  noSuchColumn,
} from "./diff-columns.ts";
import { type DiffInput, findInput } from "./diff-inputs.ts";
import { type DiffReport, reportOf } from "./diff-report.ts";
import { type DiffAnswer, diffSql } from "./diff-sql.ts";

export interface DiffOptions {
  /** Each is `name` or `a_name=b_name`, as in `match`. */
  readonly key?: readonly string[];
  readonly match?: readonly string[];
  readonly ignore?: readonly string[];
  readonly normalize?: boolean;
  /** In metres. */
  readonly tolerance?: number;
  readonly limit: number;
}

/** The reconciliation has three columns for each, and Postgres allows 1,664. */
const MAX_COLUMNS = 500;

const SETTINGS = [
  "set transaction read only",
  // Compiling hundreds of comparisons takes longer than running them.
  "set local jit = off",
  "set local extra_float_digits = 3",
  // At Postgres's default of 4 MB, every join and grouping would go to disk.
  `select set_config('work_mem', greatest(setting::int, 65536)::text, true) from pg_settings where name = 'work_mem'`,
];

function namesIn(values: readonly string[] = []): string[] {
  return values.flatMap((value) => value.split(",")).filter((name) => name.trim() !== "");
}

function chooseColumns(a: DiffInput, b: DiffInput, keys: readonly ColumnPair[], options: DiffOptions): Matching {
  const named = namesIn(options.match).map((text) => namedPair("--match", text, a, b));
  const ignored = namesIn(options.ignore).flatMap((name) => {
    const found = [a, b].flatMap(({ columns }) => findColumn(columns, name.trim()) ?? []);
    if (found.length === 0) throw noSuchColumn("--ignore", name, [a, b]);
    return found;
  });
  const taken = new Set([...ignored, ...[...keys, ...named].flatMap((pair) => [pair.a, pair.b])]);
  const rest = ({ columns }: DiffInput): CatalogColumn[] => columns.filter((column) => !taken.has(column));
  const matching = matchByName(rest(a), rest(b));
  const pairs = [...named, ...matching.pairs];
  if (pairs.length <= MAX_COLUMNS) return { ...matching, pairs };
  throw new TsdbtError("usage", `At most ${MAX_COLUMNS} columns can be compared, and these share ${pairs.length}.`, {
    hint: "Leave some out with --ignore.",
  });
}

async function compare(connection: Connection, a: DiffInput, b: DiffInput, options: DiffOptions): Promise<DiffReport> {
  const keys = namesIn(options.key).map((text) => namedPair("--key", text, a, b));
  const matching = chooseColumns(a, b, keys, options);
  const sql = diffSql({
    ours: a.from,
    theirs: b.from,
    keys: keys.map((pair) => commonForm(pair, "key")),
    columns: matching.pairs.map((pair) => commonForm(pair, "value")),
    normalize: options.normalize ?? false,
    tolerance: options.tolerance,
    limit: options.limit,
  });
  // A foreign table cannot be locked.
  const locked = [a.relation, b.relation].filter(({ isForeign }) => !isForeign);
  await beginSnapshot(connection, locked, SETTINGS);
  const { rows } = await connection.query<DiffAnswer>(sql);
  return reportOf({ a, b, keys, matching }, rows[0] as DiffAnswer);
}

/** Compares two relations of the target's database, in a transaction that cannot write. */
export async function diffRelations(
  invocation: Invocation,
  [aName, bName]: readonly [string, string],
  options: DiffOptions,
): Promise<DiffReport> {
  if (namesIn(options.key).length === 0) {
    throw new TsdbtError("usage", "Say which columns identify a row.", {
      hint: "Pass --key id, or --key a_name=b_name if the two call it differently.",
    });
  }
  const project = await loadProject(invocation);
  const database = openDatabase(project.target, invocation);
  try {
    return await database.withConnection(async (connection) => {
      const a = await findInput(connection, project, aName);
      return compare(connection, a, await findInput(connection, project, bName), options);
    });
  } finally {
    await database.close();
  }
}
