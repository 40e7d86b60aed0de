import { closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";

const CHUNK_CHARACTERS = 1 << 18;

/** Writes text aside and then renames it, so that no reader meets half a file. */
export function writeArtifact(path: string, invocation: Invocation, pieces: Iterable<string>): void {
  const draft = `${path}.${invocation.id}`;
  let file: number | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    file = openSync(draft, "w");
    let chunk = "";
    for (const piece of pieces) {
      chunk += piece;
      if (chunk.length < CHUNK_CHARACTERS) continue;
      writeFileSync(file, chunk);
      chunk = "";
    }
    writeFileSync(file, chunk);
    renameSync(draft, path);
  } catch (error) {
    if (file !== undefined) rmSync(draft, { force: true });
    if (!(error instanceof Error && "syscall" in error)) throw error;
    const hint = "Check the folder's permissions and free space, or pass --target-path.";
    throw new TsdbtError("project", `Cannot write ${path}: ${error.message}`, { hint, cause: error });
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
