import { relative } from "node:path";
import { TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import type { Database } from "../connection.ts";
import { Pool } from "../pool.ts";
import { ENGINES, expectEngine, localDir, readMarker, type Engine } from "./marker.ts";
import { findPrograms } from "./programs.ts";

function chooseEngine(dir: string, { env }: Invocation): Engine {
  if (!env.TSDBT_LOCAL) {
    return readMarker(dir)?.engine ?? (findPrograms(env).some(({ hasPostgis }) => hasPostgis) ? "native" : "pglite");
  }
  const forced = ENGINES.find((engine) => engine === env.TSDBT_LOCAL);
  if (!forced) throw new TsdbtError("usage", `TSDBT_LOCAL is '${env.TSDBT_LOCAL}', and must be native or pglite.`);
  expectEngine(dir, forced);
  return forced;
}

/** The project's own database, created and started by the first connection. */
export function openLocalDatabase(invocation: Invocation, threads: number): Database {
  const dir = localDir(invocation);
  const kind = chooseEngine(dir, invocation);
  const isNative = kind === "native";
  const place = relative(invocation.projectDir, dir);
  const description = `the local database (${isNative ? "native Postgres" : "PGlite"}) in ${place}`;
  return new Pool({ kind, description, maxConnections: isNative ? threads : 1 }, invocation, async () =>
    isNative
      ? (await import("./native-driver.ts")).createNativeDriver(dir, invocation)
      : (await import("./pglite-driver.ts")).createPgliteDriver(dir, invocation),
  );
}
