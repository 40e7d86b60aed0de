import type { Invocation } from "../invocation.ts";
import type { Database } from "./connection.ts";
import { openLocalDatabase } from "./local/local-database.ts";
import { Pool } from "./pool.ts";
import { describeServer, resolveServer } from "./server-address.ts";
import type { Target } from "./target.ts";

/** The target's database. Nothing is started or connected until the first `withConnection`; `close` it when done. */
export function openDatabase(target: Pick<Target, "server" | "threads">, invocation: Invocation): Database {
  if (target.server === undefined) return openLocalDatabase(invocation, target.threads);
  const address = resolveServer(target.server, invocation);
  return new Pool(
    { kind: "server", description: describeServer(address), maxConnections: target.threads },
    invocation,
    async () => (await import("./server-driver.ts")).createServerDriver(address, invocation),
  );
}
