import { readColumns } from "../database/catalog.ts";
import { lockInTries } from "../database/publish/lock-tries.ts";
import { draftOf } from "../database/publish/names.ts";
import { survey } from "../database/publish/survey.ts";
import { QueryError } from "../database/query-error.ts";
import { quoteIdentifier, quoteRelation, type RelationName } from "../database/quote.ts";
import { withSavepoint } from "../database/savepoint.ts";
import { withTransaction } from "../database/transaction.ts";
import { hasType } from "./columns/column-type.ts";
import { findKey } from "./columns/layout.ts";
import { planRehash } from "./landing/history.ts";
import { lockWaitOf, type Landing } from "./landing/landing.ts";
import { publishTable } from "./landing/publish-table.ts";
import { hashedColumns, recordHash } from "./landing/record-hash.ts";
import { Stage } from "./landing/stage.ts";
import { isStoredExcluded } from "./landing/stored-columns.ts";
import { applyRules, readRules } from "./landing/table-rules.ts";
import type { TableResult } from "./run-tables.ts";
import type { SnapshotColumn } from "./snapshot.ts";
import { refuseForeign, saveRawState, updateRawState, type RawState } from "./store/raw-table.ts";

const DEPENDENT_OBJECTS = "2BP01";

/** Erases the stored values of excluded columns: in history, in hashes, in copies and in staged pages. */
export async function purgeExcluded(landing: Landing): Promise<TableResult> {
  const { connection, table, raw, entry, report } = landing;
  entry.scope = "purge";
  refuseForeign(table, raw);
  await new Stage(connection, table.relation).drop();
  const target = quoteRelation(table.relation);
  const holders = new Map<string, string[]>();
  for (const holder of [table.relation, ...(raw.state?.copies ?? [])]) {
    const names = (await readColumns(connection, holder)).map(({ name }) => name);
    const excluded = names.filter((name) => isStoredExcluded(landing, name));
    if (excluded.length > 0) holders.set(quoteRelation(holder), excluded);
  }
  const known = raw.state;
  if (known === undefined || holders.size === 0) {
    await entry.finish("unchanged");
    return { message: "no excluded column is stored", isUnchanged: true };
  }

  const erased = [...new Set([...holders.values()].flat())];
  const inTable = holders.get(target) ?? [];
  holders.delete(target);
  await withTransaction(connection, async () => {
    const next = withExclusions(landing, known);
    const purged: string[] = [];
    for (const [copy, names] of holders) {
      const columns = names.map(quoteIdentifier);
      await connection.execute(`update ${copy} set ${columns.map((name) => `${name} = null`).join(", ")}`);
      for (const name of names) if (!(await dropIfUnused(landing, copy, name))) purged.push(name);
    }
    if (inTable.length > 0) {
      const { how } = await publishTable(landing, await draftWithout(landing, inTable, next));
      await saveRawState(connection, landing.state, { ...table, id: raw.sourceId ?? table.id }, next);
      if (how === "in place") holders.set(target, inTable);
      await lockInTries(connection, [await survey(connection, target)], lockWaitOf(landing));
      for (const name of inTable) if (!(await dropIfUnused(landing, target, name))) purged.push(name);
    }
    if (purged.length > 0) report.note(`Emptied but not dropped, because a view reads them: ${purged.join(", ")}.`);
    await updateRawState(connection, landing.state, table.relation, { ...next, purged });
    await entry.eraseErrorsAbout(erased);
    await entry.finish("success");
  });
  // What was changed in place holds the values in old row versions and statistics until it is written afresh.
  for (const holder of holders.keys()) await connection.execute(`vacuum (full, analyze) ${holder}`);
  report.note("Tables built from it, exports, archived downloads and backups keep their own copies.");
  return { message: `erased ${erased.join(", ")}` };
}

/** A copy of the table that never held the values, so that readers go on while it is written. */
async function draftWithout(landing: Landing, names: readonly string[], next: RawState): Promise<RelationName> {
  const { connection, table, raw } = landing;
  const draft = draftOf(table.relation);
  const [from, into] = [quoteRelation(table.relation), quoteRelation(draft)];
  // A hash of a name or a number is as good as the value to whoever tries them all.
  const emptied = [...names, "_record_hash"];
  const selected = raw.columns.map(
    ({ name, type }) => (emptied.includes(name) ? `null::${type} as ` : "") + quoteIdentifier(name),
  );
  await connection.execute(
    `lock table ${from} in share row exclusive mode; drop table if exists ${into};
     create table ${into} as select ${selected.join(", ")} from ${from}`,
  );
  if (next.mode === "history") await connection.execute(planRehash(into, hashAfter(landing, next), "all"));
  const rules = await readRules(landing, draft);
  await applyRules(
    landing,
    draft,
    rules.filter(({ kind, columns }) => kind === "trigger" || !columns.some((name) => names.includes(name))),
  );
  return draft;
}

function withExclusions(landing: Landing, known: RawState): RawState {
  const mark = <T extends SnapshotColumn>(column: T): T =>
    isStoredExcluded(landing, column.rawName) ? { ...column, status: "excluded", codedValues: undefined } : column;
  const snapshot = { ...known.snapshot, columns: known.snapshot.columns.map(mark) };
  return { ...known, ledger: known.ledger.map(mark), snapshot, hashSignature: undefined, proof: undefined };
}

/** Over the columns that remain and are stored as the ledger has them. The next load sees to the others. */
function hashAfter({ table, raw }: Landing, { ledger }: RawState): string {
  const loaded = ledger.filter(
    (column) =>
      column.status === "loaded" &&
      raw.columns.some((stored) => stored.name === column.rawName && hasType(stored, column)),
  );
  return recordHash(hashedColumns(loaded, findKey(table, ledger)));
}

async function dropIfUnused({ connection }: Landing, holder: string, name: string): Promise<boolean> {
  try {
    await withSavepoint(connection, () => connection.execute(`alter table ${holder} drop ${quoteIdentifier(name)}`));
    return true;
  } catch (error) {
    if (error instanceof QueryError && error.sqlState === DEPENDENT_OBJECTS) return false;
    throw error;
  }
}
