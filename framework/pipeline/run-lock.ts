import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { lockKey } from "../database/advisory-lock.ts";
import { lockLocalFolder } from "../database/local/folder-lock.ts";
import { openDatabase } from "../database/open-database.ts";
import { TsdbtError } from "../errors/error.ts";
import type { Invocation } from "../invocation.ts";
import type { Project } from "../manifest/project.ts";

const LOCK_DIR = ".tsdbt/pipeline";

/** Keeps out other runs in this project's folder, whatever their target: they would write the same files. */
export async function withFolderLock<T>(invocation: Invocation, work: () => Promise<T>): Promise<T> {
  const dir = join(invocation.projectDir, LOCK_DIR);
  try {
    mkdirSync(dir, { recursive: true });
  } catch (cause) {
    throw new TsdbtError("data", `Cannot write ${LOCK_DIR}: ${(cause as Error).message}`, { cause });
  }
  const unlock = await lockLocalFolder(dir, invocation, "the pipeline");
  return work().finally(unlock);
}

/** Keeps out runs of this project and target on other machines. Only this folder can reach a local database. */
export async function withTargetLock<T>(project: Project, invocation: Invocation, work: () => Promise<T>): Promise<T> {
  const { server, name, schema } = project.target;
  if (server === undefined) return work();
  const key = lockKey(JSON.stringify(["pipeline", project.name, name, schema]));
  // A session of its own, since the run may have just one.
  const database = openDatabase({ server, threads: 1 }, { ...invocation, emit: () => {} });
  try {
    return await database.withConnection(async (connection) => {
      const [, attempt] = await connection.execute(
        `select set_config(name, '0', false) from pg_settings
         where name in ('idle_session_timeout', 'statement_timeout', 'lock_timeout');
         select pg_try_advisory_lock(${key})`,
      );
      if (attempt?.rows[0]?.[0] !== "t") {
        invocation.emit({ kind: "log", level: "info", message: `Waiting for another run on the target '${name}'` });
        await connection.execute(`select pg_advisory_lock(${key})`);
      }
      // This fails only if the session is gone, and its lock with it.
      return work().finally(() => connection.execute(`select pg_advisory_unlock(${key})`).catch(() => {}));
    });
  } finally {
    await database.close();
  }
}
