import type { Connection } from "../../database/connection.ts";
import { planIndexesAside } from "../../database/publish/inner-names.ts";
import { ASIDE_PATTERN, fitName, shortHash } from "../../database/publish/names.ts";
import type { SurveyedIndex } from "../../database/publish/survey.ts";
import { quoteIdentifier, quoteLiteral, quoteRelation, type RelationName } from "../../database/quote.ts";
import type { IndexConfig } from "../../manifest/node-config.ts";

/** Stands in the comment of an index that the user named, before the hash of its config. */
const MARK = "tsdbt index ";
/** Names that we make, and those that dbt makes. */
const GENERATED_NAME = new RegExp(`(?:_[0-9a-f]{8}_idx|^[0-9a-f]{32})(?:$|${ASIDE_PATTERN})`);

interface WantedIndex {
  readonly name: string;
  readonly unique: boolean;
  readonly body: string;
  readonly comment: string | null;
}

function wantedIndexes(target: RelationName, configs: readonly IndexConfig[]): WantedIndex[] {
  const wanted = configs.map(({ columns, unique = false, type, name, where, include = [] }): WantedIndex => {
    const body = [
      `using ${type ?? "btree"} (${columns.join(", ")})`,
      ...(include.length > 0 ? [`include (${include.join(", ")})`] : []),
      ...(where ? [`where ${where}`] : []),
    ].join(" ");
    const hash = shortHash(`${target.identifier} ${unique} ${body}`);
    if (name !== undefined) return { name: fitName(name), unique, body, comment: MARK + hash };
    const words = columns
      .join("_")
      .toLowerCase()
      .replaceAll(/[^a-z0-9]+/g, "_")
      .replaceAll(/^_|_$/g, "");
    return { name: fitName(`${target.identifier}_${words}`, `_${hash}_idx`), unique, body, comment: null };
  });
  return wanted.filter(
    (index, place) => wanted.findIndex((other) => other.name === index.name && other.body === index.body) === place,
  );
}

function fulfils(index: SurveyedIndex, wanted: WantedIndex): boolean {
  return index.name === wanted.name && (wanted.comment === null || index.comment === wanted.comment);
}

/** Indexes that came from a config that no longer asks for them. Those made by hand or by hooks are not ours to drop. */
export function obsoleteIndexes(
  target: RelationName,
  configs: readonly IndexConfig[],
  present: readonly SurveyedIndex[],
): SurveyedIndex[] {
  const wanted = wantedIndexes(target, configs);
  return present.filter(
    (index) =>
      !wanted.some((each) => fulfils(index, each)) &&
      (GENERATED_NAME.test(index.name) ||
        index.comment?.startsWith(MARK) ||
        wanted.some(({ name }) => name === index.name)),
  );
}

/** Makes the configured indexes that `table`, the target or its draft, lacks. Obsolete ones only step aside. */
export function planIndexes(
  table: RelationName,
  target: RelationName,
  configs: readonly IndexConfig[],
  present: readonly SurveyedIndex[],
): string[] {
  const missing = wantedIndexes(target, configs).filter((wanted) => !present.some((index) => fulfils(index, wanted)));
  return [
    ...planIndexesAside(table.schema, obsoleteIndexes(target, configs, present)),
    ...missing.flatMap(({ name, unique, body, comment }) => [
      `create ${unique ? "unique " : ""}index ${quoteIdentifier(name)} on ${quoteRelation(table)} ${body}`,
      ...(comment
        ? [`comment on index ${quoteRelation({ schema: table.schema, identifier: name })} is ${quoteLiteral(comment)}`]
        : []),
    ]),
  ];
}

/** GiST indexes for the geometry columns that no index covers yet. Postgres finds each a free name. */
export async function planSpatialIndexes(connection: Connection, table: RelationName): Promise<string[]> {
  const { rows } = await connection.query<{ name: string }>(
    `select attname as name from pg_attribute
     where attrelid = to_regclass($1) and attnum > 0 and not attisdropped
       and atttypid = any (array(select oid from pg_type where typname in ('geometry', 'geography')))
       and not exists (
         select from pg_index where indrelid = attrelid and indkey[0] = attnum and indpred is null
           and (select amname from pg_am where oid = (select relam from pg_class where oid = indexrelid)) in ('gist', 'spgist', 'brin'))
     order by attnum`,
    [quoteRelation(table)],
  );
  return rows.map(({ name }) => `create index on ${quoteRelation(table)} using gist (${quoteIdentifier(name)})`);
}
