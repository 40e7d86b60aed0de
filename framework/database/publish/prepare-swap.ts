import type { Connection } from "../connection.ts";
import { quoteIdentifier, quoteRelation, type RelationName } from "../quote.ts";
import { withSavepoint } from "../savepoint.ts";
import { completeViewCopy, createViewCopy, type Succession } from "./copy-view.ts";
import type { DependentView } from "./dependent-views.ts";
import { DRAFT_SUFFIX, fitName, nameBeforeAside } from "./names.ts";
import type { PublishOptions } from "./options.ts";
import { isRefusal, wouldBreak } from "./refusals.ts";
import { withOldPolicies } from "./row-security.ts";
import { type Attachment, haveSameColumns, keepsColumns, survey, type Surveyed } from "./survey.ts";

const NO_UNIQUE_KEY = "42830";

/** A foreign key that was made again, pointing at the draft, under a passing name. */
export interface MovedKey {
  readonly table: Surveyed;
  readonly name: string;
  readonly passingName: string;
}

/** Everything slow is done, and what is left takes moments under the locks. */
export interface PreparedSwap {
  /** The target, then the views that were copied, each after what it reads. */
  readonly successions: Succession[];
  /** Views whose columns stay as they are, so that `create or replace` points them at the new version. */
  readonly repointed: Surveyed[];
  readonly movedKeys: MovedKey[];
  /** Whether something that this run will rebuild stays on an old version until then. */
  leavesReaders: boolean;
}

/** Something holds on to the relation that we may not, or cannot, make again. */
export class Immovable extends Error {}

export function isRebuiltLater(relation: RelationName, options: PublishOptions): boolean {
  // An old version that waits to be dropped needs no care either.
  return nameBeforeAside(relation.identifier) !== relation.identifier || options.willRebuild?.(relation) === true;
}

/** The views through which new rows must reach a materialized view that nothing else will refill. */
export function viewsToRefill(views: readonly DependentView[], options: PublishOptions): Set<number> {
  const wanted = new Set<number>();
  const refilled = new Set<number>();
  for (const view of views.toReversed()) {
    if (!(view.materialized || wanted.has(view.oid)) || isRebuiltLater(view, options)) continue;
    refilled.add(view.oid);
    for (const parent of view.parents) wanted.add(parent);
  }
  return refilled;
}

/** Makes copies of the views and keys that depend on `root.old`, on the draft. Throws if one would be lost. */
export async function prepareSwap(
  connection: Connection,
  root: Succession,
  views: readonly DependentView[],
  options: PublishOptions,
): Promise<PreparedSwap> {
  const swap: PreparedSwap = { successions: [root], repointed: [], movedKeys: [], leavesReaders: false };
  const refilled = viewsToRefill(views, options);

  async function moveKey({ description, foreignKey: key }: Attachment): Promise<void> {
    if (!key?.mayAlter) throw new Immovable(description);
    const passingName = fitName(key.name, DRAFT_SUFFIX);
    const definition = key.definition.replace(
      ` REFERENCES ${root.old.printedName}(`,
      () => ` REFERENCES ${quoteRelation(root.next)}(`,
    );
    const add = `alter table ${quoteRelation(key.table)} add constraint ${quoteIdentifier(passingName)} ${definition}`;
    try {
      await withSavepoint(connection, () => connection.execute(add));
    } catch (error) {
      if (!isRefusal(error)) throw error;
      // A draft that only lacks the unique key can still lend its rows.
      if (error.sqlState === NO_UNIQUE_KEY) throw new Immovable(description);
      if (!isRebuiltLater(key.table, options)) throw wouldBreak(root.old, description, error);
      swap.leavesReaders = true;
      return;
    }
    swap.movedKeys.push({ table: await survey(connection, quoteRelation(key.table)), name: key.name, passingName });
  }

  async function copy(old: Surveyed): Promise<void> {
    const next = await createViewCopy(connection, old, swap.successions);
    const staysAsItIs = !refilled.has(old.oid) && haveSameColumns(old, next);
    if (staysAsItIs || isRebuiltLater(old, options)) {
      await connection.execute(`drop view ${quoteRelation(next)}`);
      if (staysAsItIs) swap.repointed.push(old);
      else swap.leavesReaders = true;
      return;
    }
    if (old.attachments[0] !== undefined) throw new Immovable(old.attachments[0].description);
    await completeViewCopy(connection, { old, next });
    swap.successions.push({ old, next });
  }

  async function moveView(view: DependentView): Promise<void> {
    const parents = swap.successions.filter(({ old }) => view.parents.includes(old.oid));
    if (parents.length === 0) return;
    if (view.materialized && isRebuiltLater(view, options)) {
      swap.leavesReaders = true;
      return;
    }
    const old = await survey(connection, view.oid);
    const what = `${old.kind} ${quoteRelation(old)}`;
    if (!old.mayRecreate) throw new Immovable(`${what}, which ${old.owner} owns`);
    if (!refilled.has(old.oid) && parents.every((parent) => keepsColumns(parent.next, parent.old))) {
      swap.repointed.push(old);
      return;
    }
    try {
      await withSavepoint(connection, () => copy(old));
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (!isRebuiltLater(old, options)) throw wouldBreak(root.old, what, error);
      swap.leavesReaders = true;
    }
  }

  for (const attachment of root.old.attachments) await moveKey(attachment);
  async function moveViews(): Promise<void> {
    for (const view of views) await moveView(view);
  }
  await (refilled.size > 0 ? withOldPolicies(connection, root, moveViews) : moveViews());
  return swap;
}
