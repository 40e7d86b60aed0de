// Layouts are those of the types' send and receive functions in Postgres.
import type { Cell, ColumnType } from "../../source.ts";
import type { ByteWriter } from "./byte-writer.ts";

/** Writes a value, without its length, if it is in a plain form that can mean only one thing. */
type WriteValue = (out: ByteWriter, value: NonNullable<Cell>) => boolean;

/** Up to this length, a loop is quicker than a call into Node. */
const SHORT_TEXT = 64;
const [ZERO, LAST_ASCII] = [48, 127];
const INTEGER = /^-?\d{1,15}$/;
const DECIMAL = /^-?\d{1,300}(?:\.\d{1,300})?(?:e[-+]?0*[12]?\d\d?)?$/i;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const DATE = /^[1-9]\d{3}-\d\d-\d\d$/;
const EPOCH_MS = Date.UTC(2000, 0);
const DAY_MS = 86_400_000;
const [JSONB_VERSION, BIGINT_OID, NEGATIVE] = [1, 20, 0x4000];
const POWERS = [1, 10, 100, 1000];

const text: WriteValue = (out, value) => {
  if (typeof value !== "string") return false;
  const { length } = value;
  out.reserve(length * 3);
  const { bytes, length: start } = out;
  let index = 0;
  for (const end = length <= SHORT_TEXT ? length : 0; index < end; index++) {
    const code = value.charCodeAt(index);
    if (code === 0 || code > LAST_ASCII) break;
    bytes[start + index] = code;
  }
  out.length += index === length ? length : bytes.write(value, start);
  return index === length || !value.includes("\0");
};

function integer(bits: 16 | 32 | 64): WriteValue {
  const limit = 2 ** (bits - 1);
  return (out, value) => {
    const number = typeof value === "string" && INTEGER.test(value) ? Number(value) : (value as number);
    if (!Number.isSafeInteger(number) || number < -limit || number >= limit) return false;
    if (bits === 64) out.int64(number);
    else if (bits === 32) out.int32(number);
    else out.int16(number);
    return true;
  };
}

function float(size: 4 | 8): WriteValue {
  return (out, value) => {
    if (typeof value !== "number") return false;
    const rounded = size === 4 ? Math.fround(value) : value;
    if (!Number.isFinite(rounded) || (rounded === 0 && value !== 0)) return false;
    const at = out.skip(size);
    // As text, a negative zero loses its sign, and a record's hash must not depend on the format.
    if (size === 4) out.view.setFloat32(at, rounded + 0);
    else out.view.setFloat64(at, rounded + 0);
    return true;
  };
}

/** Groups of four digits, after their count, the first one's power of 10,000, the sign and the decimals to show. */
const numeric: WriteValue = (out, value) => {
  const spelled = typeof value === "number" ? String(value) : value;
  if (typeof spelled !== "string" || !DECIMAL.test(spelled)) return false;
  const start = spelled[0] === "-" ? 1 : 0;
  const [mark, point] = [Math.max(spelled.indexOf("e"), spelled.indexOf("E")), spelled.indexOf(".")];
  const end = mark < 0 ? spelled.length : mark;
  const highest = (point < 0 ? end : point) - start - 1 + (mark < 0 ? 0 : Number(spelled.slice(mark + 1)));
  const lowest = highest + 1 - (end - start - (point < 0 ? 0 : 1));
  out.int16((highest >> 2) - (lowest >> 2) + 1);
  out.int16(highest >> 2);
  out.int16(start * NEGATIVE);
  out.int16(Math.max(0, -lowest));
  for (let at = start, power = highest, group = 0; at < end; at++) {
    if (at === point) continue;
    group += (spelled.charCodeAt(at) - ZERO) * POWERS[power & 3]!;
    if ((power-- & 3) > 0 && at + 1 < end) continue;
    out.int16(group);
    group = 0;
  }
  return true;
};

const bytes: WriteValue = (out, value) => {
  if (!(value instanceof Uint8Array)) return false;
  out.append(value);
  return true;
};

function byte(out: ByteWriter, value: number): boolean {
  const at = out.skip(1);
  out.bytes[at] = value;
  return true;
}

const date: WriteValue = (out, value) => {
  if (typeof value !== "string" || !DATE.test(value)) return false;
  const day = new Date(value);
  out.int32((day.getTime() - EPOCH_MS) / DAY_MS);
  // JavaScript rolls 30 February over into March.
  return day.getUTCDate() === Number(value.slice(8));
};

const instant: WriteValue = (out, value) => {
  if (!(value instanceof Date && value.getUTCFullYear() >= 1 && value.getUTCFullYear() <= 9999)) return false;
  const at = out.skip(8);
  out.view.setBigInt64(at, BigInt(value.getTime() - EPOCH_MS) * 1000n);
  return true;
};

const bigints: WriteValue = (out, value) => {
  if (!Array.isArray(value)) return false;
  // One dimension without nulls, counted from 1.
  for (const word of [1, 0, BIGINT_OID, value.length, 1]) out.int32(word);
  for (const item of value as number[]) {
    if (!Number.isSafeInteger(item)) return false;
    out.int32(8);
    out.int64(item);
  }
  return true;
};

export const BINARY_VALUES: Readonly<Partial<Record<ColumnType, WriteValue>>> = {
  text,
  boolean: (out, value) => typeof value === "boolean" && byte(out, Number(value)),
  smallint: integer(16),
  integer: integer(32),
  bigint: integer(64),
  real: float(4),
  "double precision": float(8),
  numeric,
  date,
  "timestamp with time zone": instant,
  uuid: (out, value) =>
    typeof value === "string" && UUID.test(value) && bytes(out, Buffer.from(value.replaceAll("-", ""), "hex")),
  jsonb: (out, value) =>
    typeof value === "string" && !value.includes("\\u0000") && byte(out, JSONB_VERSION) && text(out, value),
  bytea: bytes,
  "bigint[]": bigints,
  geometry: bytes,
};
