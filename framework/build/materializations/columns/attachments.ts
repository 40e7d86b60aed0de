import { planIndexesAside, readIndexNames } from "../../../database/publish/inner-names.ts";
import { quoteIdentifier, quoteRelation } from "../../../database/quote.ts";
import type { Job } from "../materialization.ts";

interface Attachment {
  readonly kind: "constraint" | "index" | "trigger";
  readonly name: string;

  /** As Postgres prints it, with `table` as the table's name. */
  readonly definition: string;
  readonly table: string;
  readonly columns: readonly string[];
}

const ATTACHMENTS = `
with attachments as (
  select 'constraint' as kind, 'pg_constraint'::regclass as catalog, oid, conname as name,
     pg_get_constraintdef(oid) as definition,
    case when contype = 'f' then 2 else 0 end as step
  from pg_constraint where conrelid = $1::text::regclass and contype in ('p', 'u', 'x', 'c', 'f')
  union all
  select 'index', 'pg_class'::regclass, indexrelid, relname, pg_get_indexdef(indexrelid, 0, true), 1
  from pg_index join pg_class on pg_class.oid = indexrelid
  where indrelid = $1::text::regclass and indisvalid
    and not exists (select from pg_constraint where conindid = indexrelid and contype in ('p', 'u', 'x'))
  union all
  select 'trigger', 'pg_trigger'::regclass, oid, tgname, pg_get_triggerdef(oid, true), 3
  from pg_trigger where tgrelid = $1::text::regclass and not tgisinternal and tgenabled <> 'D'
)
select kind, name::text,  definition, $1::text::regclass::text as table,
  array(
    select attname::text from pg_depend join pg_attribute on attrelid = refobjid and attnum = refobjsubid
    where classid = catalog and objid = attachments.oid and refobjid = $1::text::regclass
  ) as columns
from attachments order by step, name`;

function recreate({ kind, name, definition, table }: Attachment, draft: string): string {
  if (kind !== "constraint") return definition.replace(` ON ${table} `, () => ` ON ${draft} `);
  const body = definition.replace(` REFERENCES ${table}(`, () => ` REFERENCES ${draft}(`);
  return `alter table ${draft} add constraint ${quoteIdentifier(name)} ${body}`;
}

/** Statements that give the draft the target's constraints, indexes and triggers, except those on dropped columns. */
export async function planAttachments(job: Job, droppedColumns: readonly string[]): Promise<string[]> {
  const { rows } = await job.connection.query<Attachment>(ATTACHMENTS, [quoteRelation(job.target)]);
  const kept = rows.filter(({ columns }) => !columns.some((column) => droppedColumns.includes(column)));
  return [
    ...planIndexesAside(job.target.schema, await readIndexNames(job.connection, job.target)),
    ...kept.map((attachment) => recreate(attachment, quoteRelation(job.draft))),
  ];
}
