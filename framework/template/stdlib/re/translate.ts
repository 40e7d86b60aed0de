import { fault } from "../../values/fault.ts";
import { CHARACTER_ESCAPES, toRepr } from "../../values/text.ts";
import { SPACE, WORD } from "../strings.ts";

export const FLAGS = { IGNORECASE: 2, LOCALE: 4, MULTILINE: 8, DOTALL: 16, UNICODE: 32, VERBOSE: 64, ASCII: 256 };
export const FLAG_LETTERS: Readonly<Record<string, number>> = { i: 2, L: 4, m: 8, s: 16, u: 32, x: 64, a: 256 };

export interface Translation {
  /** For JavaScript's `u` flag. Case folding is the only other flag left to pass. */
  readonly source: string;
  readonly flags: number;
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
}

const UNICODE_SETS: Readonly<Record<string, string>> = { d: String.raw`\p{Nd}`, s: SPACE, w: WORD };
const ASCII_SETS: Readonly<Record<string, string>> = { d: "0-9", s: String.raw`\t-\r `, w: "a-zA-Z0-9_" };

function flagsOf(letters: string): number {
  return Array.from(letters).reduce((flags, letter) => flags | (FLAG_LETTERS[letter] ?? 0), 0);
}

function literal(character: string): string {
  return /\w/.test(character) ? character : `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** Reads a pattern in Python's syntax, and writes it in JavaScript's with the same meaning. */
class Translator {
  private readonly pattern: string;
  private offset = 0;
  private groupCount = 0;
  private readonly groupNames = new Map<string, number>();

  constructor(pattern: string) {
    this.pattern = pattern;
  }

  translate(givenFlags: number): Translation {
    const groups = this.take(/^(?:\s*(?=\(\?\w*x))?(?:\(\?[aiLmsux]+\))+/y)?.[0] ?? "";
    const flags = givenFlags | flagsOf(groups.replace(/\W/g, ""));
    const source = this.sequence(flags);
    if (this.offset < this.pattern.length) throw badPattern(this.pattern, "unbalanced parenthesis");
    return { source, flags, groupCount: this.groupCount, groupNames: this.groupNames };
  }

  private take(sticky: RegExp): RegExpExecArray | undefined {
    sticky.lastIndex = this.offset;
    const match = sticky.exec(this.pattern) ?? undefined;
    this.offset += match?.[0].length ?? 0;
    return match;
  }

  private character(problem: string): string {
    const character = this.take(/./suy)?.[0];
    if (character === undefined) throw badPattern(this.pattern, problem);
    return character;
  }

  private sequence(flags: number): string {
    let source = "";
    while (this.offset < this.pattern.length && this.pattern[this.offset] !== ")") {
      if (this.take(/\(\?#[^)]*\)/y) ?? (flags & FLAGS.VERBOSE && this.take(/\s+|#.*/y))) continue;
      const repeat = this.take(/[*+?|]|\{(?:\d+|\d*,\d*)\}/y)?.[0];
      source += repeat?.replace("{,", "{0,") ?? this.atom(flags);
    }
    return source;
  }

  private atom(flags: number): string {
    const character = this.character("unexpected end");
    const isMultiline = flags & FLAGS.MULTILINE;
    if (character === ".") return flags & FLAGS.DOTALL ? "[^]" : String.raw`[^\n]`;
    if (character === "^") return isMultiline ? String.raw`(?<=^|\n)` : "^";
    if (character === "$") return isMultiline ? String.raw`(?=\n|$)` : String.raw`(?=\n?$)`;
    if (character === "(") return this.group(flags);
    if (character === "[") return this.characterClass(flags);
    return character === "\\" ? this.escape(flags) : literal(character);
  }

  private group(flags: number): string {
    const reference = this.take(/\?P=(\w+)\)/y)?.[1];
    if (reference !== undefined) return this.backReference(this.groupNames.get(reference) ?? Infinity);
    let opener = this.take(/\?(?:[:=!]|<[=!])/y)?.[0];
    const [, added = "", removed = ""] = (opener ? undefined : this.take(/\?([aimsux]*)(?:-([imsx]+))?:/y)) ?? [];
    const inner = (flags | flagsOf(added)) & ~flagsOf(removed);
    if ((inner ^ flags) & FLAGS.IGNORECASE) throw unsupported(this.pattern, "Ignoring case in part of a pattern");
    if (added || removed) opener = "?:";
    if (opener === undefined) {
      const name = this.take(/\?P<([A-Za-z_]\w*)>/y)?.[1];
      if (name === undefined) this.refuseExtension();
      else if (this.groupNames.has(name)) throw badPattern(this.pattern, `the group name '${name}' is used twice`);
      this.groupCount++;
      if (name) this.groupNames.set(name, this.groupCount);
    }
    const body = this.sequence(inner);
    this.character("missing ), unterminated subpattern");
    // JavaScript lets no lookaround repeat unless it is wrapped.
    return `(?:(${opener ?? ""}${body}))`;
  }

  private refuseExtension(): void {
    if (this.take(/\?[(>]/y)) throw unsupported(this.pattern, "A conditional or atomic group");
    if (this.take(/\?[aiLmsux]+\)/y)) throw badPattern(this.pattern, "flags must be at the start");
    if (this.take(/\?/y)) throw badPattern(this.pattern, "unknown extension; a named group is (?P<name>...)");
  }

  private backReference(group: number): string {
    if (group > this.groupCount) throw badPattern(this.pattern, "invalid group reference");
    return `(?:\\${group})`;
  }

  /** After a backslash: `d`, `s` or `w` as the inside of a class, and whether it was the capital. */
  private namedSet(flags: number): { members: string; isNegated: boolean } | undefined {
    const letter = this.take(/[dsw]/iy)?.[0];
    const members = letter && (flags & FLAGS.ASCII ? ASCII_SETS : UNICODE_SETS)[letter.toLowerCase()];
    return members ? { members, isNegated: letter < "a" } : undefined;
  }

  private escape(flags: number): string {
    const set = this.namedSet(flags);
    if (set) return `[${set.isNegated ? "^" : ""}${set.members}]`;
    const anchor = this.take(/[AZbB]/y)?.[0];
    if (anchor === "A" || anchor === "Z") return anchor === "A" ? "^" : "$";
    if (anchor) {
      const word = `[${flags & FLAGS.ASCII ? ASCII_SETS.w : WORD}]`;
      return `(?${anchor === "b" ? "=" : "!"}(?<=${word})(?!${word})|(?<!${word})(?=${word}))`;
    }
    const group = this.take(/(?![0-7]{3})[1-9]\d?/y)?.[0];
    return group ? this.backReference(Number(group)) : literal(this.escapedCharacter());
  }

  private escapedCharacter(): string {
    const code = this.take(/[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}/y)?.[0];
    if (code) return String.fromCodePoint(Number(/^\d/.test(code) ? `0o${code}` : `0x${code.slice(1)}`));
    const character = this.character("bad escape (end of pattern)");
    const named = CHARACTER_ESCAPES[character];
    if (named === undefined && /[a-z\d]/i.test(character)) throw badPattern(this.pattern, `bad escape \\${character}`);
    return named ?? character;
  }

  private characterClass(flags: number): string {
    const isNegated = this.take(/\^/y) !== undefined;
    const member = (): string =>
      literal(this.take(/\\/y) ? this.escapedCharacter() : this.character("unterminated character set"));
    let members = "";
    // A class cannot hold a negated class, so each becomes an alternative.
    const complements: string[] = [];
    do {
      const set = this.take(/\\(?=[dsw])/iy) && this.namedSet(flags);
      if (set?.isNegated) complements.push(`[^${set.members}]`);
      else members += set?.members ?? member() + (this.take(/-(?!\])/y) ? `-${member()}` : "");
    } while (!this.take(/\]/y));
    if (complements.length === 0) return `[${isNegated ? "^" : ""}${members}]`;
    const any = [`[${members}]`, ...complements].join("|");
    return `(?:(?${isNegated ? "!" : "="}${any})[^])`;
  }
}

export function badPattern(pattern: string, problem: string): Error {
  return fault(`Bad regular expression ${toRepr(pattern)}: ${problem}`, "modules.re.escape() makes text match itself.");
}

function unsupported(pattern: string, feature: string): Error {
  return fault(
    `${feature} is not supported, in ${toRepr(pattern)}`,
    "Spell the alternatives out, as in [aA] or (x|y).",
  );
}

export function translatePattern(pattern: string, flags: number): Translation {
  return new Translator(pattern).translate(flags);
}
