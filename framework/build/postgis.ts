import { ensurePostgis } from "../database/catalog.ts";
import type { Connection } from "../database/connection.ts";
import { QueryError } from "../database/query-error.ts";
import { TsdbtError } from "../errors/error.ts";
import type { Verdict } from "./result.ts";
import type { Run } from "./run.ts";

const UNDEFINED_FUNCTION_OR_TYPE = new Set(["42883", "42704"]);
const POSTGIS_NAME = /\b(?:st_\w+|postgis_\w+|geometry\w*|geography|box[23]d)\b/i;

function lacksPostgis(error: unknown): boolean {
  if (!(error instanceof QueryError)) return error instanceof Error && lacksPostgis(error.cause);
  return UNDEFINED_FUNCTION_OR_TYPE.has(error.sqlState ?? "") && POSTGIS_NAME.test(error.message);
}

/** Only Postgres knows whether SQL needs PostGIS, so work that fails for want of it is tried again with it enabled. */
export async function withPostgis<Done extends { readonly verdict: Verdict }>(
  run: Run,
  connection: Connection,
  work: () => Promise<Done>,
): Promise<Done | { readonly verdict: Verdict }> {
  const done = await work();
  const { error } = done.verdict;
  if (error === undefined || !lacksPostgis(error)) return done;
  try {
    if (connection.transactionStatus !== "idle") await connection.execute("rollback");
    await ensurePostgis(connection);
  } catch (refusal) {
    if (!(refusal instanceof TsdbtError)) throw refusal;
    const { message, hint } = refusal;
    const explained = new TsdbtError("database", message, {
      location: error.location,
      details: [error.message],
      hint,
      cause: refusal,
    });
    return { verdict: { ...done.verdict, message, error: explained } };
  }
  run.prover.cache.forgetAll();
  return work();
}
