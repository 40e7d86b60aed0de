import { readColumns } from "../../database/catalog.ts";
import { planIndexCopy, readIndexNames } from "../../database/publish/inner-names.ts";
import { DRAFT_SUFFIX, fitName } from "../../database/publish/names.ts";
import { publishDraft, type Published } from "../../database/publish/publish-draft.ts";
import { survey, type SurveyedIndex } from "../../database/publish/survey.ts";
import { quoteIdentifier, quoteRelation, type RelationName } from "../../database/quote.ts";
import { lockWaitOf, type Landing } from "./landing.ts";

/** Enough to plan the first queries. Autovacuum soon takes a full sample of a new table, and keeps nobody waiting. */
const SMALL_SAMPLE = "set local default_statistics_target = 10";

/** Indexes and analyzes a finished table, then puts it in the raw table's place. Commit soon after. */
export async function publishTable(landing: Landing, draft: RelationName): Promise<Published> {
  const { connection, table, raw } = landing;
  const existing = raw.relkind === undefined ? [] : (await survey(connection, quoteRelation(table.relation))).indexes;
  await indexDraft(landing, draft, existing);
  return swapIn(landing, draft);
}

/** Gives a draft copies of these indexes, but for those that its constraints have made, and one for each shape. */
export async function indexDraft(
  { connection, table }: Landing,
  draft: RelationName,
  existing: readonly SurveyedIndex[],
): Promise<void> {
  const made = existing.length === 0 ? [] : (await readIndexNames(connection, draft)).map(({ name }) => name);
  const statements = existing.flatMap((index) => {
    const name = fitName(index.name, DRAFT_SUFFIX);
    return made.includes(name) ? [] : planIndexCopy(draft, index, name);
  });
  for (const { name, typeName } of await readColumns(connection, draft)) {
    const spellings = [name, quoteIdentifier(name)].map((column) => `USING gist (${column})`);
    if (typeName !== "geometry" || existing.some(({ body }) => spellings.some((each) => body.startsWith(each))))
      continue;
    const index = quoteIdentifier(fitName(`${table.relation.identifier}_${name}_idx`, DRAFT_SUFFIX));
    statements.push(`create index ${index} on ${quoteRelation(draft)} using gist (${quoteIdentifier(name)})`);
  }
  await connection.execute([...statements, SMALL_SAMPLE, `analyze ${quoteRelation(draft)}`].join(";\n"));
}

export async function swapIn(landing: Landing, draft: RelationName): Promise<Published> {
  const { connection, table, report } = landing;
  // A serial column's sequence would be dropped with the old table.
  const { rows: serials } = await connection.query<{ sequence: string; owner: string }>(
    `select objid::regclass::text as sequence, format('%s.%I', $1::text, attname) as owner
     from pg_depend join pg_sequence on seqrelid = objid join pg_attribute on (attrelid, attnum) = (refobjid, refobjsubid)
     where classid = 'pg_class'::regclass and refobjid = to_regclass($1) and deptype = 'a'`,
    [quoteRelation(table.relation)],
  );
  for (const { sequence } of serials) await connection.execute(`alter sequence ${sequence} owned by none`);
  const published = await publishDraft(connection, { draft, target: table.relation, ...lockWaitOf(landing) });
  for (const { sequence, owner } of serials) await connection.execute(`alter sequence ${sequence} owned by ${owner}`);
  for (const note of published.notes) report.note(note);
  return published;
}
