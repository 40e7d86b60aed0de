import { quoteIdentifier, quoteLiteral } from "../../database/quote.ts";
import type { SnapshotColumn } from "../snapshot.ts";

/** A value as text that cannot run into its neighbours, by immutable functions only. */
function spelling({ rawName, type }: SnapshotColumn): string {
  const column = quoteIdentifier(rawName);
  switch (type) {
    case "text":
    case "jsonb":
      return `quote_literal(${column}::text)`;
    case "numeric":
      return `trim_scale(${column})::text`;
    case "date":
      return `encode(date_send(${column}), 'hex')`;
    case "timestamp without time zone":
      return `encode(timestamp_send(${column}), 'hex')`;
    case "timestamp with time zone":
      return `encode(timestamp_send(${column} at time zone 'UTC'), 'hex')`;
    case "geometry":
    case "bytea":
      return `md5(${column}::bytea)`;
    case "text[]":
    case "bigint[]":
      return `hash_array_extended(${column}, 0)::text`;
    default:
      return `${column}::text`;
  }
}

/** Joined as a tree, so that a wide row is not copied once for each column. */
function joined(parts: readonly string[]): string {
  if (parts.length <= 1) return parts[0] ?? "''";
  const half = parts.length >> 1;
  return `(${joined(parts.slice(0, half))} || ${joined(parts.slice(half))})`;
}

/**
 * SQL for `_record_hash`. Nulls and the order of columns leave no trace in it, so a new empty column changes no hash.
 * It is immutable, so Postgres can compute it during COPY as a generated column.
 */
export function recordHash(columns: readonly SnapshotColumn[]): string {
  const parts = columns
    .toSorted((a, b) => (a.rawName < b.rawName ? -1 : 1))
    .map((column) => `coalesce(${quoteLiteral(` ${column.rawName}=`)} || ${spelling(column)}, '')`);
  return `md5(${joined(parts)})`;
}

/** The columns in which a new value is a change of the record. */
export function hashedColumns(loaded: readonly SnapshotColumn[], key: readonly SnapshotColumn[]): SnapshotColumn[] {
  return loaded.filter((column) => !column.volatile || key.some(({ rawName }) => rawName === column.rawName));
}
