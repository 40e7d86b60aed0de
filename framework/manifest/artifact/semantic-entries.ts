import type { NodeRelation } from "../nodes.ts";
import { isDict, listOf } from "../plain-data.ts";
import type { Dict } from "../project.ts";

type Convert = (value: unknown) => unknown;

/** Each key of an entry, with its default or with how its value is converted. Other keys are left out. */
function shaped(fields: Dict): (value: unknown) => Dict {
  return (value) => {
    const spec = isDict(value) ? value : { name: value };
    const entries = Object.entries(fields).map(([key, field]) => [
      key,
      typeof field === "function" ? (field as Convert)(spec[key]) : (spec[key] ?? field),
    ]);
    return Object.fromEntries(entries) as Dict;
  };
}

const optional =
  (convert: Convert): Convert =>
  (value) =>
    value === undefined || value === null ? null : convert(value);
const each =
  (convert: Convert): Convert =>
  (value) =>
    listOf(value).map(convert);
const text = optional(String);
const word = optional((value) => String(value).toLowerCase());
const filter = optional((value) => ({ where_filters: listOf(value).map((sql) => ({ where_sql_template: sql })) }));

/** `7 days`. */
const window = optional((value) => {
  const [count, unit = ""] = String(value).trim().split(/\s+/);
  return { count: Number(count), granularity: unit.toLowerCase().replace(/s$/, "") };
});

const measureInput = optional(
  shaped({ name: null, filter, alias: null, join_to_timespine: false, fill_nulls_with: null }),
);
const metricInput = optional(shaped({ name: null, filter, alias: null, offset_window: window, offset_to_grain: word }));

const metricParameters = shaped({
  measure: measureInput,
  numerator: metricInput,
  denominator: metricInput,
  expr: text,
  window,
  grain_to_date: word,
  metrics: each(metricInput),
  conversion_type_params: optional(
    shaped({
      base_measure: measureInput,
      conversion_measure: measureInput,
      entity: null,
      calculation: "conversion_rate",
      window,
      constant_properties: null,
    }),
  ),
  cumulative_type_params: optional(shaped({ window, grain_to_date: word, period_agg: "first" })),
});

const ELEMENT = { name: null, description: null, label: null, expr: text, config: shaped({ meta: {} }) };

const semanticModel = shaped({
  model: null,
  label: null,
  defaults: null,
  primary_entity: null,
  metadata: null,
  entities: each(shaped({ ...ELEMENT, type: word, role: null })),
  measures: each(
    shaped({
      ...ELEMENT,
      agg: word,
      create_metric: false,
      agg_params: null,
      agg_time_dimension: null,
      non_additive_dimension: optional(shaped({ name: null, window_choice: word, window_groupings: [] })),
    }),
  ),
  dimensions: each(
    shaped({
      ...ELEMENT,
      type: word,
      is_partition: false,
      metadata: null,
      type_params: optional(shaped({ time_granularity: word, validity_params: null })),
    }),
  ),
});

/** These give the keys that `manifest.json` and `graph` have for a kind of node, from its YAML. */
export function semanticModelKeys(spec: Dict, relation: NodeRelation | undefined): Dict {
  const { database, schema: schema_name, identifier: alias } = relation ?? {};
  return { ...semanticModel(spec), node_relation: relation ? { alias, schema_name, database } : null };
}

export const metricKeys = shaped({
  label: "",
  type: word,
  type_params: (value: unknown) => metricParameters(value ?? {}),
  filter,
  time_granularity: word,
  metadata: null,
});

export const savedQueryKeys = shaped({
  label: null,
  metadata: null,
  query_params: shaped({ metrics: [], group_by: [], where: filter, order_by: [], limit: null }),
  exports: each(shaped({ name: null, config: shaped({ export_as: "table", alias: null }) })),
});
