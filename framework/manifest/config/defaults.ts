import type { ProjectNode } from "../nodes.ts";
import type { Dict } from "../project.ts";

const BASE = { enabled: true, tags: [], meta: {} };
const NAMED = { enabled: true, alias: null, schema: null, database: null, tags: [], meta: {}, group: null };

const RELATION = {
  ...NAMED,
  materialized: "view",
  incremental_strategy: null,
  batch_size: null,
  lookback: 1,
  begin: null,
  persist_docs: {},
  "post-hook": [],
  "pre-hook": [],
  quoting: {},
  column_types: {},
  full_refresh: null,
  unique_key: null,
  on_schema_change: "ignore",
  on_configuration_change: "apply",
  grants: {},
  packages: [],
  docs: { show: true, node_color: null },
  contract: { enforced: false, alias_types: true },
  event_time: null,
  concurrent_batches: null,
};

/** dbt's defaults, with every key that its artifacts hold. */
export const DEFAULT_CONFIGS: Readonly<Record<ProjectNode["resourceType"], Dict>> = {
  model: { ...RELATION, access: "protected", freshness: null },
  analysis: RELATION,
  operation: RELATION,
  seed: { ...RELATION, materialized: "seed", quote_columns: null },
  snapshot: {
    ...RELATION,
    materialized: "snapshot",
    strategy: null,
    target_schema: null,
    target_database: null,
    updated_at: null,
    check_cols: null,
    snapshot_meta_column_names: {
      dbt_valid_to: null,
      dbt_valid_from: null,
      dbt_scd_id: null,
      dbt_updated_at: null,
      dbt_is_deleted: null,
    },
    dbt_valid_to_current: null,
  },
  test: {
    ...NAMED,
    schema: "dbt_test__audit",
    materialized: "test",
    severity: "error",
    store_failures: null,
    store_failures_as: null,
    where: null,
    limit: null,
    fail_calc: "count(*)",
    warn_if: "!= 0",
    error_if: "!= 0",
  },
  source: { ...BASE, event_time: null, freshness: {}, loaded_at_field: null, loaded_at_query: null },
  unit_test: BASE,
  exposure: BASE,
  export: BASE,
  semantic_model: BASE,
  metric: BASE,
  saved_query: BASE,
};
