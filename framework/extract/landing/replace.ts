import { quoteIdentifier, quoteRelation, type RelationName } from "../../database/quote.ts";
import { hasType } from "../columns/column-type.ts";
import type { SnapshotColumn } from "../snapshot.ts";
import { countRows, nameOf } from "../store/raw-table.ts";
import { guardShrinking, type Change, type Landing } from "./landing.ts";
import { publishTable } from "./publish-table.ts";
import type { Stage } from "./stage.ts";
import { dataColumns, isStoredExcluded } from "./stored-columns.ts";
import { applyRules, readRules, type TableRule } from "./table-rules.ts";

/** Publishes the stage itself as the raw table. `copy` names a copy of the old rows, if one had to be kept. */
export async function replaceTable(
  landing: Landing,
  stage: Stage,
  loaded: readonly SnapshotColumn[],
  loadedAt: string,
): Promise<Change & { readonly copy?: RelationName }> {
  const { connection, table, raw } = landing;
  const holdsLoad = raw.relkind !== undefined && raw.state?.partial === false;
  const removed = holdsLoad ? await countRows(connection, quoteRelation(table.relation)) : 0;
  guardShrinking(landing, removed - stage.rows, removed);
  const rules = raw.relkind === undefined ? [] : await readRules(landing, stage.relation);
  const copy = holdsLoad ? await copyIfLosing(landing, loaded, rules) : undefined;

  // A column that is no longer loaded stays, empty, for the views that read it.
  const leftovers = dataColumns(landing).filter(({ name }) => !loaded.some(({ rawName }) => rawName === name));
  const stamps = table.mode === "history" ? ["_loaded_at", "_valid_from"] : ["_loaded_at"];
  // A constant default is stored once in the catalog, not in each row.
  const additions = [
    ...leftovers.map(({ name, type }) => `add ${quoteIdentifier(name)} ${type}`),
    ...stamps.map((name) => `add ${name} timestamptz default ${loadedAt}`),
    ...(table.mode === "history" ? ["add _valid_to timestamptz"] : []),
  ];
  await stage.seal();
  await connection.execute(
    `alter table ${stage.name} ${additions.join(", ")};
     alter table ${stage.name} ${stamps.map((name) => `alter ${name} drop default`).join(", ")}`,
  );
  await applyRules(landing, stage.relation, rules);
  await publishTable(landing, stage.relation);
  return { added: stage.rows, removed, total: stage.rows, copy };
}

/** The publisher cannot give a removed or retyped column's values again, so the rows that hold them are set aside. */
async function copyIfLosing(
  landing: Landing,
  loaded: readonly SnapshotColumn[],
  rules: readonly TableRule[],
): Promise<RelationName | undefined> {
  const { connection, state, table, raw, entry, report } = landing;
  const atRisk = dataColumns(landing).filter((stored) => {
    if (rules.some(({ kind, name }) => kind === "generated" && name === stored.name)) return false;
    const column = loaded.find(({ rawName }) => rawName === stored.name);
    return column ? !column.inferred && !hasType(stored, column) : !isStoredExcluded(landing, stored.name);
  });
  if (atRisk.length === 0) return undefined;
  const target = quoteRelation(table.relation);
  const hasValue = atRisk.map(({ name }) => `${quoteIdentifier(name)} is not null`).join(" or ");
  if ((await countRows(connection, `${target} where ${hasValue}`)) === 0) return undefined;
  const copy = state.relation({ name: `before_load_${entry.id}` });
  const kept = raw.columns.filter(({ name }) => !isStoredExcluded(landing, name));
  await connection.execute(
    `create table ${quoteRelation(copy)} as select ${kept.map(({ name }) => quoteIdentifier(name)).join(", ")} from ${target}`,
  );
  const names = atRisk.map(({ name }) => name).join(", ");
  report.note(`The previous rows, with their values of ${names}, are kept in ${nameOf(copy)}.`);
  return copy;
}
