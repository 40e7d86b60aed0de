import { TsdbtError } from "../../../errors/error.ts";
import type { Cell, ColumnType } from "../../source.ts";
import type { Input } from "../input.ts";
import { damaged } from "../table.ts";
import { invalidText, strictDecoder } from "../text.ts";
import { ByteWindow } from "./byte-window.ts";
import { encodingOfDriver } from "./code-page.ts";

export interface DbfField {
  readonly name: string;
  /** dBASE's letter for the type. */
  readonly kind: string;
  /** Widened while reading if a value does not fit what the file declares. */
  type: ColumnType;
  readonly offset: number;
  readonly width: number;
}

const HEADER_BYTES = 32;
const FIELD_BYTES = 32;
const END_OF_FIELDS = 0x0d;
const DELETED = 0x2a;
const FOUR_SPACES = 0x2020_2020;
const KINDS: Readonly<Record<string, ColumnType>> = { C: "text", D: "date", L: "boolean", I: "integer" };
const LAST_ASCII = 0x7f;
const INTEGER = /^[-+]?\d+$/;
const DECIMAL = /^[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?$/i;

/** Streams the records of a dBASE table. */
export class DbfReader {
  readonly fields: DbfField[] = [];
  /** Deleted records included. */
  readonly count: number;
  readonly recordBytes: number;
  private readonly window: ByteWindow;
  private readonly headerBytes: number;
  private readonly encoding: string | undefined;
  private decoder: ReturnType<typeof strictDecoder>;
  private done = 0;

  private constructor(window: ByteWindow, encoding: string | undefined) {
    const { bytes } = window;
    this.window = window;
    this.count = bytes.readUInt32LE(4);
    this.headerBytes = bytes.readUInt16LE(8);
    this.recordBytes = bytes.readUInt16LE(10);
    this.encoding = encoding ?? encodingOfDriver(bytes[29]!);
    this.decoder = strictDecoder(this.encoding ?? "utf-8", window.name);
    let offset = 1;
    for (
      let at = HEADER_BYTES;
      at + FIELD_BYTES <= this.headerBytes && bytes[at] !== END_OF_FIELDS;
      at += FIELD_BYTES
    ) {
      const name = bytes.subarray(at, at + 11);
      const kind = String.fromCharCode(bytes[at + 11]!).toUpperCase();
      const width = bytes[at + 16]!;
      const type = KINDS[kind] ?? (kind === "N" || kind === "F" ? numberType(width, bytes[at + 17]!) : "text");
      const text = this.decode(name.includes(0) ? name.subarray(0, name.indexOf(0)) : name).trim();
      this.fields.push({ name: text || `column_${this.fields.length + 1}`, kind, type, offset, width });
      offset += width;
    }
    if (this.headerBytes < HEADER_BYTES || offset > this.recordBytes) {
      throw damaged(window.name, "it does not start like a dBASE table");
    }
  }

  /** Without `encoding`, text is in the code page that the header names, or else in UTF-8. */
  static async open(dbf: Input, encoding: string | undefined): Promise<DbfReader> {
    const window = new ByteWindow(dbf);
    try {
      await window.load(0, HEADER_BYTES, "its header");
      await window.load(0, window.bytes.readUInt16LE(8), "its header");
      return new DbfReader(window, encoding);
    } catch (error) {
      await window.close();
      throw error;
    }
  }

  get remaining(): number {
    return this.count - this.done;
  }

  /** The next `count` records, with undefined for each that is deleted. */
  async read(count: number, fields: readonly DbfField[]): Promise<(Cell[] | undefined)[]> {
    const { window, recordBytes } = this;
    const position = this.headerBytes + this.done * recordBytes;
    await window.load(position, count * recordBytes, `its ${this.count} records`);
    const bytes = window.bytes.subarray(position - window.start, position - window.start + count * recordBytes);
    const rows = this.rowsOf(bytes, fields);
    this.done += count;
    if (this.remaining === 0) await window.drain();
    return rows;
  }

  close(): Promise<void> {
    return this.window.close();
  }

  private rowsOf(bytes: Buffer, fields: readonly DbfField[]): (Cell[] | undefined)[] {
    // One string for the batch, sliced for each value, saves a call into the decoder for all that is ASCII.
    const text = bytes.toString("latin1");
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const rows: (Cell[] | undefined)[] = [];
    for (let at = 0; at < bytes.length; at += this.recordBytes) {
      const row: Cell[] | undefined = bytes[at] === DELETED ? undefined : [];
      if (row) for (const field of fields) row.push(this.cell(field, at, bytes, view, text));
      rows.push(row);
    }
    return rows;
  }

  private cell(field: DbfField, record: number, bytes: Buffer, view: DataView, text: string): Cell {
    let start = record + field.offset;
    let end = start + field.width;
    if (field.kind === "I" && field.width === 4) return bytes.readInt32LE(start);
    // Most of a file is padding.
    while (end - start >= 4 && view.getInt32(end - 4) === FOUR_SPACES) end -= 4;
    while (end > start && (bytes[end - 1] === 32 || bytes[end - 1] === 0)) end--;
    while (start < end && bytes[start] === 32) start++;
    let bits = 0;
    for (let at = start; at < end; at++) {
      const byte = bytes[at]!;
      bits |= byte;
      // A NUL ends a value, and what follows it is left over from an earlier one.
      if (byte === 0) end = at;
    }
    if (start === end) return null;
    const value = text.slice(start, end);
    switch (field.kind) {
      case "C":
        return bits <= LAST_ASCII ? value : this.decode(bytes.subarray(start, end));
      case "N":
      case "F":
        return numberOf(value, field);
      case "D":
        return dateOf(value, field);
      case "L":
        return "TtYy".includes(value) ? true : "FfNn".includes(value) ? false : null;
      default:
        throw new TsdbtError(
          "data",
          `The field '${field.name}' has the dBASE type ${field.kind}, which is not supported.`,
          {
            location: { file: this.window.name },
            hint: "Leave it out with `exclude`.",
          },
        );
    }
  }

  private decode(bytes: Buffer): string {
    const { encoding = "utf-8", window } = this;
    let text: string | undefined;
    try {
      text = this.decoder.write(bytes);
      return text + (this.decoder.end() ?? "");
    } catch {
      // Writers cut a value at the field's width, even within a character. That is no sign of a wrong encoding if
      // the file names its own.
      if (text === undefined || this.encoding === undefined) throw invalidText(encoding, { file: window.name });
      this.decoder = strictDecoder(encoding, window.name);
      return text;
    }
  }
}

function numberType(width: number, decimals: number): ColumnType {
  return decimals > 0 || width > 18 ? "numeric" : width > 9 ? "bigint" : "integer";
}

function numberOf(value: string, field: DbfField): Cell {
  if (INTEGER.test(value)) return value;
  if (DECIMAL.test(value)) {
    if (field.type !== "text") field.type = "numeric";
    return value.replace(",", ".");
  }
  // Asterisks stand for null, or for a number too wide for its field.
  if (/^[*.]+$/.test(value)) return null;
  field.type = "text";
  return value;
}

function dateOf(value: string, field: DbfField): Cell {
  if (/^0+$/.test(value)) return null;
  const [year, month, day] = [value.slice(0, 4), value.slice(4, 6), value.slice(6)];
  const isReal =
    /^\d{8}$/.test(value) && +year > 0 && new Date(Date.UTC(+year, +month - 1, +day)).getUTCMonth() === +month - 1;
  if (isReal) return `${year}-${month}-${day}`;
  field.type = "text";
  return value;
}
