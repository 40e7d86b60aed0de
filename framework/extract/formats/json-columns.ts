import { TsdbtError } from "../../errors/error.ts";
import type { Cell, Column, ReadRequest } from "../source.ts";
import { digitsOf, stringifyExact } from "./exact-json.ts";
import { MAX_COLUMNS } from "./limits.ts";
import { ColumnNames } from "./table.ts";

type JsonType = "boolean" | "bigint" | "numeric" | "jsonb" | "text";

interface Slot {
  readonly naming: Pick<Column, "name" | "partOf">;
  /** Undefined while every value has been null. */
  type: JsonType | undefined;
  /** The type that the reader has been told, once it has been told of the column. */
  declared: JsonType | undefined;
  /** In a row, or -1 for a column that is not wanted. */
  position: number;
}

/**
 * Turns JSON objects into rows. A column takes the narrowest type that holds all its values exactly, and is text if
 * they are of several kinds. Keys and kinds that first come late in the file add and widen columns.
 */
export class JsonColumns {
  private readonly slots = new Map<string, Slot>();
  private readonly names: ColumnNames;
  private readonly file: string;
  private request: ReadRequest | undefined;
  private width = 0;

  /** Learns the first columns from `sample`. */
  constructor(sample: readonly Record<string, unknown>[], reserved: readonly string[], file: string) {
    this.names = new ColumnNames(reserved);
    this.file = file;
    for (const record of sample) this.rowOf(record);
    for (const slot of this.slots.values()) slot.declared = slot.type;
  }

  columns(): Column[] {
    return [...this.slots.values()].map(columnOf);
  }

  /** Lays rows out for a read, leaving the places of columns that are not its own empty. */
  start(request: ReadRequest): this {
    this.request = request;
    this.width = request.columns.length;
    const positions = new Map(request.columns.map((column, position) => [column.name, position]));
    for (const slot of this.slots.values()) slot.position = positions.get(slot.naming.name) ?? -1;
    return this;
  }

  rowOf(record: Record<string, unknown>): Cell[] {
    const row: Cell[] = Array(this.width);
    for (const key in record) {
      const slot = this.slots.get(key) ?? this.addSlot(key);
      let value = record[key] as Cell;
      if (value === null) continue;
      let type: JsonType;
      if (typeof value === "string") type = "text";
      else if (typeof value === "number") type = Number.isInteger(value) ? "bigint" : "numeric";
      else if (typeof value === "boolean") type = "boolean";
      else {
        const digits = digitsOf(value as object);
        type = digits === undefined ? "jsonb" : isBigint(digits) ? "bigint" : "numeric";
        value = digits ?? stringifyExact(value as object);
      }
      if (type !== slot.type) slot.type = commonType(slot.type, type);
      if (slot.position >= 0) row[slot.position] = value;
    }
    return row;
  }

  /** Widens the columns to hold `rows`, which are then ready to be yielded. */
  settle(rows: Cell[][]): void {
    for (const slot of this.slots.values()) {
      const { position, type } = slot;
      if (position < 0 || type === undefined) continue;
      if (type !== slot.declared) this.request?.retypeColumn(slot.naming.name, { type });
      slot.declared = type;
      if (type !== "text") continue;
      for (const row of rows) {
        const cell = row[position];
        if (typeof cell === "number" || typeof cell === "boolean") row[position] = String(cell);
      }
    }
  }

  private addSlot(key: string): Slot {
    if (this.slots.size >= MAX_COLUMNS) {
      throw new TsdbtError("data", `The records have more than ${MAX_COLUMNS} keys, and a table no more columns.`, {
        location: { file: this.file },
      });
    }
    const slot: Slot = { naming: this.names.claim(key), type: undefined, declared: undefined, position: -1 };
    if (this.request?.addColumn(columnOf(slot))) slot.position = this.width++;
    this.slots.set(key, slot);
    return slot;
  }
}

function columnOf({ naming, type }: Slot): Column {
  return { ...naming, type: type ?? "text", inferred: true, empty: type === undefined };
}

function isBigint(digits: string): boolean {
  return /^-?\d{1,19}$/.test(digits) && BigInt.asIntN(64, BigInt(digits)) === BigInt(digits);
}

function commonType(known: JsonType | undefined, seen: JsonType): JsonType {
  if (known === undefined) return seen;
  const isNumber = (type: JsonType): boolean => type === "bigint" || type === "numeric";
  return isNumber(known) && isNumber(seen) ? "numeric" : "text";
}
