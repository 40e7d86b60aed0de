import { relationLockKey } from "../advisory-lock.ts";
import type { Connection } from "../connection.ts";
import { quoteRelation, type RelationName } from "../quote.ts";
import { readDependentViews } from "./dependent-views.ts";
import { planIndexesBack } from "./inner-names.ts";
import { ASIDE_PATTERN, DRAFT_SUFFIX, nameBeforeAside } from "./names.ts";
import { isRefusal } from "./refusals.ts";
import { type RelationKind, relationKindOf } from "./relation-kind.ts";

interface Leftover extends RelationName {
  readonly oid: number;
  readonly relkind: string;
  /** For an index, its table. */
  readonly table: string | null;
}

/** A previous version that must stay, because something has not moved on from it. */
export interface KeptVersion {
  readonly relation: RelationName;
  readonly readers: readonly RelationName[];
}

/** Runs statements as one transaction that gives up rather than hold anyone up. Tells whether it went through. */
async function tryQuickly(connection: Connection, statements: readonly string[]): Promise<boolean> {
  try {
    await connection.execute(["begin", "set local lock_timeout = 200", ...statements, "commit"].join(";\n"));
    return true;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    await connection.execute("rollback");
    return false;
  }
}

/** Never cascades: what someone reads or depends on stays. */
export function dropIfUnused(
  connection: Connection,
  relation: RelationName & { readonly kind: RelationKind },
): Promise<boolean> {
  return tryQuickly(connection, [`drop ${relation.kind} if exists ${quoteRelation(relation)}`]);
}

async function unlessBeingWritten(
  connection: Connection,
  target: RelationName,
  work: () => Promise<unknown>,
): Promise<void> {
  const key = relationLockKey(target);
  const [locked] = await connection.execute(`select pg_try_advisory_lock(${key})`);
  if (locked?.rows[0]?.[0] !== "t") return;
  await work();
  await connection.execute(`select pg_advisory_unlock(${key})`);
}

/**
 * Drops the drafts of killed runs and the previous versions that nothing reads any more, and gives indexes their names back.
 * `targetOf` tells whose draft a relation is, or nothing if it should be left alone.
 */
export async function sweepLeftovers(
  connection: Connection,
  schemas: readonly string[],
  targetOf: (draft: RelationName) => RelationName | undefined,
): Promise<KeptVersion[]> {
  const { rows } = await connection.query<Leftover>(
    `select c.oid, nspname as schema, relname as identifier, relkind,
       (select relname from pg_class where oid = (select indrelid from pg_index where indexrelid = c.oid)) as table
     from pg_class c join pg_namespace n on n.oid = relnamespace
     where relname like '%\\_\\_tsdbt\\_%' and relname ~ $2 and nspname = any ($1) and pg_has_role(relowner, 'usage')
     order by c.oid desc`,
    [schemas, `${DRAFT_SUFFIX}$|${ASIDE_PATTERN}`],
  );
  const kept: KeptVersion[] = [];
  for (const leftover of rows) {
    const { schema, identifier, oid, table } = leftover;
    const kind = relationKindOf(leftover.relkind);
    if (table !== null && table === nameBeforeAside(table) && identifier !== nameBeforeAside(identifier)) {
      const target = { schema, identifier: table };
      await unlessBeingWritten(connection, target, () =>
        tryQuickly(connection, planIndexesBack(target, [{ oid, name: identifier }])),
      );
    } else if (kind !== undefined && identifier.endsWith(DRAFT_SUFFIX)) {
      const target = targetOf(leftover);
      if (target) await unlessBeingWritten(connection, target, () => dropIfUnused(connection, { ...leftover, kind }));
    } else if (kind !== undefined && !(await dropIfUnused(connection, { ...leftover, kind }))) {
      const views = await readDependentViews(connection, oid);
      kept.push({ relation: { schema, identifier }, readers: views.filter((view) => view.parents.includes(oid)) });
    }
  }
  return kept;
}
