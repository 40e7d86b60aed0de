import { Dict } from "../../values/collections.ts";
import { fault } from "../../values/fault.ts";
import { expectInt, expectText, type Method, method, type Methods } from "../../values/native.ts";
import { lengthOf, slice, toDict, toList } from "../../values/sequence.ts";
import { joinText, toText } from "../../values/text.ts";
import { isTruthy, Tuple, type Value } from "../../values/value.ts";
import { pad } from "../format/spec.ts";
import {
  capitalize,
  CASE_TESTS,
  casefold,
  center,
  replace,
  reverseText,
  split,
  splitLines,
  strip,
} from "../strings.ts";

/** `text[start:end]` and where it begins, or nothing if `start` is past the end. */
function window(text: string, start: Value = null, end: Value = null): { part: string; offset: number } | undefined {
  const offset = lengthOf(slice(text, 0, start ?? 0, 1));
  const isPastEnd = (typeof start === "number" && start > offset) || offset > lengthOf(slice(text, 0, end, 1));
  return isPastEnd ? undefined : { part: toText(slice(text, start, end, 1)), offset };
}

function finder(direction: "indexOf" | "lastIndexOf", mustFind: boolean): Method<string> {
  return method(["sub", "start?", "end?"], (text, sub, start, end) => {
    const searched = window(text, start, end);
    const at = searched?.part[direction](expectText(sub, "The text to find")) ?? -1;
    if (searched && at !== -1) return searched.offset + lengthOf(searched.part.slice(0, at));
    if (mustFind) throw fault("substring not found");
    return -1;
  });
}

function affixTest(test: "startsWith" | "endsWith"): Method<string> {
  return method(["affix", "start?", "end?"], (text, affix, start, end) => {
    const part = start === undefined && end === undefined ? text : window(text, start, end)?.part;
    const options = affix instanceof Tuple ? affix.items : [affix];
    return options.some((option) =>
      part?.[test](expectText(option, "A prefix or suffix, or each in a tuple of them,")),
    );
  });
}

function padder(padTo: (text: string, width: number, fill: string) => string): Method<string> {
  return method(["width", "fillchar?"], (text, width, fill = " ") => {
    if (lengthOf(expectText(fill, "fillchar")) !== 1) throw fault("The fill must be exactly one character");
    return padTo(text, expectInt(width, "width"), toText(fill));
  });
}

function splitter(splitBy: typeof split): Method<string> {
  return method(["sep?", "maxsplit?"], (text, separator = null, limit = -1) =>
    splitBy(text, separator === null ? null : expectText(separator, "sep"), expectInt(limit, "maxsplit")),
  );
}

function splitFromEnd(text: string, separator: string | null, limit: number): string[] {
  return split(reverseText(text), separator && reverseText(separator), limit)
    .map(reverseText)
    .reverse();
}

function partitioner(isFromEnd: boolean): Method<string> {
  return method(["sep"], (text, separator) => {
    const [before = "", after] = (isFromEnd ? splitFromEnd : split)(text, expectText(separator, "sep"), 1);
    return new Tuple(after !== undefined ? [before, separator, after] : isFromEnd ? ["", "", text] : [text, "", ""]);
  });
}

/** Patterns are given as text: compiling Unicode classes at every start would be slow. */
function matcher(pattern: string): Method<string> {
  return method([], (text) => new RegExp(`^(?:${pattern})$`, "u").test(text));
}

function title(text: string): string {
  return text.replace(/\p{Cased}+/gu, capitalize);
}

function codePointOf(key: Value): Value {
  return typeof key === "string" ? (key.codePointAt(0) ?? null) : key;
}

function makeTranslation(from: Value, to: Value | undefined, removed: Value): Dict {
  if (to === undefined)
    return new Dict(Array.from(toDict(from).entries(), ([key, value]) => [codePointOf(key), value]));
  const [sources, targets] = [toList(from), toList(to)];
  if (sources.length !== targets.length) throw fault("the first two maketrans arguments must have equal length");
  const table = new Dict(sources.map((source, at) => [codePointOf(source), codePointOf(targets[at] ?? null)]));
  for (const character of toList(removed)) table.set(codePointOf(character), null);
  return table;
}

function translate(text: string, table: Dict): string {
  const translated = Array.from(text, (character) => {
    const entry = table.get(codePointOf(character));
    if (entry === undefined) return character;
    return typeof entry === "number" ? String.fromCodePoint(entry) : expectText(entry ?? "", "A translation");
  });
  return joinText(translated, "");
}

