import { existsSync, lstatSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Invocation } from "../invocation.ts";
import { isInside } from "./files.ts";
import { allSearchPaths, readFolderSpec } from "./settings/project-file.ts";
import { readRoot, targetDirOf } from "./settings/root.ts";

/** Deletes the project's `clean-targets` and returns those that existed. If any is unsafe to delete, none is. */
export function cleanProject(invocation: Invocation): string[] {
  const { file, scope, problems } = readRoot(invocation);
  const spec = readFolderSpec(file, scope, problems);
  const root = realpathSync(file.dir);
  const databaseDirs = [".tsdbt", invocation.env.TSDBT_LOCAL_DIR ?? ".tsdbt"].map((dir) => resolve(root, dir));
  const kept = [...allSearchPaths(spec), file.format, ".git"].map((path) => resolve(root, path));

  const paths = (spec["clean-targets"] ?? [targetDirOf(spec, invocation)]).map((target, index) => {
    const given = resolve(file.dir, target);
    // A link is removed without being followed, but links above it are.
    const path = existsSync(dirname(given))
      ? join(realpathSync(dirname(given)), basename(given))
      : resolve(root, target);
    const refuse = (reason: string, hint?: string): void =>
      problems.error(`'${target}' will not be deleted: ${reason}.`, file.locate(["clean-targets", index]), hint);
    if (!isInside(root, path)) refuse("it is outside the project");
    else if (kept.some((source) => isInside(path, source))) refuse("it holds the project's own files");
    else if (databaseDirs.some((dir) => isInside(path, dir) || isInside(dir, path)))
      refuse("it holds the local database", "Use `tsdbt db reset`.");
    return path;
  });
  problems.throwIfAny();
  const existing = paths.filter((path) => lstatSync(path, { throwIfNoEntry: false }) !== undefined);
  for (const path of existing) rmSync(path, { recursive: true, force: true });
  return existing.map((path) => relative(root, path));
}
