import { Decimal } from "../values/decimal.ts";
import { fault } from "../values/fault.ts";
import { Float, numericOf, toInt, typeNameOf, type Value, wrongType } from "../values/value.ts";

const FLOAT_TEXT = /^[+-]?(?:\d+(?:_\d+)*(?:\.(?:\d+(?:_\d+)*)?)?|\.\d+(?:_\d+)*)(?:e[+-]?\d+(?:_\d+)*)?$/i;
const PREFIX_BASES: Readonly<Record<string, number>> = { b: 2, o: 8, x: 16 };

/** Python's `float(value)`, or undefined where that fails. */
export function floatOf(value: Value): number | undefined {
  if (value instanceof Decimal) return value.toNumber();
  if (typeof value !== "string") {
    const number = numericOf(value);
    return number === undefined ? undefined : Number(number);
  }
  const text = value.trim();
  if (FLOAT_TEXT.test(text)) return Number(text.replaceAll("_", ""));
  return /^[+-]?(?:nan|inf|infinity)$/i.test(text) ? Number(text.replace(/inf.*/i, "Infinity")) : undefined;
}

export function expectFloat(value: Value, what: string): number {
  const number = typeof value === "string" ? undefined : floatOf(value);
  if (number === undefined) throw wrongType(value, `${what} must be a number, not ${typeNameOf(value)}`);
  return number;
}

/** Python's `int(text, base)`, or undefined where that fails. */
export function parseInteger(text: string, base: number): number | bigint | undefined {
  const [, sign, body] = /^([+-]?)([\da-z]+(?:_[\da-z]+)*)$/.exec(text.trim().toLowerCase()) ?? [];
  if (body === undefined) return undefined;
  const prefixBase = body[0] === "0" ? PREFIX_BASES[body.charAt(1)] : undefined;
  const radix = base === 0 ? (prefixBase ?? 10) : base;
  const digits = body.slice(prefixBase === radix ? 2 : 0).replaceAll("_", "");
  const values = Array.from(digits, (digit) => Number.parseInt(digit, radix));
  if (values.length === 0 || values.some(Number.isNaN)) return undefined;
  const whole = values.reduce((sum, digit) => sum * BigInt(radix) + BigInt(digit), 0n);
  return toInt(sign === "-" ? -whole : whole);
}

/** A number's whole part. */
export function truncate(value: Value, what: string): number | bigint {
  if (value instanceof Decimal) return toInt(value.truncate());
  if (typeof value === "bigint") return value;
  const number = expectFloat(value, what);
  if (!Number.isFinite(number)) throw fault("cannot convert an infinity or NaN to an integer");
  return toInt(Math.trunc(number));
}

/** Python's `round(value, places)`: half to even, on the exact value. */
export function round(value: Value, places: number): Value {
  if (value instanceof Decimal) return value.rescale(0 - places);
  const number = numericOf(value);
  if (number === undefined) throw wrongType(value, `a ${typeNameOf(value)} cannot be rounded`, "Use `| float` first.");
  if (!(value instanceof Float)) return toInt(Decimal.from(number).rescale(Math.max(0, -places)).truncate());
  if (!Number.isFinite(value.value)) return value;
  return new Float(Decimal.from(Math.abs(value.value)).rescale(-places).toNumber() * Math.sign(value.value));
}
