import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { createHttp } from "../../extract/http/client.ts";
import type { Invocation } from "../../invocation.ts";
import { isInside } from "../files.ts";
import { projectError } from "../problems.ts";
import { projectFormatIn, readFolderSpec } from "../settings/project-file.ts";
import { readRoot } from "../settings/root.ts";
import { readDeclaredPackages } from "./declared.ts";
import { LOCK_FILE, readLockFile, writeLockFile } from "./lock-file.ts";
import { readRequirements } from "./requirement.ts";
import { resolvePackages, type ResolvedPackage } from "./resolve-packages.ts";

export interface InstallOptions {
  /** Choose versions anew, even if the lock file is current. */
  readonly upgrade?: boolean;
  /** Write the lock file and install nothing. */
  readonly lock?: boolean;
}

const STAGING_PREFIX = ".staging-";

/** Installs the project's packages. If any cannot be fetched, those already installed stay as they are. */
export async function installPackages(invocation: Invocation, options: InstallOptions = {}): Promise<void> {
  const { file, scope, problems } = readRoot(invocation);
  const spec = readFolderSpec(file, scope, problems);
  const log = (message: string): void => invocation.emit({ kind: "log", level: "info", message });
  const declared = readDeclaredPackages(file.dir);
  const requirements = declared === undefined ? [] : readRequirements(declared, file.dir, scope, problems);
  const locked = options.upgrade === true ? undefined : readLockFile(file.dir, requirements);
  const wanted = locked === undefined ? requirements : readRequirements(locked, file.dir, scope, problems);
  problems.throwIfAny();
  if (declared === undefined) return log("No packages are listed in packages.yml.");

  const installDir = resolve(file.dir, spec["packages-install-path"]);
  if (isInside(installDir, file.dir)) {
    throw projectError(
      "Packages need a folder of their own, apart from the project.",
      file.locate(["packages-install-path"]),
    );
  }
  const stagingDir = join(installDir, STAGING_PREFIX + invocation.id);
  mkdirSync(stagingDir, { recursive: true });
  const http = createHttp(invocation);
  try {
    const packages = await resolvePackages(
      { invocation, problems, http, stagingDir },
      wanted,
      scope,
      locked === undefined,
    );
    checkNames(packages, spec.name);
    if (options.lock !== true) {
      moveIntoPlace(packages, realpathSync(installDir), stagingDir);
      for (const { name, description } of packages) log(`Installed ${name} from ${description}`);
    }
    if (locked === undefined) {
      writeLockFile(
        file.dir,
        requirements,
        packages.map(({ pin, name }) => ({ ...pin, name })),
      );
      log(`Wrote ${LOCK_FILE}`);
    }
  } finally {
    rmSync(stagingDir, { recursive: true, force: true });
    await http.close();
  }
}

function checkNames(packages: readonly ResolvedPackage[], projectName: string): void {
  const taken = new Map([[projectName, "this project"]]);
  for (const { name, description, requirement } of packages) {
    const other = taken.get(name);
    if (other !== undefined) {
      throw projectError(
        `${description} and ${other} are both named '${name}'.`,
        requirement.location,
        "Keep one of them.",
      );
    }
    taken.set(name, description);
  }
}

function moveIntoPlace(packages: readonly ResolvedPackage[], installDir: string, stagingDir: string): void {
  const sources = packages.filter(({ pin }) => "local" in pin).map(({ dir }) => dir);
  const holdsSource = (path: string): boolean => sources.some((source) => isInside(path, source));
  // Only what an earlier install can have made is replaced: the folder may also hold the user's own files.
  const stale = readdirSync(installDir).filter((name) => {
    const path = join(installDir, name);
    if (name.startsWith(STAGING_PREFIX)) return name !== basename(stagingDir);
    return lstatSync(path).isSymbolicLink() || (projectFormatIn(path) !== undefined && !holdsSource(path));
  });
  for (const { name, dir, requirement } of packages) {
    const path = join(installDir, name);
    if (existsSync(path) && !stale.includes(name) && path !== dir && readdirSync(path).length > 0) {
      throw projectError(
        `${path} is in the way, and is not an installed package.`,
        requirement.location,
        "Move or delete it.",
      );
    }
  }
  for (const name of stale) renameSync(join(installDir, name), join(stagingDir, `old-${name}`));
  for (const { name, dir, pin } of packages) {
    const path = join(installDir, name);
    if (!("local" in pin)) renameSync(dir, path);
    else if (path !== dir) symlinkSync(relative(installDir, dir), path, "dir");
  }
}
