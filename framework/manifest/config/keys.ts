import * as z from "zod";
import { dictShape, textsShape, wholeNumberShape } from "../check-shape.ts";
import { listOf } from "../plain-data.ts";

const text = z.string().nullable();
const name = z.union([z.string(), z.int().transform(String)], { error: "must be text" }).nullable();
const flag = z.boolean().nullable();
const list = textsShape.nullable().transform(listOf<string>);
const dict = dictShape.nullable().transform((value) => value ?? {});
const anything = z.unknown();

const index = z.strictObject({
  columns: z.array(z.string()).min(1),
  unique: z.boolean().optional(),
  type: z.string().nullish(),
  name: z.string().optional(),
  where: z.string().optional(),
  include: z.array(z.string()).optional(),
});

/** How each config key that tsdbt or dbt knows is read. Hooks are read apart, since they keep their place. */
export const CONFIG_KEYS: Readonly<Record<string, z.ZodType>> = {
  enabled: z.boolean(),
  alias: name,
  schema: name,
  database: name,
  tags: list,
  meta: dict,
  group: text,
  access: z.enum(["private", "protected", "public"]),
  docs: dict,
  materialized: z.string(),
  persist_docs: z.preprocess(
    (value) => value ?? {},
    z.strictObject({ relation: flag.optional(), columns: flag.optional() }),
  ),
  quoting: dict,
  grants: z.preprocess((value) => value ?? {}, z.record(z.string(), list)),
  contract: z.strictObject({ enforced: z.boolean().optional(), alias_types: z.boolean().optional() }),
  full_refresh: flag,
  unique_key: textsShape.nullable(),
  sql_header: text,
  indexes: z.preprocess((value) => value ?? [], z.array(index)),
  spatial_index: z.boolean(),
  unlogged: flag,
  lock_wait_seconds: z.number().min(0),
  packages: list,
  freshness: dictShape.nullable(),

  incremental_strategy: text,
  incremental_predicates: list,
  merge_update_columns: list,
  merge_exclude_columns: list,
  on_schema_change: z
    .enum(["ignore", "fail", "append_new_columns", "sync_all_columns"])
    .nullable()
    .transform((value) => value ?? "ignore"),
  on_configuration_change: z.enum(["apply", "continue", "fail"]),
  event_time: text,
  // Other adapters take a number here, for seeds. A microbatch model's is checked with its node.
  batch_size: anything,
  lookback: wholeNumberShape,
  // A template may pass a date, which prints as ISO text.
  begin: anything.transform((value): unknown => JSON.parse(JSON.stringify(value ?? null))),
  concurrent_batches: flag,

  column_types: z.preprocess((value) => value ?? {}, z.record(z.string(), z.string())),
  quote_columns: flag,
  delimiter: z.string(),
  encoding: z.string(),
  skip_rows: wholeNumberShape,

  strategy: text,
  updated_at: text,
  check_cols: textsShape.nullable(),
  target_schema: name,
  target_database: name,
  invalidate_hard_deletes: flag,
  hard_deletes: z.enum(["ignore", "invalidate", "new_record"]).nullable(),
  dbt_valid_to_current: text,
  snapshot_meta_column_names: dict,

  severity: z.preprocess(
    (value) => (typeof value === "string" ? value.toLowerCase() : value),
    z.enum(["error", "warn"]),
  ),
  where: text,
  limit: wholeNumberShape.nullable(),
  fail_calc: z.string(),
  warn_if: z.string(),
  error_if: z.string(),
  store_failures: flag,
  store_failures_as: z.enum(["table", "view", "ephemeral"]).nullable(),

  loaded_at_field: text,
  loaded_at_query: text,
};
