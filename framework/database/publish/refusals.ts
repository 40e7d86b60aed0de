import { TsdbtError } from "../../errors/error.ts";
import type { Connection } from "../connection.ts";
import { QueryError } from "../query-error.ts";
import { quoteRelation, type RelationName } from "../quote.ts";

const INTERRUPTED = /^(57|08)/;

/** Whether Postgres refused a statement for what it says, not because the session was cancelled or lost. */
export function isRefusal(error: unknown): error is QueryError {
  return error instanceof QueryError && !INTERRUPTED.test(error.sqlState ?? "08");
}

export function wouldBreak(target: RelationName, what: string, cause: QueryError): TsdbtError {
  return new TsdbtError(
    "database",
    `${quoteRelation(target)} was not replaced, because ${what} would not survive it.`,
    {
      details: [cause.message, ...cause.details],
      hint: "Change or drop it first. If it is a model, build it in the same run.",
      cause,
    },
  );
}

/** A statement that brings `what` over to a relation's new version. */
export interface Rescue {
  readonly what: string;
  readonly statement: string;
}

export async function runOrRefuse(
  connection: Connection,
  target: RelationName,
  rescues: readonly Rescue[],
): Promise<void> {
  for (const { what, statement } of rescues) {
    await connection.execute(statement).catch((error: unknown) => {
      throw isRefusal(error) ? wouldBreak(target, what, error) : error;
    });
  }
}
