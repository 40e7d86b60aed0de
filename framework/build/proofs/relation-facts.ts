import type { Connection } from "../../database/connection.ts";
import { DEFINITION_STAMP } from "../../database/definition-stamp.ts";
import type { StoredRelation } from "../../database/snapshot.ts";
import { FIRST_USER_OID } from "./environment.ts";
import type { Name } from "./reads.ts";

/** What a name stands for now. */
export interface RelationFact extends StoredRelation {
  readonly oid: number;
  readonly relkind: string;
  readonly stamp: string;
  /** Why its rows cannot be vouched for. */
  readonly doubt: string | null;
  /** Its rows may look different to the owner of a view on it. */
  readonly rowSecurity: boolean;
  /** A guess from statistics, used only to decide what to read ahead. */
  readonly small: boolean;
  /** It has partitions, or tables that inherit from it. */
  readonly hasChildren: boolean;
}

const FACTS = `select wanted.place::int, c.oid, c.relkind, n.nspname as schema, c.relname as identifier,
    c.relkind = 'm' as materialized, c.relrowsecurity as "rowSecurity", c.relpages < 64 and not c.relhassubclass as small,
    c.relhassubclass as "hasChildren",
    ${DEFINITION_STAMP} as stamp,
    case
      when c.relkind = 'c' then null
      when c.oid < ${FIRST_USER_OID} then 'a system catalog'
      when c.relkind = 'f' then 'a foreign table'
      when c.relkind not in ('r', 'p', 'm', 'v') or c.relpersistence = 't' then 'not a lasting table'
      when c.relkind = 'v' then null
      when c.relam not in (0, 2) then 'not stored as a heap'
      when not c.relispopulated then 'not populated'
      when not (has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select')) then 'not wholly readable by this role'
      when c.relrowsecurity and row_security_active(c.oid) then 'under row security'
      when c.relhassubclass and exists (
        with recursive children (oid) as (select c.oid union select inhrelid from pg_inherits join children on inhparent = children.oid)
        select from children where (select relkind = 'f' or relam not in (0, 2) from pg_class where oid = children.oid)
      ) then 'partly a foreign table'
    end as doubt
  from json_array_elements($1) with ordinality as wanted (name, place),
    lateral (
      -- to_regclass() would fail on a schema that this role may not use.
      select * from pg_class where oid = case
        when name->>'schema' is null then to_regclass(quote_ident(name->>'name'))::oid
        else (select oid from pg_class where relname = (name->>'name')::name
              and relnamespace = (select oid from pg_namespace where nspname = (name->>'schema')::name))
      end offset 0
    ) as c,
    lateral (select * from pg_namespace where oid = c.relnamespace offset 0) as n`;

/** The fact for each name, or null where no relation has it. */
export async function readRelationFacts(
  connection: Connection,
  names: readonly Name[],
): Promise<(RelationFact | null)[]> {
  const { rows } = await connection.query<RelationFact & { place: number }>(FACTS, [JSON.stringify(names)]);
  const facts = names.map((): RelationFact | null => null);
  for (const row of rows) facts[row.place - 1] = row;
  return facts;
}

export async function readViewQuery(connection: Connection, view: RelationFact): Promise<string | null> {
  const { rows } = await connection.query<{ query: string | null }>("select pg_get_viewdef($1::oid) as query", [
    view.oid,
  ]);
  return rows[0]?.query ?? null;
}
