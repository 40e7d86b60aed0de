import { createHash } from "node:crypto";
import type { Connection } from "./connection.ts";
import { quoteRelation, type RelationName } from "./quote.ts";

/** The advisory lock that stands for a name, as SQL. Every release must derive the same number. */
export function lockKey(name: string): string {
  return `'${createHash("sha256").update(`tsdbt:${name}`).digest().readBigInt64BE()}'::bigint`;
}

export function relationLockKey(relation: RelationName): string {
  return lockKey(quoteRelation(relation));
}

/**
 * Keeps other runs from writing a relation during `work`, across its transactions. A transaction that `work`
 * leaves open is rolled back. `onWait` gets a note for the user if another run has the relation.
 */
export async function withRelationLock<T>(
  connection: Connection,
  relation: RelationName,
  work: () => Promise<T>,
  onWait: (note: string) => void,
): Promise<T> {
  const key = relationLockKey(relation);
  const [attempt] = await connection.execute(`select pg_try_advisory_lock(${key})`);
  if (attempt?.rows[0]?.[0] !== "t") {
    onWait(`waiting for another run that is writing ${relation.schema}.${relation.identifier}`);
    await connection.execute(`select pg_advisory_lock(${key})`);
  }
  try {
    return await work();
  } finally {
    const rollback = connection.transactionStatus === "idle" ? "" : "rollback; ";
    // This fails only if the session is gone, and its locks with it.
    await connection.execute(`${rollback}select pg_advisory_unlock(${key})`).catch(() => {});
  }
}
