import { setTimeout as sleep } from "node:timers/promises";
import { relationLockKey } from "../advisory-lock.ts";
import type { Connection } from "../connection.ts";
import type { Succession } from "./copy-view.ts";
import { type DependentView, readDependentViews } from "./dependent-views.ts";
import type { PublishOptions } from "./options.ts";
import { viewsToRefill } from "./prepare-swap.ts";
import { keepsColumns } from "./survey.ts";

/**
 * The views on a relation, with those that its swap may touch locked against other writers until the commit.
 * Two swaps that share a view must take turns, or each would remake it on the other's old version.
 * Taking all locks or none means that they cannot deadlock.
 */
export async function claimDependentViews(
  connection: Connection,
  { old, next }: Succession,
  options: PublishOptions,
): Promise<DependentView[]> {
  let held: ReadonlySet<string> | undefined;
  for (;;) {
    const views = await readDependentViews(connection, old.oid);
    const staysNear = keepsColumns(next, old) && viewsToRefill(views, options).size === 0;
    const keys = views.filter((view) => !staysNear || view.parents.includes(old.oid)).map(relationLockKey);
    // Only what was read while the locks were held can be trusted.
    if (keys.every((key) => held?.has(key))) return views;
    const results = await connection.execute(
      `${held ? "rollback to savepoint tsdbt_claim" : "savepoint tsdbt_claim"};
       select bool_and(pg_try_advisory_xact_lock(key)) from unnest(array[${keys.join(", ")}]) as key`,
    );
    held = new Set(keys);
    if (results.at(-1)?.rows[0]?.[0] === "t") continue;
    await connection.execute("rollback to savepoint tsdbt_claim");
    held = new Set();
    await sleep(5 + Math.random() * 45, undefined, { signal: options.signal });
  }
}
