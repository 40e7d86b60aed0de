import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject, test } from "vitest";
import { needServer } from "./test-database.ts";

export { cleanUpLater } from "./cleanup.ts";
export { eventually, type CommandResult } from "./test-command.ts";
export { createDatabase, type TestDatabase } from "./test-database.ts";
export { createFolder, createProject, PROFILES_YML, type TestFolder, type TestProject } from "./test-project.ts";
export { serveHttp } from "./test-server.ts";

const SHARED_DIR = fileURLToPath(new URL("../../../shared", import.meta.url));

/** Real publishers' files are kept beside the repository, where they may be missing. */
export const hasShared = existsSync(SHARED_DIR);
export const sharedTest = test.skipIf(!hasShared);

export function sharedPath(path: string): string {
  return join(SHARED_DIR, path);
}

/** For tests that PGlite cannot run: those with two sessions at once, roles, cancelling or killing. */
export const hasServer = inject("serverUrl") !== undefined;
export const serverTest = test.extend<{ server: void }>({
  server: [({ task: _task }, use) => use(needServer()), { auto: true }],
});
