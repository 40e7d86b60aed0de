import { existsSync, readdirSync, readFileSync, realpathSync, statSync, type Dirent } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import ignore from "ignore";
import { projectError } from "./problems.ts";

const decoder = new TextDecoder("utf-8", { fatal: true });

/** The text of one of the user's files, without a byte order mark. `file` is relative to `dir`, or absolute. */
export function readText(dir: string, file: string): string {
  let text: string;
  try {
    text = decoder.decode(readFileSync(resolve(dir, file)));
  } catch (error) {
    if (error instanceof TypeError) throw notUtf8(file);
    throw projectError(`This file cannot be read (${(error as NodeJS.ErrnoException).code}).`, { file });
  }
  if (text.includes("\0")) throw notUtf8(file);
  return text;
}

function notUtf8(file: string): Error {
  return projectError("This file is not UTF-8 text.", { file }, "Save it with the encoding UTF-8.");
}

/** Whether `path` is `dir` or lies under it. */
export function isInside(dir: string, path: string): boolean {
  const steps = relative(dir, path);
  return steps.split(sep)[0] !== ".." && !isAbsolute(steps);
}

/** A file under one of a package's search paths. */
export interface FoundFile {
  /** Relative to the package. */
  readonly originalFilePath: string;
  /** Relative to the search path. */
  readonly path: string;
  /** The folders of `path`. */
  readonly folders: readonly string[];
  readonly stem: string;
  /** In lower case, with its dot. */
  readonly extension: string;
}

/** Lists the files under a package's search paths, sorted, leaving out what its `.dbtignore` names. */
export function fileFinder(dir: string): (searchPaths: readonly string[]) => FoundFile[] {
  const rules = existsSync(join(dir, ".dbtignore"))
    ? ignore({ ignorecase: false, allowRelativePaths: true }).add(readText(dir, ".dbtignore"))
    : undefined;
  const listed = new Map<string, FoundFile[]>();
  return (searchPaths) =>
    [...new Set(searchPaths)].flatMap((searchPath) => {
      const files = listed.get(searchPath) ?? listFiles(dir, searchPath);
      listed.set(searchPath, files);
      return rules === undefined ? files : files.filter((file) => !rules.ignores(file.originalFilePath));
    });
}

function listFiles(dir: string, searchPath: string): FoundFile[] {
  const files: FoundFile[] = [];
  const prefix = searchPath === "." ? "" : `${searchPath}/`;

  function walk(folder: string, folders: readonly string[], ancestors: readonly string[]): void {
    const real = realpathSync.native(folder);
    if (ancestors.includes(real)) return;
    const lead = folders.map((name) => `${name}/`).join("");
    for (const entry of readFolder(folder, prefix + lead)) {
      // Editors and archivers leave hidden copies, such as `.#a.sql` and `.ipynb_checkpoints/`.
      if (/^[.#~]/.test(entry.name)) continue;
      const kind = entry.isSymbolicLink() ? statSync(join(folder, entry.name), { throwIfNoEntry: false }) : entry;
      const dot = entry.name.lastIndexOf(".");
      if (kind?.isDirectory() === true) {
        walk(join(folder, entry.name), [...folders, entry.name], [...ancestors, real]);
      } else if (dot > 0 && kind !== undefined) {
        const path = lead + entry.name;
        const [stem, extension] = [entry.name.slice(0, dot), entry.name.slice(dot).toLowerCase()];
        files.push({ originalFilePath: prefix + path, path, folders, stem, extension });
      }
    }
  }

  const root = resolve(dir, searchPath);
  if (statSync(root, { throwIfNoEntry: false })?.isDirectory() === true) walk(root, [], []);
  return files;
}

function readFolder(folder: string, shownAs: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    throw projectError(`This folder cannot be read (${(error as NodeJS.ErrnoException).code}).`, { file: shownAs });
  }
}
