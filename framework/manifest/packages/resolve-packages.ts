import { existsSync, realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { addTo } from "../plain-data.ts";
import { projectError } from "../problems.ts";
import type { YamlScope } from "../render-yaml.ts";
import { projectFormatIn, readFolderSpec, readProjectFile } from "../settings/project-file.ts";
import { readDeclaredPackages } from "./declared.ts";
import type { Fetched, Fetching } from "./fetching.ts";
import { fetchFromGit } from "./git.ts";
import { fetchFromHub, fetchTarball } from "./hub.ts";
import { readRequirements, type Requirement } from "./requirement.ts";

export interface ResolvedPackage extends Fetched {
  readonly name: string;
  readonly requirement: Requirement;
}

const MAX_ROUNDS = 50;

function localDir({ spec, from }: Requirement, rootDir: string): string | undefined {
  if (!("local" in spec)) return undefined;
  // dbt starts every local path from the root project, even in a package's own list.
  const dir = [from, rootDir].map((start) => resolve(start, spec.local)).find((each) => existsSync(each));
  return dir === undefined ? resolve(from, spec.local) : realpathSync(dir);
}

/** Equal for requirements of the same package. */
function identityOf(requirement: Requirement, rootDir: string): string {
  const { spec } = requirement;
  if ("git" in spec) return `git ${spec.git.replace(/\.git$/, "")} ${spec.subdirectory ?? ""}`;
  if ("package" in spec) return `hub ${spec.package}`;
  return "tarball" in spec ? `tarball ${spec.tarball}` : `local ${localDir(requirement, rootDir)}`;
}

async function fetchPackage(
  fetching: Fetching,
  requirement: Requirement,
  group: readonly Requirement[],
): Promise<Fetched> {
  const { spec, written, location } = requirement;
  if ("git" in spec) return fetchFromGit(fetching, group as Parameters<typeof fetchFromGit>[1]);
  if ("package" in spec) return fetchFromHub(fetching, group as Parameters<typeof fetchFromHub>[1]);
  if ("tarball" in spec) {
    const dir = await fetchTarball(fetching, spec.tarball, location);
    return { dir, pin: { tarball: written.tarball }, description: String(written.tarball) };
  }
  const { projectDir } = fetching.invocation;
  const dir = localDir(requirement, projectDir) ?? projectDir;
  const local = requirement.from === projectDir ? written.local : relative(realpathSync(projectDir), dir);
  return { dir, pin: { local }, description: spec.local };
}

/** Fetches `wanted` and, if `isTransitive`, whatever those need in turn, until the versions agree. */
export async function resolvePackages(
  fetching: Fetching,
  wanted: readonly Requirement[],
  scope: YamlScope,
  isTransitive: boolean,
): Promise<ResolvedPackage[]> {
  const { problems, invocation } = fetching;
  const known = new Map<string, ResolvedPackage & { readonly needs: readonly Requirement[] }>();
  let requirements = wanted;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const groups = new Map<string, Requirement[]>();
    for (const each of requirements) addTo(groups, identityOf(each, invocation.projectDir), each);
    const packages = [];
    for (const [identity, group] of groups) {
      const [requirement] = group;
      if (requirement === undefined) continue;
      const asked = group.map(({ spec }) => ("package" in spec ? spec.version : "git" in spec ? spec.revision : ""));
      const key = JSON.stringify([identity, [...new Set(asked.map(String))].sort()]);
      let found = known.get(key);
      if (found === undefined) {
        const fetched = await fetchPackage(fetching, requirement, group);
        if (projectFormatIn(fetched.dir) === undefined) {
          throw projectError(`${fetched.description} holds no dbt_project.yml or manifest.yml.`, requirement.location);
        }
        const { name } = readFolderSpec(readProjectFile(invocation.projectDir, fetched.dir, problems), scope, problems);
        const declared = isTransitive ? readDeclaredPackages(fetched.dir, `${name}/`) : undefined;
        const needs = declared === undefined ? [] : readRequirements(declared, fetched.dir, scope, problems);
        problems.throwIfAny();
        found = { ...fetched, name, requirement, needs };
        known.set(key, found);
      }
      packages.push(found);
    }
    const next = [...wanted, ...packages.flatMap(({ needs }) => needs)];
    if (next.length === requirements.length && next.every((each, index) => each === requirements[index]))
      return packages;
    requirements = next;
  }
  throw projectError(
    "The packages' demands on each other's versions never settle.",
    wanted[0]?.location,
    "Pin their versions.",
  );
}
