import type { Connection } from "./connection.ts";

/** Runs `work` inside the open transaction. If it throws, what it did is undone and the transaction lives on. */
export async function withSavepoint<T>(connection: Connection, work: () => Promise<T>): Promise<T> {
  await connection.execute("savepoint tsdbt");
  let result: T;
  try {
    result = await work();
  } catch (error) {
    // On a lost connection this fails too, and the first error is the one that explains.
    await connection.execute("rollback to savepoint tsdbt; release savepoint tsdbt").catch(() => {});
    throw error;
  }
  await connection.execute("release savepoint tsdbt");
  return result;
}
