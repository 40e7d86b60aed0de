import type { Result, TextRow } from "../../../database/connection.ts";
import { quoteIdentifier, quoteLiteral } from "../../../database/quote.ts";

export interface TableColumn {
  readonly name: string;
  /** As `format_type` spells it, with its size or SRID. */
  readonly type: string;
  readonly notNull: boolean;
  readonly generated: boolean;
}

/** A statement that can share a round trip with the one that creates `relation`. */
export function selectColumns(relation: string): string {
  return `select attname, format_type(atttypid, atttypmod), attnotnull, attgenerated <> ''
from pg_attribute where attrelid = ${quoteLiteral(relation)}::regclass and attnum > 0 and not attisdropped order by attnum`;
}

export function columnsFrom(result: Result<TextRow> | undefined): TableColumn[] {
  return (result?.rows ?? []).map(([name, type, notNull, generated]) => ({
    name: name ?? "",
    type: type ?? "",
    notNull: notNull === "t",
    generated: generated === "t",
  }));
}

export function columnList(columns: readonly Pick<TableColumn, "name">[]): string {
  return columns.map(({ name }) => quoteIdentifier(name)).join(", ");
}

export function columnNamed(columns: readonly TableColumn[], name: string): TableColumn | undefined {
  return columns.find((column) => column.name === name);
}

/** The columns of `these` that `those` lack. */
export function missingFrom(those: readonly TableColumn[], these: readonly TableColumn[]): TableColumn[] {
  return these.filter(({ name }) => columnNamed(those, name) === undefined);
}
