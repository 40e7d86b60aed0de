import type { Connection } from "../connection.ts";
import { quoteIdentifier, quoteLiteral, quoteRelation, type RelationName } from "../quote.ts";
import { lockInTries } from "./lock-tries.ts";
import { asideName, DRAFT_SUFFIX, fitName, nameBeforeAside, withoutDraftName } from "./names.ts";
import type { LockWaitOptions } from "./options.ts";
import type { Surveyed, SurveyedIndex } from "./survey.ts";

type NamedIndex = Pick<SurveyedIndex, "oid" | "name">;

/** An index, sequence or constraint of a table. */
export interface InnerObject {
  readonly kind: "index" | "sequence" | "constraint";
  readonly name: string;
}

/** SQL for the inner objects of the relation with this oid, as JSON. */
export function innerObjectsOf(oid: string): string {
  return `(select coalesce(json_agg(objects), '[]') from (
    select 'index' as kind, (select relname from pg_class where oid = indexrelid) as name from pg_index where indrelid = ${oid}
    union all
    select 'constraint', conname from pg_constraint where conrelid = ${oid} and contype not in ('p', 'u', 'x')
    union all
    select 'sequence', (select relname from pg_class where oid = objid and relkind = 'S') from pg_depend
    where refclassid = 'pg_class'::regclass and refobjid = ${oid} and classid = 'pg_class'::regclass and refobjsubid > 0
  ) as objects where name is not null)`;
}

/** A better name is not worth failing for, so one that is taken is passed over. */
function planRenameIfFree(table: RelationName, { kind, name }: InnerObject, newName: string): string {
  const subject =
    kind === "constraint"
      ? `table ${quoteRelation(table)} rename constraint ${quoteIdentifier(name)}`
      : `${kind} ${quoteRelation({ schema: table.schema, identifier: name })} rename`;
  const rename = `alter ${subject} to ${quoteIdentifier(newName)}`;
  return `do ${quoteLiteral(`begin ${rename}; exception when duplicate_table or duplicate_object or undefined_table then null; end`)}`;
}

/** Renames what was named after the draft, once the draft stands at `target`. */
export function planFinalNames(target: RelationName, objects: readonly InnerObject[]): string[] {
  return objects.flatMap((object) => {
    const finalName = fitName(withoutDraftName(object.name, target).replace(DRAFT_SUFFIX, ""));
    return finalName === object.name ? [] : [planRenameIfFree(target, object, finalName)];
  });
}

export async function readIndexNames(connection: Connection, table: RelationName): Promise<NamedIndex[]> {
  const { rows } = await connection.query<NamedIndex>(
    "select oid, relname as name from pg_index join pg_class on oid = indexrelid where indrelid = to_regclass($1)",
    [quoteRelation(table)],
  );
  return rows;
}

/** Frees the names of a table's indexes for its next version. This blocks no reader. */
export function planIndexesAside(schema: string, indexes: readonly NamedIndex[]): string[] {
  return indexes
    .filter(({ name, oid }) => name !== asideName(name, oid))
    .map(
      ({ name, oid }) =>
        `alter index ${quoteRelation({ schema, identifier: name })} rename to ${quoteIdentifier(asideName(name, oid))}`,
    );
}

/** Undoes `planIndexesAside`. A name that had to be cut comes back whole only if it is among `originals`. */
export function planIndexesBack(
  table: RelationName,
  indexes: readonly NamedIndex[],
  originals: readonly NamedIndex[] = [],
): string[] {
  return indexes
    .filter(({ name }) => name !== nameBeforeAside(name))
    .map(({ name, oid }) => {
      const original = originals.find((index) => index.oid === oid)?.name ?? name;
      return planRenameIfFree(table, { kind: "index", name }, nameBeforeAside(original));
    });
}

/** Makes on `table` an index like one that was surveyed elsewhere. */
export function planIndexCopy(table: RelationName, index: SurveyedIndex, name: string): string[] {
  const create = `create ${index.unique ? "unique " : ""}index ${quoteIdentifier(name)} on ${quoteRelation(table)} ${index.body}`;
  if (index.comment === null) return [create];
  return [
    create,
    `comment on index ${quoteRelation({ schema: table.schema, identifier: name })} is ${quoteLiteral(index.comment)}`,
  ];
}

/** Drops indexes that have stepped aside. That blocks the table's readers, so do it just before a commit. */
export async function dropIndexes(
  connection: Connection,
  table: Surveyed,
  indexes: readonly SurveyedIndex[],
  options: LockWaitOptions,
): Promise<void> {
  if (indexes.length === 0) return;
  await lockInTries(connection, [table], options);
  const names = indexes.map(({ name, oid }) =>
    quoteRelation({ schema: table.schema, identifier: asideName(name, oid) }),
  );
  await connection.execute(`drop index if exists ${names.join(", ")}`);
}
