/** A JSON string. A `?` after it also accepts one that is cut short, which keeps a search of broken text linear. */
export const JSON_STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;

// Fifteen digits survive a double. Coordinates become doubles anyway, and are most of a GeoJSON file.
const MAY_LOSE_DIGITS = /:\s*(?:-?(?:[\d.]{16}|[\d.]+[eE])|\[(?<!"(?:coordinates|bbox)"\s*:\s*\[))/;
const TOKENS = new RegExp(
  String.raw`"(?:coordinates|bbox)"\s*:\s*\[[-+\d\s,.eE[\]]*|${JSON_STRING}?|(-?(?=[\d.]{16}|[\d.]+[eE])\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)|[\d.]+`,
  "g",
);
const DIGITS = "\0";
const WRAPPED = /\{"\\u0000":"([-+.\deE]+)"\}/g;

/** Like `JSON.parse`, but a number that a double could change is wrapped, for `digitsOf` and `stringifyExact`. */
export function parseExact(text: string): unknown {
  if (!MAY_LOSE_DIGITS.test(text)) return JSON.parse(text);
  return JSON.parse(text.replace(TOKENS, (token, digits?: string) => (digits ? `{"\\u0000":"${digits}"}` : token)));
}

/** The number as it was written, if `value` is a wrapped number. */
export function digitsOf(value: object): string | undefined {
  return (value as Record<string, string | undefined>)[DIGITS];
}

export function stringifyExact(value: object): string {
  return JSON.stringify(value).replace(WRAPPED, "$1");
}

export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
