import type { Connection } from "./connection.ts";

/** Commits if `work` succeeds, and otherwise rolls back and throws its error. */
export async function withTransaction<T>(connection: Connection, work: () => Promise<T>): Promise<T> {
  await connection.execute("begin");
  try {
    const result = await work();
    // Committing a failed transaction would roll it back without a word; any other statement says so.
    await connection.execute(connection.transactionStatus === "failed" ? "select" : "commit");
    return result;
  } finally {
    if (connection.transactionStatus !== "idle") await connection.execute("rollback");
  }
}
