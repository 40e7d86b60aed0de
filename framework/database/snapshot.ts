import type { Connection } from "./connection.ts";
import { quoteLiteral, quoteRelation, type RelationName } from "./quote.ts";

/** A relation that holds rows of its own. */
export interface StoredRelation extends RelationName {
  readonly materialized: boolean;
}

/**
 * Begins a repeatable-read transaction that sees these relations whole, and runs `first` in it.
 * A table swapped in after the snapshot would look empty, so they are locked before it is taken.
 */
export async function beginSnapshot(
  connection: Connection,
  relations: readonly StoredRelation[],
  first: readonly string[] = [],
): ReturnType<Connection["execute"]> {
  const tables = relations.filter((relation) => !relation.materialized).map(quoteRelation);
  const views = relations.filter((relation) => relation.materialized).map(quoteRelation);
  const opening = [
    "begin isolation level repeatable read",
    ...(tables.length > 0 ? [`lock table ${tables.join(", ")} in access share mode`] : []),
    // A materialized view can only be locked by a query, which takes the snapshot, so it is checked afterwards.
    ...views.map(
      (view) => `select exists (select from pg_class where oid = ${quoteLiteral(view)}::regclass)
        where not exists (select from ${view} limit 0)`,
    ),
  ];
  for (;;) {
    const results = await connection.execute([...opening, ...first].join(";\n"));
    const checks = results.slice(opening.length - views.length, opening.length);
    if (checks.every((check) => check.rows[0]?.[0] === "t")) return results.slice(opening.length);
    await connection.execute("rollback");
  }
}
