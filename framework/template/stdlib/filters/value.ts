import { compare } from "../../values/compare.ts";
import { fault } from "../../values/fault.ts";
import { expectInt, expectText, type Method, method } from "../../values/native.ts";
import { Float, isTruthy, Undefined, type Value } from "../../values/value.ts";
import { getAttribute } from "../attributes.ts";
import { formatValue } from "../format/spec.ts";
import { expectFloat, floatOf, parseInteger, round, truncate } from "../numbers.ts";
import { applySign, operate } from "../operators.ts";
import { prettyPrint } from "./pretty-print.ts";

const useDefault: Method<Value> = method(["default_value?", "boolean?"], (value, fallback = "", ifFalse = false) =>
  value instanceof Undefined || (isTruthy(ifFalse) && !isTruthy(value)) ? fallback : value,
);

function defined(value: Value): Value {
  if (value instanceof Undefined) throw value.toError();
  return value;
}

function toInteger(value: Value, fallback: Value = 0, base: Value = 10): Value {
  const parsed = typeof value === "string" ? parseInteger(value, expectInt(base, "base")) : undefined;
  if (parsed !== undefined) return parsed;
  const number = floatOf(defined(value));
  if (typeof value !== "bigint" && (number === undefined || !Number.isFinite(number))) return fallback;
  return truncate(typeof value === "string" ? new Float(number ?? 0) : value, "The value");
}

function roundBy(value: Value, precision: Value = 0, how: Value = "common"): Value {
  if (how === "common")
    return precision === null
      ? truncate(round(value, 0), "The value")
      : round(value, expectInt(precision, "precision"));
  if (how !== "ceil" && how !== "floor") throw fault("round's method must be 'common', 'ceil' or 'floor'");
  const scale = operate("**", 10, precision);
  return operate("/", new Float(Math[how](expectFloat(operate("*", value, scale), "The value")) + 0), scale);
}

function fileSize(value: Value, isBinary: Value = false): string {
  const bytes = floatOf(value) ?? expectFloat(value, "A file size");
  const base = isTruthy(isBinary) ? 1024 : 1000;
  if (bytes < base) return bytes === 1 ? "1 Byte" : `${Math.trunc(bytes) + 0} Bytes`;
  let power = 1;
  while (power < 8 && bytes >= base ** (power + 1)) power++;
  const unit = base === 1024 ? `${"KMGTPEZY"[power - 1]}iB` : `${"kMGTPEZY"[power - 1]}B`;
  return `${formatValue(new Float((base * bytes) / base ** (power + 1)), ".1f")} ${unit}`;
}

export const VALUE_FILTERS: Readonly<Record<string, Method<Value>>> = {
  abs: method([], (value) => {
    const negated = applySign("-", value);
    return value instanceof Float
      ? new Float(Math.abs(value.value))
      : applySign(compare(value, negated) < 0 ? "-" : "+", value);
  }),
  attr: method(["name"], (value, name) => {
    const text = expectText(name, "name");
    const attribute = getAttribute(defined(value), text);
    return attribute === undefined ? new Undefined(`There is no attribute '${text}'`) : attribute;
  }),
  d: useDefault,
  default: useDefault,
  filesizeformat: method(["binary?"], fileSize),
  float: method(["default?"], (value, fallback = new Float(0)) => {
    const number = floatOf(defined(value));
    return number === undefined ? fallback : new Float(number);
  }),
  int: method(["default?", "base?"], toInteger),
  is_list: method([], (value) => Array.isArray(value)),
  pprint: method([], (value) => prettyPrint(value)),
  round: method(["precision?", "method?"], roundBy),
};
