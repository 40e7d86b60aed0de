import type { PlainData } from "../context/context.ts";
import { Column } from "../objects/column.ts";
import { EVERY_PART, Relation, type RelationFields } from "../objects/relation.ts";
import { PyDateTime } from "../stdlib/datetime/datetime.ts";
import { Dict } from "../values/collections.ts";
import { fromPlain } from "../values/plain.ts";
import type { Value } from "../values/value.ts";

interface Marked {
  readonly $relation?: Partial<RelationFields>;
  readonly $column?: { readonly name: string; readonly type: string };
}

/** Plain data as template values, where a `Date` is a datetime, `{ $relation }` a Relation and `{ $column }` a Column. */
export function importData(data: unknown): Value {
  if (data instanceof Date) return PyDateTime.fromInstant(data);
  if (Array.isArray(data)) return data.map(importData);
  if (typeof data !== "object" || data === null || Object.getPrototypeOf(data) !== Object.prototype) {
    return fromPlain(data);
  }
  const { $relation, $column } = data as Marked;
  if ($relation)
    return new Relation({ database: null, schema: null, identifier: null, quoting: EVERY_PART, ...$relation });
  if ($column) return Column.ofType($column.name, $column.type);
  const entries = Object.entries(data as PlainData).filter(([, item]) => item !== undefined);
  return new Dict(entries.map(([key, item]) => [key, importData(item)]));
}
