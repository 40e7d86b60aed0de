import { Dict, NamedTuple, PySet } from "./collections.ts";
import { checkTextLength } from "./limits.ts";
import { Float, HostObject, Tuple, type Value } from "./value.ts";

export function floatText(value: number): string {
  if (Number.isNaN(value)) return "nan";
  if (!Number.isFinite(value)) return value > 0 ? "inf" : "-inf";
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const magnitude = Math.abs(value);
  if (magnitude >= 1e16 || magnitude < 1e-4) return value.toExponential().replace(/(?<=e[+-])(?=\d$)/, "0");
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** What each letter after a backslash stands for in Python. */
export const CHARACTER_ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\\": "\\",
};

const NAMED_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\" };

/** `\xe9`, `\u20ac` or `\U0001f600`. */
function escapeCharacter(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  if (hex.length <= 2) return `\\x${hex.padStart(2, "0")}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, "0")}` : `\\U${hex.padStart(8, "0")}`;
}

function quoteText(text: string): string {
  const escaped = text.replace(/[^ -[\]-~]/gu, (character) => {
    return NAMED_ESCAPES[character] ?? (/[\p{C}\p{Z}]/u.test(character) ? escapeCharacter(character) : character);
  });
  return text.includes("'") && !text.includes('"') ? `"${escaped}"` : `'${escaped.replaceAll("'", "\\'")}'`;
}

/** `Array.join`, refusing a result past the limit before it is built. */
export function joinText(parts: readonly string[], separator: string): string {
  checkTextLength(parts.reduce((length, part) => length + part.length + separator.length, 0));
  return parts.join(separator);
}

function reprWithin(value: Value, enclosing: readonly Value[]): string {
  if (typeof value === "string") return quoteText(value);
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return String(value);
  if (value instanceof Float) return floatText(value.value);
  if (enclosing.includes(value)) return value instanceof Dict ? "{...}" : "[...]";
  const path = [...enclosing, value];
  const show = (item: Value): string => reprWithin(item, path);
  const list = (items: readonly Value[]): string => joinText(items.map(show), ", ");
  if (Array.isArray(value)) return `[${list(value)}]`;
  if (value.toRepr) return value.toRepr();
  if (value instanceof NamedTuple && value.label) {
    return `${value.label}(${value.items.map((item, at) => `${value.names[at]}=${show(item)}`).join(", ")})`;
  }
  if (value instanceof Tuple) return `(${list(value.items)}${value.items.length === 1 ? "," : ""})`;
  if (value instanceof PySet) return value.length() === 0 ? "set()" : `{${list(value.iterate())}}`;
  if (!(value instanceof Dict)) return `<${value.typeName} object>`;
  const pairs = Array.from(value.entries(), ([key, item]) => `${show(key)}: ${show(item)}`);
  return `{${joinText(pairs, ", ")}}`;
}

/** Python's `repr`. */
export function toRepr(value: Value): string {
  return reprWithin(value, []);
}

/** Python's `str`, which is what `{{ value }}` prints. */
export function toText(value: Value): string {
  if (typeof value === "string") return value;
  return value instanceof HostObject && value.toText ? value.toText() : toRepr(value);
}

/** Python's `ascii`. */
export function toAscii(value: Value): string {
  return toRepr(value).replace(/[^ -~]/gu, escapeCharacter);
}
