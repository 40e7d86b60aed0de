import type { Connection } from "../connection.ts";
import { quoteIdentifier, quoteRelation, type RelationName } from "../quote.ts";
import { planComments } from "./carry-over.ts";
import { copyIndexName, optionsClause, type Succession } from "./copy-view.ts";
import { planIndexesAside } from "./inner-names.ts";
import { asideName } from "./names.ts";
import type { PreparedSwap } from "./prepare-swap.ts";
import { runOrRefuse } from "./refusals.ts";
import { planRowSecurity } from "./row-security.ts";
import type { Surveyed } from "./survey.ts";

export function planRename(relation: RelationName, identifier: string): string {
  return `alter table ${quoteRelation(relation)} rename to ${quoteIdentifier(identifier)}`;
}

function asideOf(old: Surveyed): RelationName {
  return { schema: old.schema, identifier: asideName(old.identifier, old.oid) };
}

function planNames({ old, next }: Succession): string[] {
  return [
    planRename(old, asideOf(old).identifier),
    ...planIndexesAside(old.schema, old.indexes),
    planRename(next, old.identifier),
    ...planComments(old, next, old),
  ];
}

function planCopyFinish({ old }: Succession): string[] {
  const indexNames = old.indexes.map(({ name }) => {
    const copy = quoteRelation({ schema: old.schema, identifier: copyIndexName(name) });
    return `alter index ${copy} rename to ${quoteIdentifier(name)}`;
  });
  return [...indexNames, ...old.trimmings];
}

/** Exchanges the names. The caller holds the locks. */
export async function swap(connection: Connection, prepared: PreparedSwap): Promise<void> {
  const { successions, repointed, movedKeys, leavesReaders } = prepared;
  const [root, ...copies] = successions as [Succession, ...Succession[]];
  const keys = movedKeys.flatMap(({ table, name, passingName }) => [
    `alter table ${quoteRelation(table)} drop constraint ${quoteIdentifier(name)}`,
    `alter table ${quoteRelation(table)} rename constraint ${quoteIdentifier(passingName)} to ${quoteIdentifier(name)}`,
  ]);
  await connection.execute([...successions.flatMap(planNames), ...copies.flatMap(planCopyFinish), ...keys].join(";\n"));

  const repointing = repointed.map((view) => ({
    what: `view ${quoteRelation(view)}`,
    statement: `create or replace view ${quoteRelation(view)}${optionsClause(view)} as ${view.query}`,
  }));
  await runOrRefuse(connection, root.old, [...repointing, ...planRowSecurity(root)]);
  // Dropping a foreign key would wait for the readers of the table that it points at, so the run's last sweep does that.
  if (leavesReaders || root.old.hasForeignKeys) return;
  await connection.execute(
    successions
      .map(({ old }) => `drop ${old.kind} ${quoteRelation(asideOf(old))}`)
      .reverse()
      .join(";\n"),
  );
}
