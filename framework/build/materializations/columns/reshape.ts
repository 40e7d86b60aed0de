import { quoteIdentifier, quoteLiteral, quoteRelation } from "../../../database/quote.ts";
import { type Job, NeedsLatestRows, type Written } from "../materialization.ts";
import { refusal } from "../steps.ts";
import { planAttachments } from "./attachments.ts";
import { type ColumnChanges, describeChanges, textLimit } from "./column-changes.ts";
import { columnList, columnNamed, type TableColumn } from "./table-columns.ts";

function planRetype(table: string, { name, type, notNull }: TableColumn): string[] {
  const column = quoteIdentifier(name);
  // A cast to limited text would cut long values silently, where an assignment refuses them.
  const value = `${column}::${textLimit(type) === undefined ? type : "text"}`;
  return [
    `alter table ${table} add column tsdbt_retyped ${type}`,
    `alter table ${table} alter column tsdbt_retyped type ${type} using ${value}`,
    `alter table ${table} drop column ${column}`,
    `alter table ${table} rename column tsdbt_retyped to ${column}`,
    ...(notNull ? [`alter table ${table} alter column ${column} set not null`] : []),
  ];
}

function planChanges(table: string, { widened, added, dropped = [], retyped = [] }: ColumnChanges): string[] {
  return [
    ...widened.flatMap((column) => planRetype(table, column)),
    ...added.map(({ name, type }) => `alter table ${table} add column ${quoteIdentifier(name)} ${type}`),
    ...dropped.map(({ name }) => `alter table ${table} drop column ${quoteIdentifier(name)}`),
    ...retyped.flatMap((column) => planRetype(table, column)),
  ];
}

interface Storage {
  readonly unlogged: boolean;
  readonly inherits: boolean;
  readonly options: string | null;
  readonly counters: readonly { column: string; sequence: string; identity: boolean }[];
}

const STORAGE = `
select relpersistence = 'u' as unlogged, array_to_string(reloptions, ', ') as options,
  relkind = 'p' or exists (select from pg_inherits where pg_class.oid in (inhrelid, inhparent)) as inherits,
  (
    select coalesce(json_agg(json_build_object('column', attname, 'sequence', sequence, 'identity', attidentity <> '')), '[]')
    from pg_attribute, pg_get_serial_sequence($1::text, case when attnum > 0 and not attisdropped then attname::text end) as sequence
    where attrelid = pg_class.oid and sequence is not null
  ) as counters
from pg_class where oid = $1::text::regclass`;

async function planCopy(job: Job, columns: readonly TableColumn[], changes: ColumnChanges): Promise<string[]> {
  const [target, draft] = [quoteRelation(job.target), quoteRelation(job.draft)];
  const [storage] = (await job.connection.query<Storage>(STORAGE, [target])).rows;
  if (storage === undefined || storage.inherits) {
    throw refusal(
      job,
      "data",
      `The columns of '${job.node.name}' have changed, but its table is partitioned or inherits.`,
      {
        details: describeChanges(changes),
        hint: "Such a table cannot be copied faithfully. Alter its columns yourself, then run again.",
      },
    );
  }
  const stored = columnList(columns.filter(({ generated }) => !generated));
  const like = `like ${target} including all excluding indexes excluding constraints excluding statistics`;
  const counters = storage.counters.filter(({ column }) => !columnNamed(changes.dropped ?? [], column));
  return [
    // Readers carry on; a writer's rows would be missing from the copy.
    `lock table ${target} in share mode`,
    `create ${storage.unlogged ? "unlogged " : ""}table ${draft} (${like})${storage.options ? ` with (${storage.options})` : ""}`,
    // With this, a policy that would hide rows from the copy raises an error instead.
    "set local row_security = off",
    `insert into ${draft} (${stored}) overriding system value select ${stored} from ${target}`,
    "set local row_security to default",
    ...counters.map(({ column, sequence, identity }) =>
      identity
        ? `select setval(pg_get_serial_sequence(${quoteLiteral(draft)}, ${quoteLiteral(column)}), last_value, is_called) from ${sequence}`
        : `alter sequence ${sequence} owned by ${draft}.${quoteIdentifier(column)}`,
    ),
  ];
}

/**
 * Changes the columns of the table at `place`, and returns where the table is afterwards.
 * Altering the target would block its readers until the commit, so it is copied to the draft first.
 */
export async function reshape(
  job: Job,
  place: Written["place"],
  columns: readonly TableColumn[],
  changes: ColumnChanges,
): Promise<Written["place"]> {
  const draft = quoteRelation(job.draft);
  const alterations = planChanges(draft, changes);
  if (alterations.length === 0) return place;
  if (place === "draft") {
    await job.run(...alterations);
  } else {
    // A copy from a snapshot would lose rows that others wrote since.
    if (job.inSnapshot) throw new NeedsLatestRows();
    const dropped = (changes.dropped ?? []).map(({ name }) => name);
    const copy = await planCopy(job, columns, changes);
    await job.run(...copy, ...alterations, ...(await planAttachments(job, dropped)), `analyze ${draft}`);
  }
  return "draft";
}
