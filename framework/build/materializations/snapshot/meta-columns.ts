import type { SnapshotConfig } from "../../../manifest/node-config.ts";

/** The snapshot's own columns, as SQL. */
export interface MetaColumns {
  readonly scdId: string;
  readonly updatedAt: string;
  readonly validFrom: string;
  readonly validTo: string;
  readonly isDeleted: string;
}

export function metaColumnsOf({ snapshot_meta_column_names: names }: SnapshotConfig): MetaColumns {
  const named = (column: string): string => names[column] || column;
  return {
    scdId: named("dbt_scd_id"),
    updatedAt: named("dbt_updated_at"),
    validFrom: named("dbt_valid_from"),
    validTo: named("dbt_valid_to"),
    isDeleted: named("dbt_is_deleted"),
  };
}
