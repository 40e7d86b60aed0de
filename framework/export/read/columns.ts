import type { Connection } from "../../database/connection.ts";
import { quoteIdentifier } from "../../database/quote.ts";

export type Kind =
  | "boolean"
  | "integer"
  | "bigint"
  | "real"
  | "double"
  | "decimal"
  | "date"
  | "timestamp"
  | "timestamptz"
  | "bytes"
  | "json"
  | "array"
  | "geometry"
  | "text";

export interface Column {
  readonly name: string;
  /** As written in DDL, with a domain replaced by its base type. */
  readonly type: string;
  readonly kind: Kind;
  /** Of an array, if its elements are of a type that has a kind of its own. */
  readonly elementKind?: Kind;
  /** Its value in a query on the relation as `source`. */
  readonly sql: string;
}

const KINDS: ReadonlyMap<string, Kind> = new Map([
  ["bool", "boolean"],
  ["int2", "integer"],
  ["int4", "integer"],
  ["int8", "bigint"],
  ["float4", "real"],
  ["float8", "double"],
  ["numeric", "decimal"],
  ["money", "decimal"],
  ["date", "date"],
  ["timestamp", "timestamp"],
  ["timestamptz", "timestamptz"],
  ["bytea", "bytes"],
  ["json", "json"],
  ["jsonb", "json"],
  ["geometry", "geometry"],
  ["geography", "geometry"],
  ["text", "text"],
  ["varchar", "text"],
]);

const CASTS: Partial<Record<Kind, string>> = { integer: "::int4", decimal: "::numeric", geometry: "::geometry" };

const COLUMNS = `with recursive columns (place, name, type_oid, modifier) as (
    select attnum, attname, atttypid, atttypmod from pg_catalog.pg_attribute
    where attrelid = $1::regclass and attnum > 0 and not attisdropped
    union all
    select place, name, typbasetype, typtypmod from columns join pg_catalog.pg_type on oid = type_oid and typtype = 'd'
  )
  select name, format_type(type_oid, modifier) as type, t.typname as "typeName", t.typcategory as category,
    (select typname from pg_catalog.pg_type where oid = t.typelem) as "elementName"
  from columns join pg_catalog.pg_type t on t.oid = type_oid and t.typtype <> 'd'
  order by place`;

export async function readExportColumns(connection: Connection, from: string): Promise<Column[]> {
  type Row = Record<"name" | "type" | "typeName" | "category", string> & { elementName: string | null };
  const { rows } = await connection.query<Row>(COLUMNS, [from]);
  return rows.map(({ name, type, typeName, category, elementName }): Column => {
    const sql = `source.${quoteIdentifier(name)}`;
    if (category === "A") return { name, type, kind: "array", elementKind: KINDS.get(elementName ?? ""), sql };
    const kind = category === "C" ? "json" : KINDS.get(typeName);
    // concat() prints a value as psql does. A cast would trim a char(n) and add a mask to an address.
    if (kind === undefined)
      return { name, type, kind: "text", sql: `(case when ${sql} is not null then concat(${sql}) end)` };
    return { name, type, kind, sql: sql + (CASTS[kind] ?? "") };
  });
}

/** JSON on one line. A `json` value keeps the line breaks that it was written with. */
export function jsonTextOf({ sql }: Column): string {
  return `translate(to_json(${sql})::text, E'\\n\\r', '  ')`;
}

/** The value as text that loses nothing, whatever the session's date style and time zone. */
export function textOf(column: Column): string {
  const { kind, sql } = column;
  const iso = (value: string): string => `btrim(to_json(${value})::text, '"')`;
  switch (kind) {
    case "date":
    case "timestamp":
      return iso(sql);
    case "timestamptz":
      // An offset has no place after "infinity", and stands before "BC".
      return `replace(replace(${iso(`${sql} at time zone 'UTC'`)} || '+00:00', 'y+00:00', 'y'), ' BC+00:00', '+00:00 BC')`;
    case "json":
    case "array":
      return jsonTextOf(column);
    case "geometry":
      return `st_astext(${sql}, 25)`;
    default:
      return `${sql}::text`;
  }
}

export function asText(column: Column): Column {
  return { name: column.name, type: "text", kind: "text", sql: textOf(column) };
}
