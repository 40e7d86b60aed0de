import { DRAFT_SUFFIX, fitName } from "../../database/publish/names.ts";
import { isRefusal, wouldBreak } from "../../database/publish/refusals.ts";
import { quoteIdentifier, quoteRelation, type RelationName } from "../../database/quote.ts";
import { withSavepoint } from "../../database/savepoint.ts";
import type { Landing } from "./landing.ts";

/** A constraint, default or trigger that someone gave a raw table. */
export interface TableRule {
  readonly kind: "generated" | "default" | "identity" | "not null" | "unique" | "constraint" | "trigger";
  readonly name: string;
  readonly columns: readonly string[];
  /** For `unique`, which is any constraint with an index, its definition. Otherwise statements on the draft. */
  readonly sql: string;
}

const RULES = `
  with target as (select $1::text::regclass as oid, $2::text as draft),
  columns as (
    select attnum, attname::text, attnotnull, attidentity, attgenerated, format_type(atttypid, atttypmod) as type,
      pg_get_expr(adbin, adrelid) as expression, format('alter table %s alter %I', draft, attname) as altering
    from target join pg_attribute on attrelid = target.oid left join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)
    where attnum > 0 and not attisdropped)
  select 1 as step, 'generated' as kind, attname as name,
    array(select attname from columns as used where used.attname = columns.attname
      or columns.expression ~ ('\\m' || regexp_replace(used.attname, '\\W', '.', 'g') || '\\M')) as columns,
    format('alter table %1$s drop %2$I, add %2$I %3$s generated always as (%4$s) stored', draft, attname, type, expression) as sql
  from columns, target where attgenerated <> ''
  union all
  select 2, 'default', attname, array[attname], altering || ' set default ' || expression
  from columns where expression is not null and attgenerated = ''
  union all
  select 3, 'not null', attname, array[attname], altering || ' set not null' from columns where attnotnull
  union all
  select 4, 'identity', attname, array[attname],
    format('%s add generated %s as identity (start %s increment %s)', altering,
      case attidentity when 'a' then 'always' else 'by default' end,
      coalesce(pg_sequence_last_value(seqrelid) + seqincrement, seqstart), seqincrement)
  from columns join pg_sequence on seqrelid = pg_get_serial_sequence($1, attname)::regclass where attidentity <> ''
  union all
  select case contype when 'f' then 6 else 5 end, case when contype in ('c', 'f') then 'constraint' else 'unique' end,
    conname::text, array(select attname from columns where attnum = any (conkey)),
    case when contype in ('c', 'f') then format('alter table %s add constraint %I ', draft, conname) else '' end
      || replace(pg_get_constraintdef(k.oid), 'REFERENCES ' || target.oid::text || '(', 'REFERENCES ' || draft || '(')
  from target join pg_constraint k on conrelid = target.oid where contype in ('c', 'f', 'p', 'u', 'x')
  union all
  select 7, 'trigger', tgname::text, array(select attname from columns where attnum = any (tgattr)),
    replace(pg_get_triggerdef(t.oid), format(' ON %s.%I ', relnamespace::regnamespace, relname), ' ON ' || draft || ' ')
      || format('; alter table %s %s trigger %I', draft, case tgenabled
        when 'D' then 'disable' when 'R' then 'enable replica' when 'A' then 'enable always' else 'enable' end, tgname)
  from target join pg_trigger t on tgrelid = target.oid join pg_class c on c.oid = tgrelid where not tgisinternal
  order by step, name`;

/** The raw table's rules, spelled for `draft`, in the order in which they can be made. */
export async function readRules({ connection, table }: Landing, draft: RelationName): Promise<TableRule[]> {
  return [...(await connection.query<TableRule>(RULES, [table.relation, draft].map(quoteRelation))).rows];
}

export function describeRule({ kind, name }: TableRule): string {
  if (kind === "generated") return `the expression of ${name}`;
  if (kind === "unique" || kind === "constraint") return `constraint ${name}`;
  return kind === "trigger" ? `trigger ${name}` : `${kind} on ${name}`;
}

/** Gives a draft these rules. One that it does not meet stops the work, unless `onUnmet` is told of it instead. */
export async function applyRules(
  { connection, table }: Landing,
  draft: RelationName,
  rules: readonly TableRule[],
  onUnmet?: (rule: TableRule) => void,
): Promise<void> {
  for (const rule of rules) {
    // An index's name is taken throughout the schema, so it gets its own back when the draft is published.
    const name = quoteIdentifier(fitName(rule.name, DRAFT_SUFFIX));
    const sql =
      rule.kind === "unique" ? `alter table ${quoteRelation(draft)} add constraint ${name} ${rule.sql}` : rule.sql;
    await withSavepoint(connection, () => connection.execute(sql)).catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      if (onUnmet === undefined) throw wouldBreak(table.relation, describeRule(rule), error);
      onUnmet(rule);
    });
  }
}
