import { Dict } from "../values/collections.ts";
import { sortBy } from "../values/compare.ts";
import { expectInt } from "../values/native.ts";
import { mappingOf } from "../values/sequence.ts";
import { floatText, joinText } from "../values/text.ts";
import { Float, toInt, Tuple, typeNameOf, type Value, wrongType } from "../values/value.ts";
import { pad } from "./format/spec.ts";

export interface JsonOptions {
  readonly sortsKeys?: boolean;
  readonly indent?: string | undefined;
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|NaN|-?Infinity/g;

/** An indent given as text or as a number of spaces. */
export function indentOf(width: Value): string {
  return typeof width === "string" ? width : pad("", expectInt(width, "The indent"), " ", "<");
}

export function escapeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

function dumpScalar(value: Value): string {
  if (typeof value === "string") return JSON.stringify(value).replace(/[^ -~]/g, escapeUnit);
  if (value instanceof Float) return Number.isFinite(value.value) ? floatText(value.value) : String(value.value);
  if (typeof value !== "object" || value === null) return String(value);
  throw wrongType(
    value,
    `Object of type ${typeNameOf(value)} is not JSON serializable`,
    "Pass it through `| string` or `| list` first.",
  );
}

/** Python's `json.dumps`. */
export function dumpJson(value: Value, options: JsonOptions = {}, margin = "\n"): string {
  const { indent, sortsKeys } = options;
  const inner = margin + (indent ?? "");
  const enclose = (opener: string, parts: string[], closer: string): string =>
    indent === undefined || parts.length === 0
      ? opener + joinText(parts, ", ") + closer
      : opener + inner + joinText(parts, `,${inner}`) + margin + closer;

  const items = value instanceof Tuple ? value.items : value;
  if (Array.isArray(items))
    return enclose(
      "[",
      items.map((item: Value) => dumpJson(item, options, inner)),
      "]",
    );
  const entries = mappingOf(value);
  if (!entries) return dumpScalar(value);
  const members = (sortsKeys ? sortBy([...entries], ([key]) => key) : [...entries]).map(
    ([key, item]) =>
      `${dumpScalar(typeof key === "string" ? key : dumpScalar(key))}: ${dumpJson(item, options, inner)}`,
  );
  return enclose("{", members, "}");
}

function revive(parsed: unknown): Value {
  if (Array.isArray(parsed)) return parsed.map(revive);
  if (typeof parsed === "string") {
    const text = parsed.slice(1);
    if (parsed[0] === "s") return text;
    return /^-?\d+$/.test(text) ? toInt(BigInt(text)) : new Float(Number(text));
  }
  if (typeof parsed !== "object" || parsed === null) return parsed as boolean | null;
  const entries = Object.entries(parsed);
  if (entries.some(([key]) => key[0] !== "s")) throw new SyntaxError("A key in JSON must be in quotes");
  return new Dict(entries.map(([key, item]) => [key.slice(1), revive(item)]));
}

/** Python's `json.loads`. Throws a SyntaxError for what is not JSON. */
export function parseJson(text: string): Value {
  // JSON.parse would lose the `.0` of a float, the digits of a large int and the order of keys such as "1".
  // So each number goes through it as a string, and a first letter tells those from real strings.
  return revive(JSON.parse(text.replace(TOKEN, (token) => (token[0] === '"' ? `"s${token.slice(1)}` : `"n${token}"`))));
}
