import { hash } from "node:crypto";
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dump } from "js-yaml";
import { dumpJson } from "../../template/stdlib/json.ts";
import { fromPlain } from "../../template/values/plain.ts";
import { readText } from "../files.ts";
import { isDict } from "../plain-data.ts";
import type { Dict } from "../project.ts";
import { parseYaml, within, type Located } from "../yaml.ts";
import type { Requirement } from "./requirement.ts";

export const LOCK_FILE = "package-lock.yml";

function sorted(data: Dict): Dict {
  return Object.fromEntries(Object.entries(data).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** dbt's hash of the listed packages, so that both tools accept one lock file.  */
function requirementsHash(requirements: readonly Requirement[]): string {
  const lines = requirements.map(({ spec, written }) => {
    const defaults =
      "git" in spec
        ? { revision: null, subdirectory: null, "warn-unpinned": null }
        : "package" in spec
          ? { install_prerelease: false }
          : {};
    return dumpJson(fromPlain(sorted({ ...defaults, ...spec, unrendered: sorted(written) })));
  });
  return hash("sha1", lines.sort().join("\n"));
}

/** The pinned packages, if the lock file was made from these requirements. */
export function readLockFile(
  dir: string,
  requirements: readonly Requirement[],
): Located<readonly unknown[]> | undefined {
  if (!existsSync(join(dir, LOCK_FILE))) return undefined;
  const { value, locate } = parseYaml(readText(dir, LOCK_FILE), LOCK_FILE);
  if (!isDict(value) || !Array.isArray(value.packages)) return undefined;
  const isCurrent = requirementsHash(requirements) === value.sha1_hash;
  return isCurrent ? { value: value.packages, locate: within(locate, "packages") } : undefined;
}

export function writeLockFile(dir: string, requirements: readonly Requirement[], packages: readonly Dict[]): void {
  const path = join(dir, LOCK_FILE);
  const lock = { packages: packages.map(sorted), sha1_hash: requirementsHash(requirements) };
  writeFileSync(`${path}.draft`, dump(lock, { lineWidth: -1 }));
  renameSync(`${path}.draft`, path);
}
