import { cpSync } from "node:fs";
import { inject } from "vitest";
import { ensurePostgis } from "../database/catalog.ts";
import { withLocalLock } from "../database/local/folder-lock.ts";
import { openLocalDatabase } from "../database/local/local-database.ts";
import { localDir, readMarker } from "../database/local/marker.ts";
import { createInvocation } from "../invocation.ts";

/** Puts a PGlite local database with PostGIS in `dir`. Creating one is slow, so a run does that once and copies it. */
export async function copyPgliteDatabase(dir: string): Promise<void> {
  const scratchDir = inject("scratchDir");
  const invocation = createInvocation({ command: "test", projectDir: scratchDir, env: { TSDBT_LOCAL: "pglite" } });
  const templateDir = localDir(invocation);
  await withLocalLock(scratchDir, invocation, async () => {
    if (readMarker(templateDir)) return;
    const template = openLocalDatabase(invocation, 1);
    await template.withConnection(ensurePostgis).finally(() => template.close());
  });
  cpSync(templateDir, dir, { recursive: true });
}
