import { openDatabase } from "../database/open-database.ts";
import type { Outcome } from "../events.ts";
import type { Invocation } from "../invocation.ts";
import { acceptChanges } from "./accept.ts";
import { takeOver, type AdoptOptions } from "./adopt.ts";
import type { Landing } from "./landing/landing.ts";
import { loadTable, type LoadOptions } from "./load-table.ts";
import { purgeExcluded } from "./purge.ts";
import { writeTables, type TableResult, type TablesRun } from "./run-tables.ts";
import { selectSources, type SourceSelection } from "./select-sources.ts";
import { readExtractTables } from "./settings.ts";

export { checkFreshness } from "./freshness.ts";

/** Reads the project and lends its database to `work`, with the selected tables that have an `extract:` block. */
export async function withTables<T>(
  invocation: Invocation,
  selection: SourceSelection,
  work: (run: TablesRun) => Promise<T>,
): Promise<T> {
  const { project, sources } = await selectSources(invocation, selection);
  const tables = await readExtractTables(invocation, sources);
  const database = openDatabase(project.target, invocation);
  try {
    return await work({ invocation, project, database, tables });
  } finally {
    await database.close();
  }
}

/** Loads each table. Outcomes are by the source's unique id. */
export function extractTables(run: TablesRun, options: LoadOptions = {}): Promise<Map<string, Outcome>> {
  return writeTables(run, "extract", (landing) => loadTable(landing, options));
}

async function writeOne(
  invocation: Invocation,
  name: string,
  label: string,
  work: (landing: Landing) => Promise<TableResult>,
): Promise<void> {
  await withTables(invocation, { name }, (run) => writeTables(run, label, work));
}

export function acceptTable(invocation: Invocation, name: string): Promise<void> {
  return writeOne(invocation, name, "accept", acceptChanges);
}

export function purgeTable(invocation: Invocation, name: string): Promise<void> {
  return writeOne(invocation, name, "purge", purgeExcluded);
}

export function adoptTable(invocation: Invocation, name: string, options: AdoptOptions): Promise<void> {
  return writeOne(invocation, name, "adopt", (landing) => takeOver(landing, options));
}
