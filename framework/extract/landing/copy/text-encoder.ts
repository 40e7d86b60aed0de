import { copyRow } from "../../../database/copy-text.ts";
import type { Cell, ColumnType, Row } from "../../source.ts";

type Value = NonNullable<Cell>;

/** About what a socket takes at once, so that Postgres works on one chunk while the next is made. */
const CHUNK_LENGTH = 64 * 1024;
const NUL_IN_JSON = /(?<!\\)((?:\\\\)*)\\u0000/g;

function textOf(value: Value): string {
  if (typeof value !== "object") return String(value);
  return value instanceof Date ? (value.toJSON() ?? "Invalid Date") : JSON.stringify(value);
}

function arrayText(items: readonly Cell[]): string {
  const quote = (item: Cell): string =>
    item === null || item === undefined ? "NULL" : `"${textOf(item).replace(/["\\]/g, "\\$&")}"`;
  return `{${items.map(quote).join(",")}}`;
}

function inputOf(value: Cell, type: ColumnType): string | null {
  if (value === null || value === undefined) return null;
  if (value instanceof Uint8Array) return (type === "geometry" ? "" : "\\x") + Buffer.from(value).toString("hex");
  if (type !== "jsonb") return Array.isArray(value) && type.endsWith("[]") ? arrayText(value) : textOf(value);
  const json = value instanceof Date ? JSON.stringify(value) : textOf(value);
  return json.includes("\\u0000") ? json.replace(NUL_IN_JSON, "$1\0") : json;
}

/** Writes rows in COPY's text format, in which Postgres parses, or refuses, any value as it would in SQL. */
export class TextCopyEncoder {
  /** Postgres can store no NUL character, so each becomes U+FFFD. */
  hasReplacedNul = false;

  *encode(types: readonly ColumnType[], rows: readonly Row[]): Iterable<Uint8Array> {
    let chunk = "";
    for (const row of rows) {
      chunk += copyRow(types.map((type, position) => inputOf(row[position], type)));
      if (chunk.length < CHUNK_LENGTH && row !== rows.at(-1)) continue;
      this.hasReplacedNul ||= chunk.includes("\0");
      yield Buffer.from(chunk.replaceAll("\0", "\uFFFD"));
      chunk = "";
    }
  }
}
