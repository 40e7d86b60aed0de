import { Dict } from "../../values/collections.ts";
import { fault } from "../../values/fault.ts";
import { type Bound, expectInt, expectText, type Method, method } from "../../values/native.ts";
import { lengthOf, slice } from "../../values/sequence.ts";
import { joinText, toText } from "../../values/text.ts";
import { isTruthy, Tuple, type Value } from "../../values/value.ts";
import { formatPercent } from "../format/percent.ts";
import { indentOf } from "../json.ts";
import { capitalize, center, replace, splitLines, strip } from "../strings.ts";
import { wrapLine } from "./wrap.ts";

/** A filter that first makes text of its value. */
export function textFilter<const Names extends readonly string[]>(
  parameters: Names,
  body: (text: string, ...values: Bound<Names>) => Value,
): Method<Value> {
  return method(parameters, (value: Value, ...values: Bound<Names>) => body(toText(value), ...values));
}

function indent(value: Value, width: Value = 4, indentsFirst: Value = false, indentsBlank: Value = false): string {
  const margin = indentOf(width);
  const lines = splitLines(`${expectText(value, "The value to indent")}\n`).map((line, at) => {
    const isIndented = at === 0 ? isTruthy(indentsFirst) : line !== "" || isTruthy(indentsBlank);
    return isIndented ? margin + line : line;
  });
  return joinText(lines, "\n");
}

function truncate(
  value: Value,
  length: Value = 255,
  cutsWords: Value = false,
  end: Value = "...",
  leeway: Value = null,
): Value {
  const limit = expectInt(length, "length");
  const room = limit - lengthOf(end);
  if (room < 0) throw fault(`truncate needs a length of at least ${lengthOf(end)}`);
  if (lengthOf(value) <= limit + expectInt(leeway ?? 5, "leeway")) return value;
  const kept = expectText(slice(value, 0, room, 1), "The value to truncate");
  return (isTruthy(cutsWords) ? kept : kept.replace(/ [^ ]*$/, "")) + toText(end);
}

export const TEXT_FILTERS: Readonly<Record<string, Method<Value>>> = {
  capitalize: textFilter([], capitalize),
  center: textFilter(["width?"], (text, width = 80) => center(text, expectInt(width, "width"), " ")),
  format: (template, { args, kwargs }) => {
    if (args.length > 0 && kwargs.size > 0) throw fault("format takes positional or keyword arguments, not both");
    return formatPercent(toText(template), kwargs.size > 0 ? new Dict(kwargs) : new Tuple(args));
  },
  indent: method(["width?", "first?", "blank?"], indent),
  lower: textFilter([], (text) => text.toLowerCase()),
  replace: textFilter(["old", "new", "count?"], (text, old, replacement, limit) =>
    replace(text, toText(old), toText(replacement), expectInt(limit ?? -1, "count")),
  ),
  string: textFilter([], (text) => text),
  title: textFilter([], (text) =>
    text.replace(
      /([^-\s({[<])([^-\s({[<]*)/gu,
      (_, first: string, rest: string) => first.toUpperCase() + rest.toLowerCase(),
    ),
  ),
  trim: textFilter(["chars?"], (text, characters) => strip(text, characters)),
  truncate: method(["length?", "killwords?", "end?", "leeway?"], truncate),
  upper: textFilter([], (text) => text.toUpperCase()),
  wordcount: textFilter([], (text) => text.match(/[\p{L}\p{N}_]+/gu)?.length ?? 0),
  wordwrap: textFilter(
    ["width?", "break_long_words?", "wrapstring?", "break_on_hyphens?"],
    (text, width = 79, breaksWords = true, lineEnd = null, breaksAtHyphens = true) => {
      const options = {
        width: expectInt(width, "width"),
        breaksWords: isTruthy(breaksWords),
        breaksAtHyphens: isTruthy(breaksAtHyphens),
      };
      const separator = toText(lineEnd ?? "\n");
      return joinText(
        splitLines(text).map((line) => joinText(wrapLine(line, options), separator)),
        separator,
      );
    },
  ),
};
