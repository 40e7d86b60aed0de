import { TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import type { Driver } from "../driver.ts";
import { createServerDriver } from "../server-driver.ts";
import { LOCAL_DATABASE } from "../target.ts";
import { clusterAddress, createCluster, isClusterReady, startCluster, stopCluster } from "./cluster.ts";
import { withLocalLock } from "./folder-lock.ts";
import { createMarked, expectEngine, makeLocalDir, RESET_ADVICE } from "./marker.ts";
import { findPrograms, INSTALL_NATIVE, type Programs } from "./programs.ts";

function choosePrograms({ env }: Invocation, major: number | undefined): Programs {
  const installed = findPrograms(env);
  const fitting = installed.filter((each) => major === undefined || each.major === major);
  const chosen = fitting.find(({ hasPostgis }) => hasPostgis) ?? fitting[0];
  if (chosen) return chosen;
  if (major === undefined) {
    throw new TsdbtError("project", "TSDBT_LOCAL asks for a native database, and no Postgres server is installed.", {
      hint: `${INSTALL_NATIVE}, or name the folder of its programs with TSDBT_PG_BIN.`,
    });
  }
  throw new TsdbtError("project", `The local database needs Postgres ${major}, which is not installed.`, {
    details: installed.map((each) => `Found Postgres ${each.major} in ${each.binDir}.`),
    hint: `Install Postgres ${major}, or name the folder of its programs with TSDBT_PG_BIN. Otherwise ${RESET_ADVICE}`,
  });
}

async function createOrStart(dir: string, invocation: Invocation): Promise<void> {
  const marker = expectEngine(dir, "native");
  const programs = choosePrograms(invocation, marker?.postgresMajor);
  if (marker) return startCluster(dir, programs, invocation.signal);
  invocation.emit({ kind: "log", level: "info", message: "Creating the local database" });
  // An earlier creation may have been killed after it started the server.
  await stopCluster(dir);
  await createMarked(dir, { engine: "native", postgresMajor: programs.major }, async () => {
    await createCluster(dir, programs);
    await startCluster(dir, programs, invocation.signal);
    const driver = createServerDriver({ ...clusterAddress(dir), database: "postgres" }, invocation);
    const session = await driver.connect();
    await session.execute(`create database ${LOCAL_DATABASE.database}`).finally(() => driver.disconnect(session));
  });
}

export async function createNativeDriver(dir: string, invocation: Invocation): Promise<Driver> {
  if (!expectEngine(dir, "native") || !isClusterReady(dir)) {
    makeLocalDir(dir);
    await withLocalLock(dir, invocation, () => createOrStart(dir, invocation));
  }
  // Retries outlast the server's own restart after one of its sessions crashed.
  return createServerDriver({ ...clusterAddress(dir), retries: 3 }, invocation);
}
