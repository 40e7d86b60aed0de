import { existsSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { TsdbtError } from "../errors/error.ts";
import { starterFiles } from "./starter-files.ts";

function projectName(dir: string): string {
  const words =
    basename(dir)
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const name = words.join("_");
  return /^[a-z]/.test(name) ? name : ["project", ...words].join("_");
}

/** Writes the starter project into `dir`, or nothing if any of its files is there. Returns the paths written. */
export function initProject(dir: string): string[] {
  const files = starterFiles(projectName(dir));
  const taken = [...Object.keys(files), "dbt_project.yml"].filter((path) =>
    lstatSync(join(dir, path), { throwIfNoEntry: false }),
  );
  if (taken.length > 0) {
    throw new TsdbtError("usage", `${dir} already has ${taken.join(", ")}, so nothing was written.`, {
      hint: "Name a new folder. An existing dbt project needs no init: run `tsdbt build` in it.",
    });
  }
  if (!existsSync(join(dir, ".gitignore"))) files[".gitignore"] = ".tsdbt/\ndbt_packages/\ntarget/\n";
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text, { flag: "wx" });
  }
  return Object.keys(files);
}
