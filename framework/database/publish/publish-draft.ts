import { TsdbtError } from "../../errors/error.ts";
import type { Connection } from "../connection.ts";
import { quoteRelation, type RelationName } from "../quote.ts";
import { withSavepoint } from "../savepoint.ts";
import { planGrants, planOwner } from "./carry-over.ts";
import { claimDependentViews } from "./claim-views.ts";
import { type InnerObject, innerObjectsOf, planFinalNames } from "./inner-names.ts";
import { lockInTries } from "./lock-tries.ts";
import type { PublishOptions } from "./options.ts";
import { Immovable, prepareSwap } from "./prepare-swap.ts";
import { relationKindOf } from "./relation-kind.ts";
import { replaceInPlace } from "./replace-in-place.ts";
import { areUnchanged, survey } from "./survey.ts";
import { planRename, swap } from "./swap.ts";

export interface Published {
  /** `in place` means that the old relation stayed and took the draft's rows. */
  readonly how: "created" | "swapped" | "in place";
  /** The views on it, whose definitions or rows may have changed too. */
  readonly dependents: readonly RelationName[];
  readonly notes: readonly string[];
}

/** Someone changed a relation between our reading it and locking it. */
class Outdated extends Error {}

const MAX_SURVEYS = 5;

async function replace(connection: Connection, options: PublishOptions): Promise<Published> {
  const old = await survey(connection, quoteRelation(options.target));
  const root = { old, next: await survey(connection, quoteRelation(options.draft)) };
  if (!old.mayRecreate) {
    throw new TsdbtError("database", `${quoteRelation(old)} belongs to ${old.owner}, so this role cannot replace it.`, {
      hint: "Build under another name or schema, or have its owner changed.",
    });
  }
  const dependents = await claimDependentViews(connection, root, options);
  try {
    await withSavepoint(connection, async () => {
      // First, since the owners of materialized views must be able to read the draft to refill them.
      const access = [...planGrants(old, root.next, options.keepsPrivilege), ...planOwner(old, root.next)];
      if (access.length > 0) await connection.execute(access.join(";\n"));
      const prepared = await prepareSwap(connection, root, dependents, options);
      const moved = [...prepared.successions.map((succession) => succession.old), ...prepared.repointed];
      const depth = (oid: number): number => dependents.findIndex((view) => view.oid === oid);
      moved.sort((a, b) => depth(b.oid) - depth(a.oid));
      await lockInTries(connection, [...prepared.movedKeys.map((key) => key.table), ...moved], options);
      if (!(await areUnchanged(connection, moved))) throw new Outdated();
      await swap(connection, prepared);
    });
    return { how: "swapped", dependents, notes: [] };
  } catch (error) {
    if (!(error instanceof Immovable)) throw error;
    return {
      how: "in place",
      dependents,
      notes: await replaceInPlace(connection, root, dependents, error.message, options),
    };
  }
}

/**
 * Makes a draft the target, keeping the target's grants, comments and policies and every view on it.
 *
 * Call it last in a read-committed transaction and commit at once: it returns holding exclusive locks.
 * If it throws, roll back, and nothing has changed.
 */
export async function publishDraft(connection: Connection, options: PublishOptions): Promise<Published> {
  const { draft, target } = options;
  const { rows } = await connection.query<{ relkind: string | null; objects: InnerObject[] }>(
    `select (select relkind from pg_class where oid = to_regclass($1)), ${innerObjectsOf("to_regclass($2)")} as objects`,
    [quoteRelation(target), quoteRelation(draft)],
  );
  const { relkind, objects } = rows[0] as (typeof rows)[number];
  const finalNames = planFinalNames(target, objects);
  if (relkind === null) {
    await connection.execute([planRename(draft, target.identifier), ...finalNames].join(";\n"));
    return { how: "created", dependents: [], notes: [] };
  }
  const kind = relationKindOf(relkind);
  if (kind === undefined || kind === "foreign table") {
    throw new TsdbtError(
      "database",
      `The name ${quoteRelation(target)} is taken by ${kind ? `a ${kind}` : "an index, sequence or type"}.`,
      {
        hint: "Build under another name or schema.",
      },
    );
  }
  for (let surveys = 1; ; surveys++) {
    try {
      const published = await replace(connection, options);
      if (published.how === "swapped" && finalNames.length > 0) await connection.execute(finalNames.join(";\n"));
      return published;
    } catch (error) {
      if (!(error instanceof Outdated)) throw error;
      if (surveys === MAX_SURVEYS) {
        throw new TsdbtError(
          "database",
          `${quoteRelation(target)} or a view on it kept changing, so it was not replaced.`,
        );
      }
    }
  }
}
