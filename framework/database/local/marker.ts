import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";

const FORMAT = 1;
const MARKER = "database.json";
/** All that we put in the folder, the marker last: nothing else there is ever removed. */
const CONTENTS = ["data", "server.log", `${MARKER}.new`, MARKER];

export const ENGINES = ["native", "pglite"] as const;
export type Engine = (typeof ENGINES)[number];

/** What a local database is, written when it is created. */
export interface Marker {
  readonly engine: Engine;
  readonly postgresMajor: number;
}

export const RESET_ADVICE = "`tsdbt db reset` deletes it, raw history included, so that a new one can be made.";

export function localDir({ projectDir, env }: Pick<Invocation, "projectDir" | "env">): string {
  return resolve(projectDir, env.TSDBT_LOCAL_DIR || ".tsdbt/local");
}

export function holdsDatabase(dir: string): boolean {
  return existsSync(join(dir, MARKER));
}

/** Nothing if there is no database yet, or only one whose creation or removal was cut short. */
export function readMarker(dir: string): Marker | undefined {
  if (!holdsDatabase(dir)) return undefined;
  const text = readFileSync(join(dir, MARKER), "utf8");
  let stored: (Marker & { format: number; complete: boolean }) | null = null;
  try {
    stored = JSON.parse(text);
  } catch {
    // Reported below.
  }
  if (stored && stored.format > FORMAT) {
    throw new TsdbtError(
      "project",
      `A newer tsdbt made the local database in ${dir}: it has format ${stored.format}.`,
      {
        hint: "Upgrade tsdbt. Nothing was changed.",
      },
    );
  }
  if (stored?.complete === false) return undefined;
  if (stored?.format === FORMAT && ENGINES.includes(stored.engine)) return stored;
  throw new TsdbtError("project", `${join(dir, MARKER)} is damaged, so the local database was not opened.`, {
    hint: `Restore the file from a backup. Otherwise ${RESET_ADVICE}`,
  });
}

function writeMarker(dir: string, marker: Partial<Marker> & { complete: boolean }): void {
  writeFileSync(join(dir, `${MARKER}.new`), `${JSON.stringify({ format: FORMAT, ...marker })}\n`, { flush: true });
  renameSync(join(dir, `${MARKER}.new`), join(dir, MARKER));
}

export function makeLocalDir(dir: string): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
}

/** Removes the database. A kill on the way leaves it marked as incomplete. The caller holds the folder's lock. */
export function clearDatabase(dir: string): void {
  writeMarker(dir, { complete: false });
  for (const name of CONTENTS) rmSync(join(dir, name), { recursive: true, force: true });
}

/** Runs `create` in a cleared folder, and marks the result as complete. The caller holds the folder's lock. */
export async function createMarked<T>(dir: string, marker: Marker, create: () => Promise<T>): Promise<T> {
  const strangers = readdirSync(dir).filter((name) => ![".gitignore", "lock", `${MARKER}.new`].includes(name));
  if (!holdsDatabase(dir) && strangers.length > 0) {
    throw new TsdbtError("project", `${dir} holds files but no ${MARKER}, so no local database was made there.`, {
      hint: `Restore ${MARKER} if this was a local database, or move the files away.`,
    });
  }
  clearDatabase(dir);
  writeMarker(dir, { complete: false });
  writeFileSync(join(dir, ".gitignore"), "*\n");
  const created = await create();
  writeMarker(dir, { ...marker, complete: true });
  return created;
}

/** The marker of a database that must be of this engine. */
export function expectEngine(dir: string, engine: Engine): Marker | undefined {
  const marker = readMarker(dir);
  if (marker === undefined || marker.engine === engine) return marker;
  throw new TsdbtError("project", `The local database was created as ${marker.engine}, and cannot become ${engine}.`, {
    hint: `Unset TSDBT_LOCAL to use it. Otherwise ${RESET_ADVICE}`,
  });
}
