import type { Result, TextRow } from "../../database/connection.ts";
import { QueryError } from "../../database/query-error.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { Context, Session } from "../context/context.ts";
import { ResultTable } from "../objects/result-table.ts";
import { Dict } from "../values/collections.ts";
import { ownEntry } from "../values/native.ts";
import { toText } from "../values/text.ts";
import { HostObject, Tuple, type Value } from "../values/value.ts";
import { decodeResult } from "./decode-result.ts";

/** What Postgres said of a statement. It prints as its command tag. */
export class Response extends HostObject {
  readonly typeName = "AdapterResponse";
  private readonly fields: { _message: string; code: Value; rows_affected: Value };

  constructor(message: string, code: Value = null, rowsAffected: Value = null) {
    super();
    this.fields = { _message: message, code, rows_affected: rowsAffected };
  }

  override getAttribute(name: string): Value | undefined {
    return ownEntry(this.fields, name);
  }

  override toText(): string {
    return this.fields._message;
  }
}

const COUNTED_COMMANDS = new Set(["SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "COPY"]);

function responseOf({ command, rowCount }: Result<TextRow>): Response {
  if (!COUNTED_COMMANDS.has(command)) return new Response(command, command, -1);
  return new Response(`${command} ${command === "INSERT" ? "0 " : ""}${rowCount}`, command, rowCount);
}

/** Points into the model if that is where the mistake is, and otherwise quotes the line that the template built. */
function explain(error: QueryError, { compiled }: Session): TsdbtError {
  const { sql, offset, message, hint, details } = error;
  const start = compiled?.sql ? sql.indexOf(compiled.sql) : -1;
  if (compiled && start !== -1 && offset !== undefined && offset >= start && offset < start + compiled.sql.length) {
    return new TsdbtError("database", message, {
      hint,
      details,
      location: compiled.locate(offset - start),
      cause: error,
    });
  }
  const from = offset === undefined ? sql.trimStart() : sql.slice(sql.lastIndexOf("\n", offset - 1) + 1);
  const line = from.split("\n", 1).join("").trim().slice(0, 200);
  return new TsdbtError("database", message, { hint, details: [...details, `In the query: ${line}`], cause: error });
}

/** Runs a template's SQL and returns the result of its last statement. */
export async function runSql(session: Session, sql: string, autoBegin = false): Promise<Result<TextRow>> {
  const connection = await session.connect();
  if (autoBegin && session.ownsTransactions && connection.transactionStatus === "idle") {
    await connection.execute("begin");
  }
  try {
    return (await connection.execute(sql)).at(-1) ?? { command: "", rowCount: 0, fields: [], rows: [] };
  } catch (error) {
    throw error instanceof QueryError ? explain(error, session) : error;
  }
}

export async function execute(
  session: Session,
  sql: string,
  options: { readonly autoBegin: boolean; readonly fetch: boolean },
): Promise<[Response, ResultTable]> {
  const result = await runSql(session, sql, options.autoBegin);
  return [responseOf(result), options.fetch ? decodeResult(result) : new ResultTable()];
}

export async function commit(session: Session): Promise<null> {
  if (!session.ownsTransactions) return null;
  const connection = await session.connect();
  if (connection.transactionStatus !== "idle") await connection.execute("commit");
  return null;
}

/** Keeps a result for `load_result`. */
export function storeResult(context: Context, name: Value, response: Value, stored?: Value): string {
  const table = stored instanceof ResultTable ? stored : new ResultTable();
  const data = table.cells.map((row) => new Tuple(row));
  context.results.set(toText(name), new Dict(Object.entries({ response, data, table })));
  return "";
}
