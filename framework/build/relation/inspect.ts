import type { Connection } from "../../database/connection.ts";
import { type RelationKind, relationKindOf } from "../../database/publish/relation-kind.ts";
import { quoteRelation, type RelationName } from "../../database/quote.ts";

/** What stands at a node's name, after dropping any draft that a killed run left. The caller holds the relation's lock. */
export async function inspectTarget(
  connection: Connection,
  target: RelationName,
  draft: RelationName,
): Promise<RelationKind | undefined> {
  const { rows } = await connection.query<{ target: string | null; draft: string | null }>(
    `select (select relkind from pg_class where oid = to_regclass($1)) as target,
       (select relkind from pg_class where oid = to_regclass($2)) as draft`,
    [quoteRelation(target), quoteRelation(draft)],
  );
  const leftover = relationKindOf(rows[0]?.draft ?? "");
  if (leftover !== undefined) await connection.execute(`drop ${leftover} ${quoteRelation(draft)}`);
  return relationKindOf(rows[0]?.target ?? "");
}
