import type { Bytes } from "../output/bytes.ts";
import { type Column, type Kind, textOf } from "../read/columns.ts";
import type { Row } from "../read/copy.ts";
import { beyondDouble, type Misfit } from "../read/survey.ts";

/** TileJSON's words for the types that a tile has. */
export type FieldType = "Number" | "Boolean" | "String";

/** The first byte of each kind of `Value` message. */
const STRING = 0x0a;
const DOUBLE = 0x19;
const UNSIGNED = 0x28;
const SIGNED = 0x30;
const BOOLEAN = 0x38;

const WHOLE_KINDS: readonly Kind[] = ["integer", "bigint"];
const NUMBER_KINDS: readonly Kind[] = [...WHOLE_KINDS, "real", "double", "decimal"];

export function fieldTypeOf({ kind }: Column): FieldType {
  return kind === "boolean" ? "Boolean" : NUMBER_KINDS.includes(kind) ? "Number" : "String";
}

/** Maps decode a tile's integers into doubles, after doubling the negative ones. */
export function tileMisfit(column: Column): Misfit | undefined {
  if (column.kind !== "bigint") return beyondDouble(column);
  return {
    when: `${column.sql} not between ${-(2 ** 52)} and ${2 ** 53}`,
    why: "it has integers that a map would round",
  };
}

export function propertySql(column: Column): string {
  const type = fieldTypeOf(column);
  if (type !== "Number") return type === "String" ? textOf(column) : column.sql;
  // Through text, a real 0.1 stays 0.1.
  return `${column.sql}${column.kind === "real" ? "::text" : ""}::float8`;
}

/** Writes each value that is not null as its column's number, its length and the `Value` message of a tile. */
export function propertyWriter(columns: readonly Column[]): (row: Row, out: Bytes) => void {
  const types = columns.map(fieldTypeOf);
  const isWhole = columns.map(({ kind }) => WHOLE_KINDS.includes(kind));
  return ({ bytes, starts, lengths }, out) => {
    out.length = 0;
    for (let index = 0; index < types.length; index++) {
      const start = starts[index] as number;
      const length = lengths[index] as number;
      if (length < 0) continue;
      out.uint16(index);
      const lengthAt = out.extend(4);
      if (types[index] === "String") {
        out.byte(STRING);
        out.varint(length);
        out.copy(bytes, start, start + length);
      } else if (types[index] === "Boolean") {
        out.byte(BOOLEAN);
        out.byte(bytes[start] as number);
      } else if (isWhole[index]) {
        const value = bytes.readDoubleBE(start);
        out.byte(value < 0 ? SIGNED : UNSIGNED);
        out.varint(value < 0 ? -2 * value - 1 : value);
      } else {
        out.byte(DOUBLE);
        out.double(bytes.readDoubleBE(start));
      }
      out.buffer.writeUInt32LE(out.length - lengthAt - 4, lengthAt);
    }
  };
}
