import { TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import { clusterUrl, isClusterRunning, stopCluster } from "./cluster.ts";
import { withLocalLock } from "./folder-lock.ts";
import { openLocalDatabase } from "./local-database.ts";
import { clearDatabase, holdsDatabase, localDir, RESET_ADVICE } from "./marker.ts";
import { INSTALL_NATIVE } from "./programs.ts";

/** Starts the local database, creating it if need be, and returns a URL for other programs. */
export async function localDatabaseUrl(invocation: Invocation): Promise<string> {
  const database = openLocalDatabase(invocation, 1);
  if (database.kind === "pglite") {
    throw new TsdbtError("usage", "The local database is PGlite, which runs inside tsdbt and has no URL.", {
      details: ['Query it with: tsdbt show --inline "select ..."'],
      hint: `${INSTALL_NATIVE} for one that other programs can reach. Then ${RESET_ADVICE}`,
    });
  }
  await database.withConnection(async () => {}).finally(() => database.close());
  return clusterUrl(localDir(invocation));
}

/** Tells whether a server was running. */
export async function stopLocalDatabase(invocation: Invocation): Promise<boolean> {
  const dir = localDir(invocation);
  return isClusterRunning(dir) && withLocalLock(dir, invocation, () => stopCluster(dir));
}

export function hasLocalDatabase(invocation: Invocation): boolean {
  return holdsDatabase(localDir(invocation));
}

export async function deleteLocalDatabase(invocation: Invocation): Promise<void> {
  const dir = localDir(invocation);
  if (!holdsDatabase(dir)) return;
  await withLocalLock(dir, invocation, async () => {
    await stopCluster(dir);
    clearDatabase(dir);
  });
}
