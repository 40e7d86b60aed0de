import { TsdbtError } from "../errors/error.ts";
import { describeServer, type ServerAddress } from "./server-address.ts";

const CHECK_ADDRESS =
  "Check the host and port, and that the server is running. `tsdbt debug` shows the settings in use.";

const HINTS: Readonly<Record<string, string>> = {
  "28P01": "Check the user and password.",
  "28000": "Check the user, and that the server's pg_hba.conf admits it from this machine with this sslmode.",
  "3D000": "Check the database's name, or create it: tsdbt creates schemas, never databases.",
  "42501": "Ask an administrator to grant this user the database, and the target's role if it names one.",
  "22023": "Check the target's role and search_path.",
  "53300": "Use fewer threads, or close other sessions.",
};

/** Node's code for a failed system call, or Postgres's SQLSTATE. */
export function errorCode(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

/** The server was not reached or not ready, so another try may work. */
export function isPassing(error: unknown): boolean {
  return /^(ECONN|EPIPE|ENOENT|EAI_AGAIN|ETIMEDOUT|E\w+UNREACH|57P03|53300)/.test(errorCode(error)) || isCutOff(error);
}

function isCutOff(error: unknown): boolean {
  return error instanceof Error && /^(timeout expired|Connection terminated)/.test(error.message);
}

export function connectError(address: ServerAddress, error: unknown): TsdbtError {
  if (error instanceof TsdbtError && error.code === "project") return error;
  // A name with several addresses fails with one error for each.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  const reason = cause instanceof Error ? cause.message : String(cause);
  const own = cause instanceof TsdbtError ? cause.hint : undefined;
  const forSsl = /ssl|certificate/i.test(reason) ? "Check sslmode and sslrootcert." : undefined;
  const code = cause instanceof TsdbtError && "sqlState" in cause ? String(cause.sqlState) : errorCode(cause);
  return new TsdbtError("connection", `Cannot connect to ${describeServer(address)}: ${reason}`, {
    hint: HINTS[code] ?? own ?? forSsl ?? CHECK_ADDRESS,
    cause,
  });
}
