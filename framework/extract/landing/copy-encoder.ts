import { copyValue } from "../../database/copy-text.ts";
import type { SnapshotColumn } from "../snapshot.ts";
import type { Cell, Row } from "../source.ts";

type Value = NonNullable<Cell>;

function hexOf(bytes: Uint8Array): string {
  return (Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)).toString("hex");
}

function textOf(value: Value): string {
  if (typeof value !== "object") return String(value);
  return value instanceof Date ? (value.toJSON() ?? "Invalid Date") : JSON.stringify(value);
}

function arrayText(items: readonly Cell[]): string {
  const quoted = items.map((item) =>
    (item ?? null) === null ? "NULL" : `"${textOf(item as Value).replace(/["\\]/g, "\\$&")}"`,
  );
  return `{${quoted.join(",")}}`;
}

const NUL_IN_JSON = /(?<!\\)((?:\\\\)*)\\u0000/g;

/** Turns rows into COPY's text format. */
export class CopyEncoder {
  /** Postgres can store no NUL character, so each becomes U+FFFD. */
  hasReplacedNul = false;
  #encoders: ((value: Value) => string)[] = [];

  useColumns(columns: readonly SnapshotColumn[]): void {
    this.#encoders = columns.map((column) => this.#encoderOf(column));
  }

  encode(rows: readonly Row[], start: number, end: number): string {
    const encoders = this.#encoders;
    let text = "";
    for (let index = start; index < end; index++) {
      const row = rows[index] as Row;
      for (let position = 0; position < encoders.length; position++) {
        const value = row[position];
        if (position > 0) text += "\t";
        text += value === null || value === undefined ? "\\N" : (encoders[position] as (value: Value) => string)(value);
      }
      text += "\n";
    }
    return text.includes("\0") ? this.#replaceNul(text, /\0/g, "\uFFFD") : text;
  }

  #encoderOf({ type }: SnapshotColumn): (value: Value) => string {
    const plain = (value: Value): string => (typeof value === "number" ? String(value) : copyValue(textOf(value)));
    switch (type) {
      case "geometry":
        return (value) => (value instanceof Uint8Array ? hexOf(value) : plain(value));
      case "bytea":
        return (value) => (value instanceof Uint8Array ? `\\\\x${hexOf(value)}` : plain(value));
      case "text[]":
      case "bigint[]":
        return (value) => plain(Array.isArray(value) ? arrayText(value) : value);
      case "jsonb":
        return (value) => {
          const json = value instanceof Date ? JSON.stringify(value) : textOf(value);
          return copyValue(json.includes("\\u0000") ? this.#replaceNul(json, NUL_IN_JSON, "$1\uFFFD") : json);
        };
      default:
        return plain;
    }
  }

  #replaceNul(text: string, pattern: RegExp, replacement: string): string {
    const replaced = text.replace(pattern, replacement);
    this.hasReplacedNul ||= replaced !== text;
    return replaced;
  }
}
