import { columnList, type TableColumn } from "../columns/table-columns.ts";
import { keyAlias, keyColumns, keyExistsIn, type KeyPart, sameKey } from "../unique-key.ts";
import type { MetaColumns } from "./meta-columns.ts";
import { NEW, OLD, type SnapshotStrategy } from "./strategy.ts";

export const SOURCE = "pg_temp.tsdbt_snapshot_source";
export const CHANGES = "pg_temp.tsdbt_snapshot_changes";

/** All that the statements of one run are made from. Everything but `columns` is SQL. */
export interface Versioning {
  readonly strategy: SnapshotStrategy;
  readonly meta: MetaColumns;
  /** The source's columns. */
  readonly columns: readonly TableColumn[];
  /** What `valid_to` holds while a version is current. */
  readonly openEnd: string;
}

function ownColumns({ strategy, meta }: Versioning): string[] {
  const columns = [meta.scdId, meta.updatedAt, meta.validFrom, meta.validTo];
  return strategy.hardDeletes === "new_record" ? [...columns, meta.isDeleted] : columns;
}

function allColumns(versioning: Versioning): string {
  return [columnList(versioning.columns), ...ownColumns(versioning)].join(", ");
}

export function missingOwnColumns(versioning: Versioning, has: (column: string) => boolean): string[] {
  return ownColumns(versioning).filter((column) => !has(column));
}

/** Selects a first or next version of each row in the source. */
export function selectVersions(versioning: Versioning): string {
  const { strategy, openEnd } = versioning;
  const time = strategy.updatedAt;
  // The nullif gives the open end the type of the other times.
  const values = [strategy.scdId, time, time, `coalesce(nullif(${time}, ${time}), ${openEnd})`, "'False'"];
  const own = ownColumns(versioning).map((column, index) => `${values[index]} as ${column}`);
  return `select *, ${own.join(", ")} from ${SOURCE}`;
}

function isCurrent({ meta, openEnd }: Versioning): string {
  return `(${meta.validTo} is null or ${meta.validTo} = ${openEnd})`;
}

/** Pairs each new or changed row of the source with the version that it ends, if any. */
export function planChanges(versioning: Versioning, table: string, key: readonly KeyPart[]): string[] {
  const { strategy, meta } = versioning;
  const keys = keyColumns(strategy.key);
  const cameBack = strategy.hardDeletes === "new_record" ? ` or ${OLD}.${meta.isDeleted} = 'True'` : "";
  return [
    `create temporary table ${CHANGES} as
select ${NEW}.tsdbt_row as source_row, ${OLD}.tsdbt_table as old_table, ${OLD}.tsdbt_row as old_row, ${NEW}.tsdbt_updated_at as ended_at
from (select *, ctid as tsdbt_row, ${strategy.updatedAt} as tsdbt_updated_at, ${keys} from ${SOURCE}) as ${NEW}
left join (select *, tableoid as tsdbt_table, ctid as tsdbt_row, ${keys} from ${table} where ${isCurrent(versioning)}) as ${OLD}
  on ${sameKey(key, (_, index) => [`${OLD}.${keyAlias(index)}`, `${NEW}.${keyAlias(index)}`])}
where ${OLD}.tsdbt_row is null or (${strategy.rowChanged}\n)${cameBack}`,
    `analyze ${CHANGES}`,
  ];
}

/** Ends the current versions whose key has left the source, and under `new_record` adds a version that says so. */
export function planDeletions(
  versioning: Versioning,
  table: string,
  key: readonly KeyPart[],
  marker: { readonly time: string; readonly scdId: string },
): string[] {
  const { strategy, meta, columns, openEnd } = versioning;
  if (strategy.hardDeletes === "ignore") return [];
  const end = `update ${table} set ${meta.validTo} = ${marker.time} where ${isCurrent(versioning)} and not ${keyExistsIn(SOURCE, key)}`;
  if (strategy.hardDeletes === "invalidate") return [end];
  return [
    `with gone as (${end} and ${meta.isDeleted} is distinct from 'True' returning *)
insert into ${table} (${allColumns(versioning)})
select ${columnList(columns)}, ${marker.scdId}, ${marker.time}, ${marker.time}, ${openEnd}, 'True' from gone`,
  ];
}

/** Ends versions before it adds their successors, so that a unique index on current rows holds throughout. */
export function planVersions(versioning: Versioning, table: string): string[] {
  return [
    `update ${table} as history set ${versioning.meta.validTo} = changes.ended_at from ${CHANGES} as changes
where history.ctid = changes.old_row and history.tableoid = changes.old_table`,
    `insert into ${table} (${allColumns(versioning)})
${selectVersions(versioning)} where ctid in (select source_row from ${CHANGES})`,
  ];
}
