import { relationKindOf } from "../../database/publish/relation-kind.ts";
import { foldName } from "../../database/stored-name.ts";
import type { Session } from "../context/context.ts";
import { Column } from "../objects/column.ts";
import { EVERY_PART, Relation } from "../objects/relation.ts";
import { fault } from "../values/fault.ts";
import { runSql } from "./statements.ts";

// Nothing here is cached: hooks and other nodes change the catalog while a run goes on.

export function draftKey(schema: string | null, identifier: string | null): string {
  return JSON.stringify([schema, identifier]);
}

/** The schema and name that the catalog holds for a relation: its draft's, and folded where they print unquoted. */
async function locate(
  session: Session,
  { fields }: Relation,
): Promise<{ schema: string | null; identifier: string | null; isDraft: boolean }> {
  const fold = (part: "schema" | "identifier"): string | null =>
    fields.quoting[part] || fields[part] === null ? fields[part] : foldName(fields[part]);
  const schema = fold("schema");
  const draft = fields.draft ?? session.drafts.get(draftKey(fields.schema, fields.identifier));
  // An earlier statement of the same hook may have made the draft take its final name.
  const isDraft = draft !== undefined && (await relationsLike(session, schema, draft)).length > 0;
  return { schema, identifier: isDraft ? draft : fold("identifier"), isDraft };
}

const RELATIONS = `pg_class c join pg_namespace n on n.oid = c.relnamespace`;
const IS_READABLE_KIND = `c.relkind in ('r', 'p', 'v', 'm', 'f')`;

interface RelationRow {
  readonly schema: string;
  readonly identifier: string;
  readonly relkind: string;
}

async function relationsLike(session: Session, schema: string | null, name: string | null): Promise<RelationRow[]> {
  const connection = await session.connect();
  const { rows } = await connection.query<RelationRow>(
    `select n.nspname as schema, c.relname as identifier, c.relkind::text as relkind
     from ${RELATIONS}
     where ${IS_READABLE_KIND}
       and (lower(n.nspname) = lower($1::text) or ($1::text is null and pg_table_is_visible(c.oid)))
       and ($2::text is null or lower(c.relname) = lower($2::text::name))
     order by c.relname`,
    [schema, name],
  );
  return rows;
}

function typeOf({ relkind }: RelationRow): string {
  const kind = relationKindOf(relkind);
  return kind === "foreign table" ? "external" : (kind ?? "table").replace(" ", "_");
}

export async function listRelations(session: Session, database: string | null, schema: string): Promise<Relation[]> {
  const rows = await relationsLike(session, schema, null);
  // Drafts and stages of ours are not the user's relations.
  return rows
    .filter((row) => !row.identifier.includes("__tsdbt_"))
    .map(
      (row) =>
        new Relation({
          database,
          schema: row.schema,
          identifier: row.identifier,
          type: typeOf(row),
          quoting: EVERY_PART,
        }),
    );
}

/** The relation with its type, or None if it does not exist. */
export async function findRelation(session: Session, wanted: Relation): Promise<Relation | null> {
  const { schema, identifier, isDraft } = await locate(session, wanted);
  if (identifier === null) return null;
  const rows = await relationsLike(session, schema, identifier);
  // Postgres cuts a long name, so the stored one may be a prefix.
  const row = rows.find((it) => identifier.startsWith(it.identifier) && (schema ?? it.schema) === it.schema);
  if (row === undefined && rows[0] !== undefined) {
    throw fault(
      `${wanted.render()} does not exist, but "${rows[0].schema}"."${rows[0].identifier}" does`,
      "Use the same letter case, or rename one of them.",
    );
  }
  if (row === undefined) return null;
  const { database, identifier: finalName } = wanted.fields;
  const names = isDraft ? { identifier: finalName, draft: identifier } : { identifier };
  return new Relation({ database, schema, ...names, type: typeOf(row), quoting: EVERY_PART });
}

export async function columnsOf(session: Session, relation: Relation): Promise<Column[]> {
  const { schema, identifier } = await locate(session, relation);
  const connection = await session.connect();
  const { rows } = await connection.query<{ name: string; type: string }>(
    `select a.attname as name,
       case t.typtype when 'd' then format_type(t.typbasetype, t.typtypmod) else format_type(t.oid, a.atttypmod) end as type
     from ${RELATIONS}
     join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
     join pg_type t on t.oid = a.atttypid
     where ${IS_READABLE_KIND} and c.relname = $2::text::name
       and (n.nspname = $1::text::name or ($1::text is null and pg_table_is_visible(c.oid)))
     order by a.attnum`,
    [schema, identifier],
  );
  return rows.map(({ name, type }) => Column.ofType(name, type));
}

/** The columns that a query returns. It is run, so pass one that returns no rows. */
export async function columnsOfQuery(session: Session, sql: string): Promise<Column[]> {
  const { fields } = await runSql(session, sql);
  const oids = fields.map(({ typeOid }) => typeOid).join();
  const { rows } = await runSql(
    session,
    `select format_type(type, null) from unnest('{${oids}}'::oid[]) with ordinality as types (type, place) order by place`,
  );
  return fields.map(({ name }, index) => Column.ofType(name, rows[index]?.[0] ?? "text"));
}

export async function listSchemas(session: Session): Promise<string[]> {
  const { rows } = await runSql(session, "select nspname from pg_namespace order by nspname");
  return rows.flatMap(([name]) => name ?? []);
}
