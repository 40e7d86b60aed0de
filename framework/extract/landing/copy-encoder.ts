import { copyValue } from "../../database/copy-text.ts";
import type { Cell, Column, ColumnType, Row } from "../source.ts";

type Value = NonNullable<Cell>;

/** About what a socket takes at once, so that Postgres works on one chunk while the next is made. */
const CHUNK_BYTES = 64 * 1024;
/** Up to this length, a loop is quicker than a call into Node. */
const SHORT_TEXT = 64;
const [TAB, NEWLINE, SPACE, COMMA, ZERO, CAPITAL_N, BACKSLASH, LAST_ASCII] = [9, 10, 32, 44, 48, 78, 92, 127];
const HEX_PAIRS = Uint16Array.from({ length: 256 }, (_, byte) =>
  Buffer.from(byte.toString(16).padStart(2, "0")).readUint16LE(),
);
const NUL_IN_JSON = /(?<!\\)((?:\\\\)*)\\u0000/g;

function textOf(value: Value): string {
  if (typeof value !== "object") return String(value);
  return value instanceof Date ? (value.toJSON() ?? "Invalid Date") : JSON.stringify(value);
}

function isWholeNumber(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

function arrayText(items: readonly Cell[]): string {
  const quote = (item: Cell): string =>
    item === null || item === undefined ? "NULL" : `"${textOf(item).replace(/["\\]/g, "\\$&")}"`;
  return `{${items.map(quote).join(",")}}`;
}

/**
 * Writes rows in COPY's text format, straight into bytes. Text lets Postgres parse every type as it would in SQL;
 * the binary format would save it little, and need a parser here for each type.
 */
export class CopyEncoder {
  /** Postgres can store no NUL character, so each becomes U+FFFD. */
  hasReplacedNul = false;
  #bytes = Buffer.alloc(0);
  #view = new DataView(new ArrayBuffer(0));
  #length = 0;

  *encode(columns: readonly Pick<Column, "type">[], rows: readonly Row[]): Iterable<Uint8Array> {
    const types = columns.map(({ type }) => type);
    for (let index = 0; index < rows.length;) {
      index = this.#writeRows(types, rows, index);
      yield this.#take();
    }
  }

  /** Fills one chunk, and returns the index of the first row left. */
  #writeRows(types: readonly ColumnType[], rows: readonly Row[], start: number): number {
    let index = start;
    for (; index < rows.length && this.#length < CHUNK_BYTES; index++) {
      const row = rows[index] as Row;
      for (let position = 0; position < types.length; position++) {
        const value = row[position];
        const type = types[position] as ColumnType;
        if (typeof value === "string" && type !== "jsonb") this.#writeText(value);
        else this.#writeOther(value, type);
        this.#bytes[this.#length++] = TAB;
      }
      if (types.length === 0) this.#reserve(0);
      else this.#length--;
      this.#bytes[this.#length++] = NEWLINE;
    }
    return index;
  }

  #writeOther(value: Cell, type: ColumnType): void {
    if (value === null || value === undefined) {
      this.#reserve(2);
      this.#bytes[this.#length++] = BACKSLASH;
      this.#bytes[this.#length++] = CAPITAL_N;
    } else if (value instanceof Uint8Array) {
      if (type !== "geometry") this.#writeText("\\x");
      this.#writeHex(value);
    } else if (isWholeNumber(value)) {
      this.#writeDigits(value);
    } else if (type === "bigint[]" && Array.isArray(value) && value.every(isWholeNumber)) {
      this.#writeWholeNumbers(value);
    } else if (type === "jsonb") {
      const json = value instanceof Date ? JSON.stringify(value) : textOf(value);
      this.#writeText(json.includes("\\u0000") ? json.replace(NUL_IN_JSON, "$1\0") : json);
    } else {
      this.#writeText(Array.isArray(value) && type.endsWith("[]") ? arrayText(value) : textOf(value));
    }
  }

  #writeText(text: string): void {
    const { length } = text;
    if (length <= SHORT_TEXT) {
      this.#reserve(length);
      const bytes = this.#bytes;
      let end = this.#length;
      let index = 0;
      for (; index < length; index++) {
        const code = text.charCodeAt(index);
        if (code < SPACE || code === BACKSLASH || code > LAST_ASCII) break;
        bytes[end++] = code;
      }
      if (index === length) {
        this.#length = end;
        return;
      }
    }
    const hasNul = text.includes("\0");
    this.hasReplacedNul ||= hasNul;
    const escaped = copyValue(hasNul ? text.replaceAll("\0", "\uFFFD") : text);
    this.#reserve(escaped.length * 3);
    this.#length += this.#bytes.write(escaped, this.#length);
  }

  #writeWholeNumbers(values: readonly number[]): void {
    this.#writeText("{");
    for (let index = 0; index < values.length; index++) {
      if (index > 0) this.#bytes[this.#length++] = COMMA;
      this.#writeDigits(values[index] as number);
    }
    this.#writeText("}");
  }

  /** Making a string of each id would cost more than reading it did. */
  #writeDigits(value: number): void {
    let count = 1;
    for (let power = 10; power <= value; power *= 10) count++;
    this.#reserve(count);
    const start = this.#length;
    this.#length += count;
    for (let at = this.#length - 1, rest = value; at >= start; at--) {
      const tenth = Math.floor(rest / 10);
      this.#bytes[at] = ZERO + (rest - tenth * 10);
      rest = tenth;
    }
  }

  #writeHex(value: Uint8Array): void {
    this.#reserve(value.length * 2);
    const view = this.#view;
    let end = this.#length;
    for (let index = 0; index < value.length; index++, end += 2)
      view.setUint16(end, HEX_PAIRS[value[index] as number] as number, true);
    this.#length = end;
  }

  /** Makes room for a value and the separator after it. */
  #reserve(count: number): void {
    if (this.#length + count < this.#bytes.length) return;
    const larger = Buffer.allocUnsafe(Math.max(CHUNK_BYTES * 4, this.#length * 2 + count + 1));
    this.#bytes.copy(larger, 0, 0, this.#length);
    this.#useBuffer(larger);
  }

  /** The socket keeps the chunk, so later rows go after it. */
  #take(): Uint8Array {
    const chunk = this.#bytes.subarray(0, this.#length);
    this.#useBuffer(this.#bytes.subarray(this.#length));
    this.#length = 0;
    return chunk;
  }

  #useBuffer(bytes: Buffer<ArrayBuffer>): void {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }
}
