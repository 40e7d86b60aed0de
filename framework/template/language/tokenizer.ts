import lexer from "nunjucks/src/lexer.js";
import { ownEntry } from "../values/native.ts";
import { CHARACTER_ESCAPES } from "../values/text.ts";
import type { Source } from "./source.ts";

/** A token as nunjucks's parser reads it. `colno` is the offset into the whole source. */
export interface Token {
  readonly type: string;
  readonly value: string;
  readonly lineno: 0;
  readonly colno: number;
}

export const TOKEN_END = "end";

export const TAG_START = /\{[{%#]/g;
const RAW_START = /\{%[-+]?\s*raw\s*(?:-%\}\s*|%\})/y;
const RAW_END = /\{%([-+]?)\s*endraw\s*(?:-%\}\s*|\+?%\})/g;
const SPACE = /\s*/y;
const CLOSER = /[,)\]]| ?\}|=(?!=)/y;
const BLOCK_END = /-%\}\s*|\+?%\}/y;
const VARIABLE_END = /-\}\}\s*|\}\}/y;
const ASCII_NAME = /[a-z_]\w*(?![\w\x80-\uffff])/iy;
const FLOAT = /(?<!\.)\d+(?:_\d+)*(?:(?:\.\d+(?:_\d+)*)?e[+-]?\d+(?:_\d+)*|\.\d+(?:_\d+)*)/iy;
const INT = /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy;
const STRING = /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy;
const OPERATOR = /\/\/|\*\*|[=!<>]=|[-+/*%~[\](){}<>=.:|,]/y;
const UNICODE_NAME = /[\p{XID_Start}_]\p{XID_Continue}*/uy;
const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/gs;

const STRING_ESCAPES: Readonly<Record<string, string>> = { ...CHARACTER_ESCAPES, "'": "'", '"': '"', "\n": "" };

/** Where a sticky pattern's match at `offset` ends, or -1. */
function endOfMatch(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

/** Where the text in quotes that opens at `start` ends. */
export function skipString(source: Source, start: number): number {
  const end = endOfMatch(STRING, source.text, start);
  if (end !== -1) return end;
  throw source.errorAt(start, "This string is never closed", `End it with ${source.text[start]}.`);
}

/** Where the comment that opens at `start` ends. */
export function skipComment(source: Source, start: number): number {
  const { text } = source;
  const close = text.indexOf("#}", start + 2);
  if (close === -1) throw source.errorAt(start, "This comment is never closed", "End it with #}.");
  return close > start + 3 && text[close - 1] === "-" ? endOfMatch(SPACE, text, close + 2) : close + 2;
}

/** The `{% raw %}` block at `start`, if there is one. */
export function readRaw(source: Source, start: number): { text: string; start: number; end: number } | undefined {
  const bodyStart = endOfMatch(RAW_START, source.text, start);
  if (bodyStart === -1) return undefined;
  RAW_END.lastIndex = bodyStart;
  const close = RAW_END.exec(source.text);
  if (!close) throw source.errorAt(start, "This 'raw' block is never closed", "End it with {% endraw %}.");
  const text = source.text.slice(bodyStart, close.index);
  return { text: close[1] === "-" ? text.trimEnd() : text, start: bodyStart, end: RAW_END.lastIndex };
}

/**
 * Yields nunjucks's tokens by Jinja's rules. It stands in for nunjucks's own tokenizer, which drops the backslash
 * of '\d', takes `r/` for a regular expression, closes a tag at the `}}` of nested dicts, and walks text by character.
 */
export class Tokenizer {
  private readonly source: Source;
  private offset = 0;
  /** What ends the tag that is being read. */
  private tagEnd: RegExp | undefined;
  private openBraces = 0;

  constructor(source: Source) {
    this.source = source;
  }

  nextToken(): Token {
    return this.tagEnd ? this.readCode(this.tagEnd) : this.readText();
  }

  /** Whether the token just read is a whole expression, as most arguments are: no operator can follow it. */
  isBeforeCloser({ type }: Token): boolean {
    return type !== lexer.TOKEN_OPERATOR && endOfMatch(CLOSER, this.source.text, this.offset) !== -1;
  }

  private take(type: string, end: number, value = this.source.text.slice(this.offset, end)): Token {
    const token: Token = { type, value, lineno: 0, colno: this.offset };
    this.offset = end;
    return token;
  }

  private readText(): Token {
    const { text } = this.source;
    while (this.offset < text.length) {
      const opened = endOfMatch(TAG_START, text, this.offset);
      if (opened === -1) return this.take(lexer.TOKEN_DATA, text.length);
      const [start, kind, sign] = [opened - 2, text[opened - 1], text[opened]];
      const before = text.slice(this.offset, start);
      const data = sign === "-" ? before.trimEnd() : before;
      if (data !== "") return this.take(lexer.TOKEN_DATA, start, data);
      if (kind === "#") {
        this.offset = skipComment(this.source, start);
        continue;
      }
      const raw = kind === "%" ? readRaw(this.source, start) : undefined;
      this.offset = raw?.start ?? start;
      if (raw) return this.take(lexer.TOKEN_DATA, raw.end, raw.text);
      this.tagEnd = kind === "%" ? BLOCK_END : VARIABLE_END;
      const type = kind === "%" ? lexer.TOKEN_BLOCK_START : lexer.TOKEN_VARIABLE_START;
      return this.take(type, sign === "-" || sign === "+" ? opened + 1 : opened);
    }
    return this.take(TOKEN_END, text.length);
  }

  private readCode(tagEnd: RegExp): Token {
    const { text } = this.source;
    const start = (this.offset = endOfMatch(SPACE, text, this.offset));
    const first = text[start];
    if (first === undefined) return this.take(TOKEN_END, start);
    if (first === "'" || first === '"') return this.readString();
    let end = endOfMatch(ASCII_NAME, text, start);
    if (end !== -1) return this.take(lexer.TOKEN_SYMBOL, end);
    if (first >= "0" && first <= "9") {
      end = endOfMatch(FLOAT, text, start);
      return end === -1 ? this.take(lexer.TOKEN_INT, endOfMatch(INT, text, start)) : this.take(lexer.TOKEN_FLOAT, end);
    }
    end = first === "}" && this.openBraces > 0 ? -1 : endOfMatch(tagEnd, text, start);
    if (end !== -1) {
      this.tagEnd = undefined;
      return this.take(tagEnd === BLOCK_END ? lexer.TOKEN_BLOCK_END : lexer.TOKEN_VARIABLE_END, end);
    }
    if (first === "{") this.openBraces++;
    if (first === "}") this.openBraces--;
    end = endOfMatch(OPERATOR, text, start);
    if (end !== -1) return this.take(lexer.TOKEN_OPERATOR, end);
    end = endOfMatch(UNICODE_NAME, text, start);
    if (end !== -1) return this.take(lexer.TOKEN_SYMBOL, end);
    const hint = /[‘’“”]/.test(first) ? "Use straight quotes: ' or \"." : "Text inside a tag goes in quotes.";
    throw this.source.errorAt(start, `Unexpected character '${first}' in a tag`, hint);
  }

  private readString(): Token {
    const end = skipString(this.source, this.offset);
    const body = this.source.text.slice(this.offset + 1, end - 1);
    return this.take(lexer.TOKEN_STRING, end, body.includes("\\") ? this.unescape(body) : body);
  }

  private unescape(body: string): string {
    return body.replace(ESCAPE, (escape, octal?: string, x?: string, u?: string, long?: string, other?: string) => {
      if (other === undefined) return String.fromCodePoint(Number(octal ? `0o${octal}` : `0x${x ?? u ?? long}`));
      if (!"xuUN".includes(other)) return ownEntry(STRING_ESCAPES, other) ?? escape;
      throw this.source.errorAt(this.offset, `Bad ${escape} escape in this string`, "Write \\\\ for a backslash.");
    });
  }
}
