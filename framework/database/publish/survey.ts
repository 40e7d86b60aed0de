import type { Connection } from "../connection.ts";
import { DEFINITION_STAMP } from "../definition-stamp.ts";
import type { RelationName } from "../quote.ts";
import { type RelationKind, relationKindOf } from "./relation-kind.ts";

export interface Grant {
  /** Quoted, or `public`. */
  readonly grantee: string;
  readonly privilege: string;
  readonly grantable: boolean;
  readonly column: string | null;
}

export interface SurveyedColumn {
  readonly name: string;
  /** With its modifier and collation. */
  readonly type: string;
  readonly generated: boolean;
  readonly comment: string | null;
}

export interface SurveyedIndex {
  readonly oid: number;
  readonly name: string;
  readonly unique: boolean;
  /** The definition from `USING` on, which names no table. */
  readonly body: string;
  readonly comment: string | null;
}

/** Something other than a view that holds on to a relation by its oid. */
export interface Attachment {
  readonly description: string;
  readonly foreignKey: {
    readonly name: string;
    readonly table: RelationName;
    readonly definition: string;
    /** Whether deleting a referenced row changes or refuses anything at once. */
    readonly actsOnDelete: boolean;
    readonly mayAlter: boolean;
  } | null;
}

/** All that it takes to make a relation again. */
export interface Surveyed extends RelationName {
  readonly oid: number;
  readonly kind: RelationKind;
  readonly partitioned: boolean;
  readonly stamp: string;
  /** As Postgres prints it in definitions: without the schema if that is on the search path. */
  readonly printedName: string;
  readonly onSearchPath: boolean;
  /** Quoted. */
  readonly owner: string;
  readonly mayRecreate: boolean;
  /** A view's query. */
  readonly query: string | null;
  readonly options: readonly string[] | null;
  readonly populated: boolean;
  readonly comment: string | null;
  readonly rowSecurity: boolean;
  readonly forcesRowSecurity: boolean;
  readonly hasForeignKeys: boolean;
  readonly columns: readonly SurveyedColumn[];
  readonly grants: readonly Grant[];
  /** `clauses` is what follows the table's name in `create policy`. */
  readonly policies: readonly { readonly name: string; readonly clauses: string }[];
  readonly indexes: readonly SurveyedIndex[];
  /** Statements for a view's triggers, rules and column defaults. */
  readonly trimmings: readonly string[];
  readonly attachments: readonly Attachment[];
}

function jsonRows(query: string): string {
  return `(select coalesce(json_agg(found), '[]') from (${query}) as found)`;
}

function roleName(oid: string): string {
  return `case when ${oid} = 0 then 'public' else quote_ident(pg_get_userbyid(${oid})) end`;
}

const COLUMNS = `select attname as name, format_type(atttypid, atttypmod) || ' ' || attcollation as type,
    attgenerated <> '' as generated, col_description(attrelid, attnum) as comment
  from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum`;

const GRANTS = `select ${roleName("grantee")} as grantee, lower(privilege_type) as privilege,
    is_grantable as grantable, attname as column
  from (
    select null::name as attname, c.relacl as acl
    union all
    select attname, attacl from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped
  ) as lists, aclexplode(acl)
  where grantee <> c.relowner`;

const POLICIES = `select polname as name, concat_ws(' ',
    case when not polpermissive then 'as restrictive' end,
    'for ' || case polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
    'to ' || (select string_agg(${roleName("role")}, ', ') from unnest(polroles) as role),
    'using (' || pg_get_expr(polqual, polrelid) || ')',
    'with check (' || pg_get_expr(polwithcheck, polrelid) || ')') as clauses
  from pg_policy where polrelid = c.oid order by polname`;

const INDEXES = `select i.oid::bigint, i.relname as name, indisunique as unique, obj_description(i.oid, 'pg_class') as comment,
    substr(definition, strpos(definition, named) + length(named)) as body
  from pg_index join pg_class i on i.oid = indexrelid,
    pg_get_indexdef(i.oid) as definition, format('%I.%I ', n.nspname, c.relname) as named
  where indrelid = c.oid order by i.relname`;

const TRIMMINGS = `select pg_get_triggerdef(oid) from pg_trigger where tgrelid = c.oid and c.relkind = 'v'
  union all
  select pg_get_ruledef(oid) from pg_rewrite where ev_class = c.oid and rulename <> '_RETURN' and c.relkind = 'v'
  union all
  select format('alter view %s alter %I set default %s', c.oid::regclass, attname, pg_get_expr(adbin, adrelid))
  from pg_attrdef join pg_attribute on attrelid = adrelid and attnum = adnum where adrelid = c.oid and c.relkind = 'v'`;