function expandTabs(text: string, size: number): string {
  const nextStop = (line: string): number => (size > 0 ? (Math.floor(lengthOf(line) / size) + 1) * size : 0);
  return text.replace(/[^\n\r]+/g, (line) =>
    line.split("\t").reduce((done, cell) => pad(done, nextStop(done), " ", "<") + cell),
  );
}

/** All of str's methods but `format` and `format_map`, which look up attributes themselves. */
export const TEXT_METHODS: Methods<string> = {
  capitalize: method([], capitalize),
  casefold: method([], casefold),
  center: padder(center),
  count: method(["sub", "start?", "end?"], (text, sub, start, end) => {
    const part = window(text, start, end)?.part;
    if (part === undefined) return 0;
    return sub === "" ? lengthOf(part) + 1 : part.split(expectText(sub, "The text to count")).length - 1;
  }),
  encode: () => {
    throw fault("str.encode is not supported: templates have no bytes", "To hash text, use local_md5().");
  },
  endswith: affixTest("endsWith"),
  expandtabs: method(["tabsize?"], (text, size = 8) => expandTabs(text, expectInt(size, "tabsize"))),
  find: finder("indexOf", false),
  index: finder("indexOf", true),
  isalnum: matcher(String.raw`[\p{L}\p{N}]+`),
  isalpha: matcher(String.raw`\p{L}+`),
  isascii: matcher(String.raw`\p{ASCII}*`),
  isdecimal: matcher(String.raw`\p{Nd}+`),
  isdigit: matcher(String.raw`[\p{Nd}²³¹⁰⁴-⁹₀-₉①-⑨]+`),
  isidentifier: matcher(String.raw`[\p{XID_Start}_]\p{XID_Continue}*`),
  islower: method([], CASE_TESTS.isLower),
  isnumeric: matcher(String.raw`\p{N}+`),
  isprintable: matcher(String.raw`(?: |[^\p{C}\p{Z}])*`),
  isspace: method([], (text) => text !== "" && strip(text, null) === ""),
  istitle: method([], (text) => /\p{Cased}/u.test(text) && title(text) === text),
  isupper: method([], CASE_TESTS.isUpper),
  join: method(["iterable"], (separator, items) => {
    const parts = toList(items).map((item) => expectText(item, "Each item to join"));
    return joinText(parts, separator);
  }),
  ljust: padder((text, width, fill) => pad(text, width, fill, "<")),
  lower: method([], (text) => text.toLowerCase()),
  lstrip: method(["chars?"], (text, characters) => strip(text, characters, "start")),
  maketrans: method(["x", "y?", "z?"], (_text, from, to, removed = "") => makeTranslation(from, to, removed)),
  partition: partitioner(false),
  removeprefix: method(["prefix"], (text, prefix) =>
    text.startsWith(expectText(prefix, "prefix")) ? text.slice(toText(prefix).length) : text,
  ),
  removesuffix: method(["suffix"], (text, suffix) =>
    text.endsWith(expectText(suffix, "suffix")) ? text.slice(0, text.length - toText(suffix).length) : text,
  ),
  replace: method(["old", "new", "count?"], (text, old, replacement, limit = -1) =>
    replace(text, expectText(old, "The old text"), expectText(replacement, "The new text"), expectInt(limit, "count")),
  ),
  rfind: finder("lastIndexOf", false),
  rindex: finder("lastIndexOf", true),
  rjust: padder((text, width, fill) => pad(text, width, fill, ">")),
  rpartition: partitioner(true),
  rsplit: splitter(splitFromEnd),
  rstrip: method(["chars?"], (text, characters) => strip(text, characters, "end")),
  split: splitter(split),
  splitlines: method(["keepends?"], (text, keepsEnds = false) => splitLines(text, isTruthy(keepsEnds))),
  startswith: affixTest("startsWith"),
  strip: method(["chars?"], (text, characters) => strip(text, characters)),
  swapcase: method([], (text) =>
    text.replace(/./gsu, (letter) => (letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase())),
  ),
  title: method([], title),
  translate: method(["table"], (text, table) => translate(text, toDict(table))),
  upper: method([], (text) => text.toUpperCase()),
  zfill: method(["width"], (text, width) => {
    const sign = /^[+-]?/.exec(text)?.[0] ?? "";
    return sign + pad(text.slice(sign.length), expectInt(width, "width") - sign.length, "0", ">");
  }),
};
