import { ensurePostgis } from "../database/catalog.ts";
import { withLocalLock } from "../database/local/folder-lock.ts";
import { openLocalDatabase } from "../database/local/local-database.ts";
import { localDir, readMarker } from "../database/local/marker.ts";
import { createInvocation } from "../invocation.ts";

/** The folder of a PGlite local database with PostGIS, which whoever asks first creates. */
export async function makePgliteOnce(scratchDir: string): Promise<string> {
  const invocation = createInvocation({ command: "test", projectDir: scratchDir, env: { TSDBT_LOCAL: "pglite" } });
  const dir = localDir(invocation);
  await withLocalLock(scratchDir, invocation, async () => {
    if (readMarker(dir)) return;
    const database = openLocalDatabase(invocation, 1);
    await database.withConnection(ensurePostgis).finally(() => database.close());
  });
  return dir;
}
