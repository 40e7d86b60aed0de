import { cpSync } from "node:fs";
import { inject } from "vitest";
import { makePgliteOnce } from "./make-pglite.ts";

/** Puts a PGlite local database with PostGIS in `dir`. Creating one is slow, so a run does that once and copies it. */
export async function copyPgliteDatabase(dir: string): Promise<void> {
  cpSync(await makePgliteOnce(inject("scratchDir")), dir, { recursive: true });
}
