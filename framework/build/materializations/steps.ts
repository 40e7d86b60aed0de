import type { Result, TextRow } from "../../database/connection.ts";
import { type ErrorCode, type ErrorFields, TsdbtError } from "../../errors/error.ts";
import type { Job, Written } from "./materialization.ts";

/** The model's `sql_header`, which goes before any statement that holds its SQL. */
export function headerOf(job: Job): string[] {
  const header = job.node.config.sql_header;
  return header ? [header] : [];
}

/** What dbt reports: the last statement's command tag. */
export function tagOf(results: readonly Result<TextRow>[]): Pick<Written, "message" | "rowsAffected"> {
  const { command = "OK", rowCount = 0 } = results.at(-1) ?? {};
  return { message: `${command === "INSERT" ? "INSERT 0" : command} ${rowCount}`, rowsAffected: rowCount };
}

/** An error that points at the node's file. */
export function refusal(job: Job, code: ErrorCode, message: string, fields: ErrorFields = {}): TsdbtError {
  return new TsdbtError(code, message, { location: job.node.location, ...fields });
}

/** The results of the statements that insert, update or delete rows. */
export function writesAmong(results: readonly Result<TextRow>[]): Result<TextRow>[] {
  return results.filter(({ command }) => ["INSERT", "UPDATE", "DELETE", "MERGE"].includes(command));
}
