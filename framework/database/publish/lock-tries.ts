import { setTimeout as sleep } from "node:timers/promises";
import { TsdbtError } from "../../errors/error.ts";
import type { Connection } from "../connection.ts";
import { QueryError } from "../query-error.ts";
import { quoteRelation, type RelationName } from "../quote.ts";
import { DEFAULT_LOCK_WAIT_MS, type LockWaitOptions } from "./options.ts";
import type { RelationKind } from "./relation-kind.ts";

export interface Lockable extends RelationName {
  readonly kind: RelationKind;
  /** Quoted. */
  readonly owner: string;
}

/** The most that one try keeps new readers queued, shared among its locks. */
const TRY_MS = 400;
/** Autovacuum only gives way to someone who has waited for `deadlock_timeout`, by default a second. */
const AUTOVACUUM_MS = 1500;
const LOCK_NOT_AVAILABLE = "55P03";
const DEADLOCK = "40P01";

export function isLockConflict(error: unknown): boolean {
  return error instanceof QueryError && (error.sqlState === LOCK_NOT_AVAILABLE || error.sqlState === DEADLOCK);
}

async function describeBlockers(connection: Connection, relations: readonly RelationName[]): Promise<string[]> {
  await connection.execute("select pg_stat_clear_snapshot()");
  const { rows } = await connection.query<{ blocker: string }>(
    `select distinct format('%s (%s) on %s', coalesce('process ' || l.pid, 'a prepared transaction'),
       concat_ws(', ', 'user ' || usename, nullif(application_name, ''), state, 'since ' || to_char(xact_start, 'HH24:MI:SS TZ')),
       l.relation::regclass) as blocker
     from pg_locks l left join pg_stat_activity a on a.pid = l.pid
     where l.granted and l.pid is distinct from pg_backend_pid()
       and l.database = (select oid from pg_database where datname = current_database())
       and l.relation in (select to_regclass(name) from unnest($1::text[]) as name)
     order by 1`,
    [relations.map(quoteRelation)],
  );
  return rows.map((row) => row.blocker);
}

function planTry(relations: readonly Lockable[]): string {
  const tables = relations.filter((relation) => relation.kind === "table").map(quoteRelation);
  return [
    "savepoint tsdbt_lock",
    // Waiting for this weaker lock holds up neither readers nor writers.
    ...(tables.length === 0
      ? []
      : [
          `set local lock_timeout = ${AUTOVACUUM_MS}`,
          `lock table ${tables.join(", ")} in share update exclusive mode`,
        ]),
    `set local lock_timeout = ${Math.max(10, Math.floor(TRY_MS / relations.length))}`,
    // `lock table` refuses materialized views and locks all that a view reads. This locks only the one and changes nothing.
    ...relations.map((relation) => `alter table ${quoteRelation(relation)} owner to ${relation.owner}`),
    "set local lock_timeout to default",
    "release savepoint tsdbt_lock",
  ].join(";\n");
}

/**
 * Locks relations exclusively until the transaction ends, all or none, in tries so short that other readers barely stall.
 * List views before what they read, the order in which readers lock them.
 */
export async function lockInTries(
  connection: Connection,
  relations: readonly Lockable[],
  { lockWaitMs = DEFAULT_LOCK_WAIT_MS, signal, onWait }: LockWaitOptions,
): Promise<void> {
  const deadline = performance.now() + lockWaitMs;
  const attempt = planTry(relations);
  let blockers: string[] = [];
  for (;;) {
    try {
      await connection.execute(attempt);
      return;
    } catch (error) {
      if (!isLockConflict(error)) throw error;
    }
    await connection.execute("rollback to savepoint tsdbt_lock; release savepoint tsdbt_lock");
    const found = await describeBlockers(connection, relations);
    if (found.length > 0 && found.join() !== blockers.join()) {
      blockers = found;
      onWait?.(`waiting for ${blockers.join("; ")}`);
    }
    if (performance.now() >= deadline) {
      const name = quoteRelation(relations.at(-1) as Lockable);
      throw new TsdbtError(
        "database",
        `${name} was still in use after ${lockWaitMs / 1000} s, so it was not replaced.`,
        {
          details: blockers.map((blocker) => `Blocked by ${blocker}`),
          hint: "Run again when they have finished, end them with pg_terminate_backend(), or raise lock_wait_seconds.",
        },
      );
    }
    // Uneven pauses keep two swaps that want each other's locks from colliding again.
    await sleep(200 + Math.random() * 400, undefined, { signal });
  }
}
