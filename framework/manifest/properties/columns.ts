import type { ColumnDoc, Constraint } from "../nodes.ts";
import { distinct, isDict, listOf } from "../plain-data.ts";
import type { ColumnSpec, ConstraintSpec } from "./shapes.ts";

export function readColumn(spec: ColumnSpec): ColumnDoc {
  const { meta, tags } = spec.config ?? {};
  return {
    name: spec.name,
    description: spec.description ?? "",
    dataType: spec.data_type ?? undefined,
    quote: spec.quote ?? undefined,
    granularity: spec.granularity,
    constraints: spec.constraints?.map(readConstraint) ?? [],
    meta: { ...spec.meta, ...(isDict(meta) ? meta : {}) },
    tags: distinct([...listOf(spec.tags), ...listOf(tags).map(String)]),
  };
}

export function readConstraint(spec: ConstraintSpec): Constraint {
  return {
    type: spec.type,
    name: spec.name ?? undefined,
    expression: spec.expression ?? undefined,
    columns: spec.columns ?? undefined,
    to: spec.to ?? undefined,
    toColumns: spec.to_columns ?? undefined,
  };
}
