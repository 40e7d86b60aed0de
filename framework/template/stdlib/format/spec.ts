import { absolute, Decimal } from "../../values/decimal.ts";
import { checkTextLength } from "../../values/limits.ts";
import { charactersOf, slice } from "../../values/sequence.ts";
import { floatText, toText } from "../../values/text.ts";
import { Float, HostObject, numericOf, typeNameOf, type Value, wrongType } from "../../values/value.ts";

/** Python's format specification, which `%` formatting maps onto as well. */
export interface Spec {
  readonly fill: string;
  readonly align: string | undefined;
  readonly sign: string;
  readonly isAlternate: boolean;
  readonly width: number;
  readonly grouping: string;
  readonly precision: number | undefined;
  readonly type: string;
}

const SPEC = /^(?:(.)?([<>=^]))?([-+ ]?)(#?)(0?)(\d*)([,_]?)(?:\.(\d+))?(.?)$/su;
const RADIXES: Readonly<Record<string, number>> = { "": 10, d: 10, n: 10, b: 2, o: 8, x: 16, X: 16 };

export function pad(text: string, width: number, fill: string, align: string): string {
  checkTextLength(width);
  const gap = Math.max(0, width - charactersOf(text).length);
  const before = align === "<" ? 0 : align === "^" ? gap >> 1 : gap;
  return fill.repeat(before) + text + fill.repeat(gap - before);
}

export function formatText(text: string, { precision, width, fill, align = "<" }: Spec): string {
  return pad(precision === undefined ? text : toText(slice(text, 0, precision, 1)), width, fill, align);
}

function group(digits: string, separator: string, size: number): string {
  return separator ? digits.replace(new RegExp(`(?<=.)(?=(?:.{${size}})+$)`, "g"), separator) : digits;
}

function layOut(spec: Spec, isNegative: boolean, prefix: string, whole: string, rest: string, groupSize = 3): string {
  const { width, fill, align = ">", grouping } = spec;
  const head = (isNegative ? "-" : spec.sign.replace("-", "")) + prefix;
  let digits = whole;
  if (grouping && whole && fill === "0" && align === "=") {
    // Zeros that pad a grouped number are grouped too.
    const room = width - head.length - rest.length;
    checkTextLength(room);
    digits = whole.padStart(room - Math.floor((room - 1) / (groupSize + 1)), "0");
  }
  const body = group(digits, grouping, groupSize) + rest;
  return align === "=" ? head + pad(body, width - head.length, fill, ">") : pad(head + body, width, fill, align);
}

export function formatInteger(whole: bigint, spec: Spec, leastDigits = 0): string {
  const { type } = spec;
  if (type === "c") return formatText(String.fromCodePoint(Number(whole)), { ...spec, align: spec.align ?? ">" });
  const radix = RADIXES[type] ?? 10;
  const digits = pad(absolute(whole).toString(radix), leastDigits, "0", ">");
  const prefix = spec.isAlternate && radix !== 10 ? `0${type}` : "";
  return layOut(spec, whole < 0n, prefix, type === "X" ? digits.toUpperCase() : digits, "", radix === 10 ? 3 : 4);
}

function scientific(exact: Decimal, digitCount: number, exponentWidth: number): string {
  const { coefficient, magnitude } = exact.withDigits(digitCount);
  const power = String(Math.abs(magnitude)).padStart(exponentWidth, "0");
  return `${new Decimal(coefficient, 1 - digitCount).toFixedText()}e${magnitude < 0 ? "-" : "+"}${power}`;
}

/** The `g` type, and no type with a precision, which differs in keeping a `.0`. */
function general(exact: Decimal, { precision = 6, type, isAlternate }: Spec): string {
  const digitCount = Math.max(1, precision);
  const rounded = exact.withDigits(digitCount);
  const isFixed = rounded.magnitude >= -4 && rounded.magnitude < digitCount - (type === "" ? 1 : 0);
  const full = isFixed ? rounded.toFixedText() : scientific(exact, digitCount, 2);
  const text = isAlternate || !full.includes(".") ? full : full.replace(/\.?0*(?=e|$)/, "");
  return type === "" && /^\d+$/.test(text) ? `${text}.0` : text;
}

function unsignedText(number: number | Decimal, spec: Spec): string {
  const isDecimal = number instanceof Decimal;
  const type = spec.type.toLowerCase();
  if (!isDecimal && !Number.isFinite(number)) return floatText(Math.abs(number));
  if (isDecimal && "gn".includes(type)) {
    const digitCount = Math.max(1, spec.precision ?? Infinity);
    const text = toText(number.digits.length > digitCount ? number.withDigits(digitCount) : number).replace(/^-/, "");
    return type === "" ? text : text.toLowerCase();
  }
  if (!isDecimal && type === "" && spec.precision === undefined) return floatText(Math.abs(number));
  const exact = isDecimal ? number : Decimal.from(number);
  if (type === "e")
    return scientific(exact, (spec.precision ?? (isDecimal ? exact.digits.length - 1 : 6)) + 1, isDecimal ? 1 : 2);
  if (type !== "f" && type !== "%") return general(exact, spec);
  return exact.rescale(-(spec.precision ?? (isDecimal ? Math.max(0, -exact.exponent) : 6))).toFixedText();
}

export function formatReal(value: number | Decimal, spec: Spec): string {
  const isPercent = spec.type === "%";
  const isDecimal = value instanceof Decimal;
  const number = !isPercent ? value : isDecimal ? new Decimal(value.coefficient, value.exponent + 2) : value * 100;
  let text = unsignedText(number, spec);
  if (spec.isAlternate && !text.includes(".")) text = text.replace(/^\d+/, "$&.");
  if (/[EFG]/.test(spec.type)) text = text.toUpperCase();
  const whole = /^\d*/.exec(text)?.[0] ?? "";
  const isNegative = isDecimal ? value.coefficient < 0n : value < 0 || Object.is(value, -0);
  return layOut(spec, isNegative, "", whole, text.slice(whole.length) + (isPercent ? "%" : ""));
}

function parseSpec(text: string, isNumeric: boolean): Spec | undefined {
  const match = SPEC.exec(text);
  if (!match) return undefined;
  const [, fill, align, sign = "", alternate, zero, width, grouping = "", precision, type = ""] = match;
  return {
    fill: fill ?? (zero ? "0" : " "),
    align: align ?? (zero && isNumeric ? "=" : undefined),
    sign,
    isAlternate: alternate === "#",
    width: Number(width),
    grouping,
    precision: precision === undefined ? undefined : Number(precision),
    type,
  };
}

function applySpec(value: Value, specText: string): string | undefined {
  if (value instanceof HostObject && value.format) return value.format(specText);
  const number = value instanceof Decimal ? value : numericOf(value);
  const spec = parseSpec(specText, number !== undefined);
  if (!spec) return undefined;
  if (number === undefined) {
    const isValid = /^s?$/.test(spec.type + spec.sign + spec.grouping) && spec.align !== "=" && !spec.isAlternate;
    return typeof value === "string" && isValid ? formatText(value, spec) : undefined;
  }
  if (!(number instanceof Decimal || value instanceof Float) && /^[dnboxXc]?$/.test(spec.type)) {
    return spec.precision === undefined ? formatInteger(BigInt(number), spec) : undefined;
  }
  if (!/^[eEfFgGn%]?$/.test(spec.type)) return undefined;
  return formatReal(number instanceof Decimal ? number : Number(number), spec);
}

/** Python's `format(value, spec)`. */
export function formatValue(value: Value, spec: string): string {
  const text = spec === "" ? toText(value) : applySpec(value, spec);
  if (text === undefined) throw wrongType(value, `The format '${spec}' does not apply to a ${typeNameOf(value)}`);
  return text;
}
