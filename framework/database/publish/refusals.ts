import { TsdbtError } from "../../errors/error.ts";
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
