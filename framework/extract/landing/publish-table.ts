import { readColumns } from "../../database/catalog.ts";
import { planIndexCopy } from "../../database/publish/inner-names.ts";
import { DRAFT_SUFFIX, fitName } from "../../database/publish/names.ts";
import { publishDraft } from "../../database/publish/publish-draft.ts";
import { survey } from "../../database/publish/survey.ts";
import { quoteIdentifier, quoteRelation, type RelationName } from "../../database/quote.ts";
import { lockWaitOf, type Landing } from "./landing.ts";

/** Enough to plan the first queries. Autovacuum soon takes a full sample of a new table, and keeps nobody waiting. */
const SMALL_SAMPLE = "set local default_statistics_target = 10";

/** Indexes and analyzes a finished table, then puts it in the raw table's place. Commit soon after. */
export async function publishTable(landing: Landing, draft: RelationName): Promise<void> {
  const { connection, table, raw, report } = landing;
  const target = table.relation;
  const existing = raw.relkind === undefined ? [] : (await survey(connection, quoteRelation(target))).indexes;
  // An adopted table's unique indexes enforced another tool's idea of history.
  const statements = existing.flatMap((index) =>
    planIndexCopy(draft, { ...index, unique: index.unique && raw.isOurs }, fitName(index.name, DRAFT_SUFFIX)),
  );
  for (const { name, typeName } of await readColumns(connection, draft)) {
    const spellings = [name, quoteIdentifier(name)].map((column) => `USING gist (${column})`);
    if (typeName !== "geometry" || existing.some(({ body }) => spellings.some((each) => body.startsWith(each))))
      continue;
    const index = quoteIdentifier(fitName(`${target.identifier}_${name}_idx`, DRAFT_SUFFIX));
    statements.push(`create index ${index} on ${quoteRelation(draft)} using gist (${quoteIdentifier(name)})`);
  }
  await connection.execute([...statements, SMALL_SAMPLE, `analyze ${quoteRelation(draft)}`].join(";\n"));
  const { notes } = await publishDraft(connection, { draft, target, ...lockWaitOf(landing) });
  for (const note of notes) report.note(note);
}
