import { Dict, PyIterator } from "../../values/collections.ts";
import {
  bindArguments,
  bindMethod,
  expectInt,
  expectText,
  type Method,
  method,
  type Methods,
} from "../../values/native.ts";
import { slice } from "../../values/sequence.ts";
import { joinText, toRepr, toText } from "../../values/text.ts";
import { type Call, HostObject, type Steps, Tuple, type Value } from "../../values/value.ts";
import { Match } from "./match.ts";
import { badPattern, FLAGS, type Translation, translatePattern } from "./translate.ts";

type Mode = "search" | "match" | "fullmatch";

export class Pattern extends HostObject {
  readonly typeName = "re.Pattern";
  private readonly text: string;
  private readonly translation: Translation;
  private readonly compiled: Partial<Record<Mode, RegExp>> = {};

  constructor(text: string, flags: number) {
    super();
    this.text = text;
    this.translation = translatePattern(text, flags);
    this.regExpFor("search");
  }

  private regExpFor(mode: Mode): RegExp {
    const { source, flags } = this.translation;
    const letters = `du${mode === "search" ? "g" : "y"}${flags & FLAGS.IGNORECASE ? "i" : ""}`;
    try {
      return (this.compiled[mode] ??= new RegExp(mode === "fullmatch" ? `(?:${source})$` : source, letters));
    } catch (error) {
      throw error instanceof SyntaxError
        ? badPattern(this.text, error.message.replace(/^.*: /s, "").toLowerCase())
        : error;
    }
  }

  private prepare(mode: Mode, subject: Value, start: Value, end: Value): [RegExp, string] {
    const text = expectText(subject, "The text to match");
    const regExp = this.regExpFor(mode);
    regExp.lastIndex = toText(slice(text, 0, Math.max(0, expectInt(start, "pos")), 1)).length;
    return [regExp, toText(slice(text, 0, end, 1))];
  }

  findFirst(mode: Mode, subject: Value, start: Value = 0, end: Value = null): Match | null {
    const [regExp, text] = this.prepare(mode, subject, start, end);
    const found = regExp.exec(text);
    return found && new Match(found, this.translation.groupNames);
  }

  findAll(subject: Value, start: Value = 0, end: Value = null): Match[] {
    const [regExp, text] = this.prepare("search", subject, start, end);
    return Array.from(text.matchAll(regExp), (found) => new Match(found, this.translation.groupNames));
  }

  /** The text between the first `limit` matches, or all for 0, with each match in its place. */
  cut(subject: Value, limit: Value): (string | Match)[] {
    const count = expectInt(limit, "The count");
    const matches = this.findAll(subject).slice(0, count === 0 ? undefined : Math.max(0, count));
    const text = toText(subject);
    let offset = 0;
    const pieces = matches.flatMap((match) => {
      const before = text.slice(offset, match.found.index);
      offset = match.found.index + match.found[0].length;
      return [before, match];
    });
    return [...pieces, text.slice(offset)];
  }

  override getAttribute(name: string): Value | undefined {
    const { flags, groupCount, groupNames } = this.translation;
    if (name === "pattern") return this.text;
    if (name === "flags") return flags & FLAGS.ASCII ? flags : flags | FLAGS.UNICODE;
    if (name === "groups") return groupCount;
    return name === "groupindex" ? new Dict(groupNames) : bindMethod(METHODS, this, name);
  }

  override toRepr(): string {
    const flags = Object.entries(FLAGS).filter(([, bit]) => this.translation.flags & bit & ~FLAGS.UNICODE);
    return `re.compile(${toRepr(this.text)}${flags.length > 0 ? ", " : ""}${flags.map(([name]) => `re.${name}`).join("|")})`;
  }
}

const WINDOW = ["string", "pos?", "endpos?"] as const;

function finder(mode: Mode): Method<Pattern> {
  return method(WINDOW, (pattern, ...window) => pattern.findFirst(mode, ...window));
}

function* substitute(pattern: Pattern, call: Call, name: string): Steps<Value> {
  const [replacement, subject, limit = 0] = bindArguments(name, ["repl", "string", "count?"], call);
  const parts: string[] = [];
  for (const piece of pattern.cut(subject, limit)) {
    if (typeof piece === "string") parts.push(piece);
    else if (typeof replacement === "string") parts.push(piece.expand(replacement));
    else parts.push(expectText((yield* call.invoke(replacement, [piece])) ?? "", "A replacement"));
  }
  return name === "subn" ? new Tuple([joinText(parts, ""), (parts.length - 1) / 2]) : joinText(parts, "");
}

const METHODS: Methods<Pattern> = {
  findall: method(WINDOW, (pattern, ...window) =>
    pattern.findAll(...window).map((match) => {
      const groups = match.groups("");
      return groups.length > 1 ? new Tuple(groups) : (groups[0] ?? match.group(0));
    }),
  ),
  finditer: method(WINDOW, (pattern, ...window) => new PyIterator(pattern.findAll(...window), "callable_iterator")),
  fullmatch: finder("fullmatch"),
  match: finder("match"),
  search: finder("search"),
  split: method(["string", "maxsplit?"], (pattern, subject, limit = 0) =>
    pattern.cut(subject, limit).flatMap((piece): Value[] => (typeof piece === "string" ? [piece] : piece.groups(null))),
  ),
  sub: substitute,
  subn: substitute,
};
