import { TsdbtError } from "../../errors/error.ts";
import type { Connection } from "../connection.ts";
import { quoteIdentifier, quoteRelation } from "../quote.ts";
import { planComments, planGrants } from "./carry-over.ts";
import { optionsClause, type Succession } from "./copy-view.ts";
import type { DependentView } from "./dependent-views.ts";
import { dropIndexes, planIndexCopy, planIndexesAside, planIndexesBack } from "./inner-names.ts";
import { lockInTries } from "./lock-tries.ts";
import { DRAFT_SUFFIX, nameBeforeAside } from "./names.ts";
import type { PublishOptions } from "./options.ts";
import { isRebuiltLater } from "./prepare-swap.ts";
import { haveSameColumns, survey, type Surveyed, type SurveyedIndex } from "./survey.ts";

function whyNotInPlace({ old, next }: Succession): string | undefined {
  if (old.kind !== next.kind) return `it would change from a ${old.kind} to a ${next.kind}`;
  if (!haveSameColumns(old, next)) return "its columns would change";
  if (old.kind === "materialized view" && old.query !== next.query) return "its query would change";
  const acting = old.attachments.find((attachment) => attachment.foreignKey?.actsOnDelete);
  return acting && `replacing its rows would set off the delete action of ${acting.description}`;
}

async function refresh(connection: Connection, view: Surveyed, options: PublishOptions): Promise<void> {
  // Postgres can keep readers going only if a plain unique index tells the rows apart.
  const concurrently = view.indexes.some((index) => index.unique && /^USING \w+ \([^()]*\)$/.test(index.body));
  if (!concurrently) await lockInTries(connection, [view], options);
  await connection.execute(`refresh materialized view ${concurrently ? "concurrently " : ""}${quoteRelation(view)}`);
}

function planRows({ old, next }: Succession): string[] {
  const table = quoteRelation(old);
  const columns = old.columns
    .filter((column) => !column.generated)
    .map((column) => quoteIdentifier(column.name))
    .join(", ");
  return [
    // Readers go on. Writers wait, or their rows would outlive the replacement.
    `lock table ${table} in exclusive mode`,
    // An error, rather than old rows that a policy hides from the delete.
    "set local row_security = off",
    // One statement, so that foreign keys are checked only against the new rows.
    `with gone as (delete from ${old.partitioned ? "" : "only "}${table} returning 1)
     insert into ${table} (${columns}) overriding system value
     select ${columns} from ${quoteRelation(next)} where (select count(*) from gone) >= 0`,
    "set local row_security to default",
    `analyze ${table}`,
  ];
}

/** The draft's indexes that the old relation lacks, each with any that has its name until now. */
function newIndexes({ old, next }: Succession): { index: SurveyedIndex; name: string; outdated?: SurveyedIndex }[] {
  return next.indexes
    .filter((index) => !old.indexes.some((kept) => kept.body === index.body && kept.unique === index.unique))
    .map((index) => {
      const name = index.name.replace(DRAFT_SUFFIX, "");
      return { index, name, outdated: old.indexes.find((kept) => nameBeforeAside(kept.name) === name) };
    });
}

/** Gives the old relation the draft's contents, for when `holder` cannot be moved to a new one. Returns notes for the user. */
export async function replaceInPlace(
  connection: Connection,
  root: Succession,
  views: readonly DependentView[],
  holder: string,
  options: PublishOptions,
): Promise<string[]> {
  const { old, next } = root;
  const obstacle = whyNotInPlace(root);
  if (obstacle !== undefined) {
    throw new TsdbtError(
      "database",
      `${quoteRelation(old)} was not replaced, because ${holder} depends on it and ${obstacle}.`,
      {
        hint: "Ask its owner to drop it and make it again after the build, or keep the columns as they are.",
      },
    );
  }
  if (old.kind === "table") await connection.execute(planRows(root).join(";\n"));
  else if (old.kind === "materialized view") await refresh(connection, old, options);
  else if (old.query !== next.query) {
    await lockInTries(connection, [old], options);
    await connection.execute(`create or replace view ${quoteRelation(old)}${optionsClause(next)} as ${next.query}`);
  }
  const added = newIndexes(root);
  const outdated = added.flatMap((each) => each.outdated ?? []);
  await connection.execute(
    [
      `drop ${next.kind} ${quoteRelation(next)}`,
      ...planIndexesAside(old.schema, outdated),
      ...added.flatMap(({ index, name }) => planIndexCopy(old, index, name)),
      ...planIndexesBack(old, old.indexes),
      ...planGrants(next, old),
      ...planComments(old, next, old),
    ].join(";\n"),
  );

  const notes = [`Replaced in place, because ${holder} depends on it.`];
  for (const { oid } of views.filter((view) => view.materialized && !isRebuiltLater(view, options))) {
    const view = await survey(connection, oid);
    if (!view.mayRecreate) notes.push(`${quoteRelation(view)} keeps its old rows until ${view.owner} refreshes it.`);
    else if (view.populated) await refresh(connection, view, options);
  }
  await dropIndexes(connection, old, outdated, options);
  return notes;
}
