import { joinSql, sql, type TracedSql } from "../../build/statement.ts";
import type { CompiledSql } from "../renderer.ts";

export interface Cte {
  readonly name: string;
  readonly body: TracedSql | string;
}

/** The offset of the first token at or after `from`. Postgres's block comments nest. */
function nextToken(text: string, from: number): number {
  const tokens = /--[^\n]*|\/\*|\S/g;
  const marks = /\/\*|\*\//g;
  tokens.lastIndex = from;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    if (token[0].length === 1) return token.index;
    marks.lastIndex = tokens.lastIndex;
    for (let depth = token[0] === "/*" ? 1 : 0; depth > 0;) {
      const mark = marks.exec(text);
      if (mark === null) return text.length;
      depth += mark[0] === "/*" ? 1 : -1;
      tokens.lastIndex = marks.lastIndex;
    }
  }
  return text.length;
}

/** Where `keyword` ends, if it is the next token. */
function skipKeyword(text: string, from: number, keyword: string): number | undefined {
  const pattern = new RegExp(`${keyword}(?![\\p{L}\\p{N}_$])`, "iuy");
  pattern.lastIndex = nextToken(text, from);
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** Puts CTEs at the head of a query's `with` list, making one if there is none. */
export function injectCtes(query: CompiledSql, ctes: readonly Cte[]): CompiledSql {
  if (ctes.length === 0) return query;
  const text = query.sql;
  const afterWith = skipKeyword(text, 0, "with");
  const split =
    afterWith === undefined ? Math.max(text.search(/\S/), 0) : (skipKeyword(text, afterWith, "recursive") ?? afterWith);
  const part = (start: number, end?: number): TracedSql => ({
    sql: text.slice(start, end),
    locate: (offset) => query.locate(start + Math.max(offset, 0)),
  });
  const list = joinSql(
    ctes.map(({ name, body }) => sql` ${name} as (\n${body}\n)`),
    ",",
  );
  const whole =
    afterWith === undefined
      ? sql`${part(0, split)}with${list} ${part(split)}`
      : sql`${part(0, split)}${list},${part(split)}`;
  return { sql: whole.sql, locate: (offset) => whole.locate(offset) ?? query.locate(0) };
}
