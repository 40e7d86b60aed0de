import type { SourceLocation } from "../errors/error.ts";

export interface Hook {
  /** A template, rendered when the hook runs. */
  readonly sql: string;
  readonly transaction: boolean;
  readonly location?: SourceLocation;
}

export interface IndexConfig {
  readonly columns: readonly string[];
  readonly unique?: boolean;
  readonly type?: string;
  readonly name?: string;
  readonly where?: string;
  readonly include?: readonly string[];
}

/** Config after dbt's precedence and defaults, under dbt's keys. Users' own keys are kept. */
export interface BaseConfig {
  readonly enabled: boolean;
  readonly tags: readonly string[];
  readonly meta: Readonly<Record<string, unknown>>;
  readonly [key: string]: unknown;
}

/** What models, seeds and snapshots share. */
export interface RelationConfig extends BaseConfig {
  readonly materialized: string;
  readonly "pre-hook": readonly Hook[];
  readonly "post-hook": readonly Hook[];
  readonly grants: Readonly<Record<string, readonly string[]>>;
  readonly persist_docs: { readonly relation?: boolean; readonly columns?: boolean };
  readonly contract: { readonly enforced: boolean; readonly alias_types: boolean };
  readonly full_refresh: boolean | null;
  readonly unique_key: string | readonly string[] | null;
  readonly event_time: string | null;
  readonly indexes?: readonly IndexConfig[];
  /** `false` turns off the automatic GiST index on geometry columns. */
  readonly spatial_index?: boolean;
  readonly unlogged?: boolean;
  readonly sql_header?: string | null;
  /** Seconds that publishing waits for readers to let go. */
  readonly lock_wait_seconds?: number;
}

export interface ModelConfig extends RelationConfig {
  readonly incremental_strategy: string | null;
  readonly on_schema_change: "ignore" | "fail" | "append_new_columns" | "sync_all_columns";
  readonly on_configuration_change: "apply" | "continue" | "fail";
  readonly incremental_predicates?: readonly string[] | null;
  readonly merge_update_columns?: readonly string[] | null;
  readonly merge_exclude_columns?: readonly string[] | null;
  readonly batch_size: "hour" | "day" | "month" | "year" | null;
  readonly lookback: number;
  readonly begin: string | null;
}

export interface SeedConfig extends RelationConfig {
  readonly column_types: Readonly<Record<string, string>>;
  readonly quote_columns: boolean | null;
  /** Absent unless the user set it. */
  readonly delimiter?: string;
  readonly encoding?: string;
  /** Lines above the header. */
  readonly skip_rows?: number;
}

export interface SnapshotConfig extends RelationConfig {
  readonly strategy: string;
  readonly updated_at: string | null;
  readonly check_cols: "all" | readonly string[] | null;
  readonly invalidate_hard_deletes?: boolean;
  readonly hard_deletes?: "ignore" | "invalidate" | "new_record" | null;
  readonly dbt_valid_to_current: string | null;
  readonly snapshot_meta_column_names: Readonly<Record<string, string | null>>;
}

export interface TestConfig extends BaseConfig {
  readonly severity: "error" | "warn";
  readonly where: string | null;
  readonly limit: number | null;
  readonly fail_calc: string;
  readonly warn_if: string;
  readonly error_if: string;
  readonly store_failures: boolean | null;
  readonly store_failures_as: "table" | "view" | "ephemeral" | null;
}