// Views are followed apart, and what belongs to the relation itself goes with it.
const ATTACHMENTS = `select pg_describe_object(classid, objid, 0) as description, (
      select json_build_object('name', conname, 'table', json_build_object('schema', nspname, 'identifier', relname),
        'definition', pg_get_constraintdef(k.oid), 'actsOnDelete', confdeltype <> 'a', 'mayAlter', pg_has_role(relowner, 'usage'))
      from pg_constraint k join pg_class t on t.oid = conrelid join pg_namespace s on s.oid = relnamespace
      where classid = 'pg_constraint'::regclass and k.oid = objid and contype = 'f'
    ) as "foreignKey"
  from (
    select classid, objid from pg_depend d
    where refclassid = 'pg_class'::regclass and refobjid = c.oid and deptype = 'n'
      and not (classid = 'pg_rewrite'::regclass and exists (select from pg_rewrite where oid = objid and rulename = '_RETURN'))
    union
    select classid, objid from pg_depend
    where refclassid = 'pg_type'::regclass and deptype = 'n'
      and refobjid = any (array[c.reltype, (select typarray from pg_type where oid = c.reltype)])
  ) as d
  where not (classid = 'pg_class'::regclass and objid = c.oid) and not exists (
    select from pg_depend own
    where own.classid = d.classid and own.objid = d.objid and own.deptype in ('a', 'i')
      and own.refclassid = 'pg_class'::regclass and own.refobjid = c.oid)
  union all
  select 'its place under table ' || inhparent::regclass::text, null from pg_inherits where inhrelid = c.oid
  union all
  select format('its place in publication %I', pubname), null
  from pg_publication_rel join pg_publication p on p.oid = prpubid where prrelid = c.oid`;

const SURVEY = `select c.oid, n.nspname as schema, c.relname as identifier, c.relkind, ${DEFINITION_STAMP} as stamp,
    c.oid::regclass::text as "printedName", pg_table_is_visible(c.oid) as "onSearchPath",
    ${roleName("c.relowner")} as owner,
    pg_has_role(c.relowner, 'usage') and has_schema_privilege(n.oid, 'create') as "mayRecreate",
    case when c.relkind in ('v', 'm') then rtrim(pg_get_viewdef(c.oid), ';') end as query,
    c.reloptions as options, c.relispopulated as populated, obj_description(c.oid, 'pg_class') as comment,
    c.relrowsecurity as "rowSecurity", c.relforcerowsecurity as "forcesRowSecurity",
    exists (select from pg_constraint where conrelid = c.oid and contype = 'f') as "hasForeignKeys",
    ${jsonRows(COLUMNS)} as columns, ${jsonRows(GRANTS)} as grants, ${jsonRows(POLICIES)} as policies,
    ${jsonRows(INDEXES)} as indexes, array(${TRIMMINGS}) as trimmings, ${jsonRows(ATTACHMENTS)} as attachments
  from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.oid = regclassin($1::text::cstring)`;

/** Reads a relation that exists, given by its quoted name or oid. */
export async function survey(connection: Connection, relation: string | number): Promise<Surveyed> {
  type Row = Omit<Surveyed, "kind" | "partitioned"> & { relkind: string };
  const row = (await connection.query<Row>(SURVEY, [String(relation)])).rows[0] as Row;
  return { ...row, kind: relationKindOf(row.relkind) as RelationKind, partitioned: row.relkind === "p" };
}

/** Whether every one of them is still as it was surveyed. */
export async function areUnchanged(connection: Connection, relations: readonly Surveyed[]): Promise<boolean> {
  const { rows } = await connection.query<{ stamp: string }>(
    `select ${DEFINITION_STAMP} as stamp 
     from json_array_elements_text($1) as wanted, lateral (select * from pg_class where oid = wanted::oid offset 0) as c`,
    [JSON.stringify(relations.map((relation) => relation.oid))],
  );
  const stamps = new Set(rows.map((row) => row.stamp));
  return relations.every((relation) => stamps.has(relation.stamp));
}

export function haveSameColumns(a: Surveyed, b: Surveyed): boolean {
  return (
    a.columns.length === b.columns.length &&
    a.columns.every(({ name, type }, index) => b.columns[index]?.name === name && b.columns[index].type === type)
  );
}

/** Whether any query that worked on `old` gives the same column types on `next`. */
export function keepsColumns(next: Surveyed, old: Surveyed): boolean {
  return old.columns.every(({ name, type }) => next.columns.some((kept) => kept.name === name && kept.type === type));
}
