import { fault } from "../values/fault.ts";
import { checkTextLength } from "../values/limits.ts";
import { expectText } from "../values/native.ts";
import { lengthOf } from "../values/sequence.ts";
import type { Value } from "../values/value.ts";
import { pad } from "./format/spec.ts";

/** What Python counts as white space, for use inside a character class. */
export const SPACE = String.raw`\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000`;
/** What Python's `\w` matches, likewise. */
export const WORD = String.raw`\p{L}\p{N}_`;

const ONE_SPACE = new RegExp(`[${SPACE}]`);
const NOT_SPACES = new RegExp(`[^${SPACE}]+`, "g");
const LINE_END = new RegExp(String.raw`(\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029])`);

export function strip(text: string, characters: Value | undefined, side: "both" | "start" | "end" = "both"): string {
  const listed = characters === undefined || characters === null ? undefined : expectText(characters, "chars");
  const isStripped = (at: number): boolean => listed?.includes(text.charAt(at)) ?? ONE_SPACE.test(text.charAt(at));
  let [start, end] = [0, text.length];
  if (side !== "end") while (start < end && isStripped(start)) start++;
  if (side !== "start") while (start < end && isStripped(end - 1)) end--;
  return text.slice(start, end);
}

/** At most `limit` splits, or any number if that is negative. */
export function split(text: string, separator: string | null, limit: number): string[] {
  if (separator === "") throw fault("empty separator", "To get the characters, use `| list`.");
  if (separator === null) {
    const words = [...text.matchAll(NOT_SPACES)];
    const rest = words[limit];
    const leading = words.slice(0, rest ? limit : undefined).map(([word]) => word);
    return rest ? [...leading, text.slice(rest.index)] : leading;
  }
  const parts = text.split(separator);
  return limit < 0 || parts.length <= limit ? parts : [...parts.slice(0, limit), parts.slice(limit).join(separator)];
}

export function reverseText(text: string): string {
  return Array.from(text).reverse().join("");
}

export function splitLines(text: string, keepsEnds = false): string[] {
  const pieces = text.split(LINE_END);
  const lines = pieces.flatMap((piece, at) => (at % 2 === 1 ? [] : piece + (keepsEnds ? (pieces[at + 1] ?? "") : "")));
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** At most `limit` replacements, or any number if that is negative. */
export function replace(text: string, old: string, replacement: string, limit: number): string {
  const parts = old === "" ? ["", ...Array.from(text), ""] : text.split(old);
  const count = limit < 0 ? parts.length - 1 : Math.min(limit, parts.length - 1);
  checkTextLength(text.length + count * (replacement.length - old.length));
  return [parts.slice(0, count + 1).join(replacement), ...parts.slice(count + 1)].join(old);
}

export function capitalize(text: string): string {
  const [first = ""] = text;
  const [initial = "", ...expansion] = first.toUpperCase();
  return initial + (expansion.join("") + text.slice(first.length)).toLowerCase();
}

export function casefold(text: string): string {
  return text.toUpperCase().toLowerCase().replaceAll("ς", "σ");
}

export function center(text: string, width: number, fill: string): string {
  const gap = width - lengthOf(text);
  // With an odd gap, Python puts the spare fill first if the width is odd too.
  return pad(gap > 0 && gap & width & 1 ? fill + text : text, width, fill, "^");
}

export const CASE_TESTS = {
  isLower: (text: string): boolean => /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text),
  isUpper: (text: string): boolean => /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text),
};
