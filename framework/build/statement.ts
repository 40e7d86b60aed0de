import type { Connection, Result, TextRow } from "../database/connection.ts";
import { QueryError } from "../database/query-error.ts";
import { type SourceLocation, TsdbtError } from "../errors/error.ts";

/** SQL in which some stretches can be traced to a user's template. A `CompiledSql` is one. */
export interface TracedSql {
  readonly sql: string;
  locate(offset: number): SourceLocation | undefined;
}

export type Statement = string | TracedSql;

export function textOf(statement: Statement): string {
  return typeof statement === "string" ? statement : statement.sql;
}

function concatenate(parts: readonly Statement[]): TracedSql {
  return {
    sql: parts.map(textOf).join(""),
    locate(offset) {
      let start = 0;
      let passed: SourceLocation | undefined;
      for (const part of parts) {
        const { length } = textOf(part);
        if (offset < start) break;
        // An unfinished query is only noticed in the wrapper after it, so that points at the query's end.
        if (typeof part !== "string") passed = part.locate(Math.min(offset - start, part.sql.trimEnd().length - 1));
        start += length;
      }
      return passed;
    },
  };
}

/**
 * Wraps compiled SQL and keeps its trace. Strings go in as they are, so quote them first.
 *
 * @example sql`create table ${quoteRelation(draft)} as (\n${compiled}\n)`
 */
export function sql(strings: TemplateStringsArray, ...values: readonly Statement[]): TracedSql {
  return concatenate(strings.flatMap((text, index) => [text, values[index] ?? ""]));
}

export function joinSql(statements: readonly Statement[], separator: string): TracedSql {
  return concatenate(statements.flatMap((statement, index) => (index === 0 ? [statement] : [separator, statement])));
}

/** Runs statements in one round trip. An error that Postgres places inside a template points there. */
export async function runStatements(
  connection: Connection,
  statements: readonly Statement[],
): Promise<Result<TextRow>[]> {
  if (statements.length === 0) return [];
  // The line break ends a trailing `--` comment.
  const script = joinSql(statements, "\n;\n");
  try {
    return await connection.execute(script.sql);
  } catch (error) {
    const location =
      error instanceof QueryError && error.offset !== undefined ? script.locate(error.offset) : undefined;
    if (location === undefined || !(error instanceof QueryError)) throw error;
    throw new TsdbtError("database", error.message, {
      location,
      hint: error.hint,
      details: error.details,
      cause: error,
    });
  }
}
