import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { clusterUrl, createCluster, startCluster, stopCluster } from "../database/local/cluster.ts";
import { findPrograms } from "../database/local/programs.ts";
import { makePgliteOnce } from "./make-pglite.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** Removed after the run. */
    scratchDir: string;
    /** Ends in `/`, ready for a database's name. Absent without native programs. */
    serverUrl: string | undefined;
  }
}

const TEST_SETTINGS = ["fsync = off", "full_page_writes = off", "shared_buffers = 128MB", "max_connections = 200"];

/** Builds the command, and starts a PostGIS server for this run alone if its programs are installed. */
export default async function setUp(vitest: TestProject): Promise<() => Promise<void>> {
  execFileSync(process.execPath, ["scripts/build.js", "--no-types"], { stdio: "inherit" });
  const scratchDir = mkdtempSync(join(tmpdir(), "tsdbt-test-"));
  const serverDir = join(scratchDir, "server");
  mkdirSync(serverDir);
  const programs = findPrograms(process.env).find(({ hasPostgis }) => hasPostgis);
  if (programs) {
    await createCluster(serverDir, programs, TEST_SETTINGS);
    await startCluster(serverDir, programs);
  } else if (process.env.CI) {
    throw new Error("CI skips no test, so it needs native Postgres and PostGIS.");
  } else {
    // Here, so that it does not count against the first test's time.
    await makePgliteOnce(scratchDir);
  }
  vitest.provide("scratchDir", scratchDir);
  vitest.provide("serverUrl", programs && clusterUrl(serverDir, ""));
  return async () => {
    await stopCluster(serverDir);
    rmSync(scratchDir, { recursive: true, force: true });
  };
}
