import type { Connection } from "../connection.ts";
import { loadSqlParser, type RangeVar, walkTree } from "../query-tree.ts";
import { quoteIdentifier, quoteRelation } from "../quote.ts";
import { planGrants, planOwner, planRevokeAll } from "./carry-over.ts";
import { planIndexCopy } from "./inner-names.ts";
import { DRAFT_SUFFIX, draftOf, fitName } from "./names.ts";
import { survey, type Surveyed } from "./survey.ts";

/** A relation and the draft that will take its name. */
export interface Succession {
  readonly old: Surveyed;
  readonly next: Surveyed;
}

const NAME_PART = String.raw`(?:"(?:[^"]|"")*"|[^\s.,()";]+)`;
const PRINTED_NAME = new RegExp(String.raw`^${NAME_PART}(?:\.${NAME_PART})?`);

/** A view's query, reading the drafts in place of what they succeed. */
async function queryOnDrafts(query: string, successions: readonly Succession[]): Promise<string> {
  const uses: RangeVar[] = [];
  walkTree((await loadSqlParser())(query), (field, node) => {
    if (field === "RangeVar") uses.push(node as unknown as RangeVar);
  });
  const bytes = Buffer.from(query);
  let edited = query;
  for (const use of uses.sort((a, b) => b.location - a.location)) {
    const succession = successions.find(
      ({ old }) =>
        old.identifier === use.relname &&
        (use.schemaname === undefined ? old.onSearchPath : use.schemaname === old.schema),
    );
    if (succession === undefined) continue;
    const start = bytes.toString("utf8", 0, use.location).length;
    // Columns are qualified by the old name, which therefore lives on as an alias.
    const draft = quoteRelation(succession.next) + (use.alias === undefined ? ` ${quoteIdentifier(use.relname)}` : "");
    edited = edited.slice(0, start) + edited.slice(start).replace(PRINTED_NAME, () => draft);
  }
  return edited;
}

export function optionsClause(relation: Surveyed): string {
  return relation.options === null ? "" : ` with (${relation.options.join(", ")})`;
}

/** Makes a draft of a view on the drafts of what it reads. A materialized one is still empty. */
export async function createViewCopy(
  connection: Connection,
  view: Surveyed,
  successions: readonly Succession[],
): Promise<Surveyed> {
  const draft = quoteRelation(draftOf(view));
  const query = await queryOnDrafts(view.query as string, successions);
  await connection.execute(
    `create ${view.kind} ${draft}${optionsClause(view)} as ${query}${view.kind === "view" ? "" : " with no data"}`,
  );
  return survey(connection, draft);
}

/** Gives the copy its original's owner, grants, rows and indexes. */
export async function completeViewCopy(connection: Connection, { old, next }: Succession): Promise<void> {
  const draft = quoteRelation(next);
  const filled = old.kind === "materialized view" && old.populated;
  await connection.execute(
    [
      ...planRevokeAll(next),
      ...planGrants(old, next),
      // A refresh runs with the owner's rights, as it would have for them.
      ...planOwner(old, next),
      ...(filled ? [`refresh materialized view ${draft}`] : []),
      ...old.indexes.flatMap((index) => planIndexCopy(next, index, copyIndexName(index.name))),
      ...(filled ? [`analyze ${draft}`] : []),
    ].join(";\n"),
  );
}

export function copyIndexName(name: string): string {
  return fitName(name, DRAFT_SUFFIX);
}
