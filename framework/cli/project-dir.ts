import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { TsdbtError } from "../errors/error.ts";

export function projectFileIn(dir: string): string | undefined {
  return ["manifest.yml", "dbt_project.yml"].find((name) => existsSync(join(dir, name)));
}

/** The folder given with `--project-dir`, or the nearest one at or above `cwd` that holds a project. */
export function findProjectDir(cwd: string, given: string | undefined): string {
  const start = resolve(cwd, given ?? ".");
  for (let dir = start; ; dir = dirname(dir)) {
    if (projectFileIn(dir)) return dir;
    if (given !== undefined || dir === dirname(dir)) break;
  }
  const where = given === undefined ? `${start} or a folder above it` : start;
  throw new TsdbtError("usage", `There is no manifest.yml or dbt_project.yml in ${where}.`, {
    hint: "Run this in a project's folder, name one with --project-dir, or start one with `tsdbt init <dir>`.",
  });
}
