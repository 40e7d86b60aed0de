import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { digestOf } from "../../build/proofs/proof.ts";
import { lockLocalFolder } from "../../database/local/folder-lock.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import type { ExportNode } from "../../manifest/nodes.ts";
import { type Places, replace, tidy } from "./replace.ts";

/** Holds a small file for each path that an export has written. */
const WRITTEN_DIR = ".tsdbt/exports";
const TILE_FOLDER_ENTRY = /^(tiles\.json|\d+\/(\d+\/(\d+\.pbf)?)?)$/;
/** File managers leave these in any folder that was looked at. */
const LITTER = /^(\.DS_Store|Thumbs\.db)$/;

/** Keeps other processes from exporting in this project during `work`. */
export async function withExportLock(
  projectDir: string,
  invocation: Invocation,
  work: () => Promise<void>,
): Promise<void> {
  const dir = join(projectDir, WRITTEN_DIR);
  try {
    mkdirSync(dir, { recursive: true });
  } catch (cause) {
    throw cannotWrite(WRITTEN_DIR, cause as Error);
  }
  const unlock = await lockLocalFolder(dir, invocation, "the exports");
  await work().finally(unlock);
}

function cannotWrite(path: string, cause: Error): TsdbtError {
  const hint = "Check the path, the folder's permissions and the free space.";
  return new TsdbtError("data", `Cannot write ${path}: ${cause.message}`, { hint, cause });
}

export function explainFileError(node: ExportNode, error: unknown): unknown {
  return error instanceof Error && "syscall" in error ? cannotWrite(node.settings.path, error) : error;
}

/** Everything under a folder, without following links. A folder ends in a slash. */
function* entriesOf(dir: string, prefix = ""): Generator<string> {
  for (const entry of readdirSync(dir, { withFileTypes: true })) {
    if (LITTER.test(entry.name)) continue;
    const path = prefix + entry.name + (entry.isDirectory() ? "/" : "");
    yield path;
    if (entry.isDirectory()) yield* entriesOf(join(dir, entry.name), path);
  }
}

/** Where an export goes, and the steps that get it there whole. Use it under `withExportLock`. */
export class Destination {
  readonly #projectDir: string;
  readonly #node: ExportNode;
  readonly #path: string;
  readonly #places: Places;
  readonly #mark: string;

  constructor(projectDir: string, node: ExportNode) {
    this.#projectDir = projectDir;
    this.#node = node;
    this.#path = join(projectDir, node.settings.path);
    // Beside the output, since a rename cannot leave its file system.
    const aside = join(dirname(this.#path), `.${basename(this.#path)}.tsdbt`);
    this.#places = { path: this.#path, draft: `${aside}-draft`, previous: `${aside}-previous` };
    this.#mark = join(projectDir, WRITTEN_DIR, createHash("sha256").update(node.settings.path).digest("hex"));
    this.#refuseOutside();
  }

  /** Clears away a draft or a replaced folder, of this run or of a killed one. */
  tidy(): void {
    tidy(this.#places);
  }

  /** Changes with any edit, addition or removal in the output. The change time cannot be set back by hand. */
  stamp(): string {
    const stampOf = (path: string): string => {
      const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
      return stats?.isDirectory() ? "folder" : `${stats?.ino}:${stats?.size}:${stats?.mtimeNs}:${stats?.ctimeNs}`;
    };
    const own = stampOf(this.#path);
    if (own !== "folder") return own;
    const entries = [...entriesOf(this.#path)].sort();
    return digestOf(entries.map((entry) => `${entry}:${stampOf(join(this.#path, entry))}`).join());
  }

  /** Gives the path at which to write the new version. */
  prepare(): string {
    this.#refuseOthers();
    mkdirSync(dirname(this.#path), { recursive: true });
    return this.#places.draft;
  }

  publish(): Promise<void> {
    this.#refuseOthers();
    writeFileSync(this.#mark, `${this.#node.settings.path}\n`);
    return replace(this.#places);
  }

  #refuse(why: string, hint: string): never {
    throw new TsdbtError("data", `${this.#node.settings.path} ${why}.`, {
      location: this.#node.locate(["path"]),
      hint,
    });
  }

  #refuseOutside(): void {
    let existing = dirname(this.#path);
    while (!existsSync(existing)) existing = dirname(existing);
    if (join(realpathSync(existing), sep).startsWith(join(realpathSync(this.#projectDir), sep))) return;
    this.#refuse("lies outside the project, through a link", "Export into the project, and copy from there.");
  }

  #refuseOthers(): void {
    const stats = lstatSync(this.#path, { throwIfNoEntry: false });
    if (stats === undefined) return;
    const entries = stats.isDirectory() ? [...entriesOf(this.#path)] : undefined;
    if (entries?.length === 0 && this.#node.settings.format === "tiles") return;
    const hint = "Move or delete it, or give the export another path.";
    const isOurs = existsSync(this.#mark) && !stats.isSymbolicLink();
    if (!isOurs) this.#refuse("was not written by an export here, so it was not replaced", hint);
    const stranger = entries?.find((entry) => !TILE_FOLDER_ENTRY.test(entry));
    if (stranger !== undefined) this.#refuse(`holds ${stranger}, which is no tile, so it was not replaced`, hint);
  }
}
