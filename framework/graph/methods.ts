import { existsSync } from "node:fs";
import { basename, extname, join, posix, relative, resolve } from "node:path";
import type { Invocation } from "../invocation.ts";
import { DEFAULT_CONFIGS } from "../manifest/config/defaults.ts";
import type { ProjectNode } from "../manifest/nodes.ts";
import { compareVersions } from "../manifest/parse/patches.ts";
import { listOf, valueAt } from "../manifest/plain-data.ts";
import type { Project } from "../manifest/project.ts";
import { qualifiedNameMatcher } from "./qualified-name.ts";
import { choose, selectorError, type Criterion } from "./selection.ts";
import { stateMatcher } from "./state-changes.ts";
import { fresherSources, idsWithResult } from "./state.ts";
import { hasWildcard, pathMatcher, wildcardMatcher } from "./wildcard.ts";

export type NodeTest = (node: ProjectNode) => boolean;

interface Query {
  readonly value: string;
  /** What follows the method's name, as in `config.meta.owner`. */
  readonly keys: readonly string[];
  readonly project: Project;
  readonly invocation: Invocation;
}

export const RESOURCE_TYPES = Object.keys(DEFAULT_CONFIGS) as ProjectNode["resourceType"][];

function matching(value: string, textsOf: (node: ProjectNode) => unknown): NodeTest {
  const matches = wildcardMatcher(value);
  return (node) => listOf(textsOf(node)).some((text) => typeof text === "string" && matches(text));
}

/** A name, or a dotted path from the package or its top folder down, which may end in wildcards. */
function byFqn({ value }: Query): NodeTest {
  const parts = value.split(".");
  const firstWild = parts.findIndex(hasWildcard);
  const fixed = firstWild < 0 ? parts : parts.slice(0, firstWild);
  const matchesRest = wildcardMatcher(parts.slice(fixed.length).join("."));
  const matchesPath = (path: readonly string[]): boolean =>
    path.length >= parts.length &&
    fixed.every((part, index) => path[index] === part) &&
    (firstWild < 0 || matchesRest(path.slice(fixed.length).join(".")));
  return (node) => {
    if (node.resourceType === "source") return false;
    if (node.name === value) return true;
    if (node.resourceType === "model" && node.version !== undefined) {
      if (node.fqn.slice(-2).join("_") === parts.slice(-2).join("_")) return true;
    }
    const path = node.fqn.join(".").split(".");
    return matchesPath(path) || matchesPath(path.slice(1));
  };
}

/** `value` as a path from the project's folder. */
export function projectPath(value: string, { dir }: Project): string {
  return relative(dir, resolve(dir, value.replaceAll("\\", "/"))).replaceAll("\\", "/");
}

function byPath({ value, project }: Query): NodeTest {
  const pattern = projectPath(value, project);
  const matches = pathMatcher(pattern);
  const known = new Map<string, boolean>([
    [".", pattern === ""],
    ["..", false],
    ["/", false],
  ]);
  const isWithin = (path: string): boolean => {
    if (!known.has(path))
      known.set(path, (matches(path) && existsSync(join(project.dir, path))) || isWithin(posix.dirname(path)));
    return known.get(path) === true;
  };
  return ({ originalFilePath, patchPath, location }) =>
    isWithin(originalFilePath) ||
    isWithin(location.file) ||
    (patchPath !== undefined && matches(patchPath.split("://")[1] ?? ""));
}

function byQualifiedName(type: ProjectNode["resourceType"]): (query: Query) => NodeTest {
  return ({ value }) => qualifiedNameMatcher(type, value);
}

function byConfig({ value, keys }: Query): NodeTest {
  if (keys.length === 0) throw selectorError("'config' needs a key.", "Write it as config.materialized:table.");
  const lowered = value.toLowerCase();
  return (node) => {
    if (!("relation" in node)) return false;
    return listOf(valueAt(node.config, keys)).some((item) =>
      typeof item === "boolean" || keys[0] === "severity"
        ? String(item) === lowered
        : typeof item !== "object" && String(item as string) === value,
    );
  };
}

const isGeneric: NodeTest = (node) => node.resourceType === "test" && node.generic !== undefined;

const TEST_TYPES: Record<string, NodeTest> = {
  generic: isGeneric,
  schema: isGeneric,
  singular: (node) => node.resourceType === "test" && !isGeneric(node),
  data: (node) => node.resourceType === "test",
  unit: (node) => node.resourceType === "unit_test",
};

function byVersion({ value }: Query): NodeTest {
  const wanted = choose("kind of version", value, { latest: 0, prerelease: 1, old: -1, none: undefined });
  return (node) => {
    if (node.resourceType !== "model") return false;
    const { version, latestVersion } = node;
    return (
      wanted === (version === undefined ? undefined : Math.sign(compareVersions(version, latestVersion ?? version)))
    );
  };
}

function among(ids: ReadonlySet<string>): NodeTest {
  return (node) => ids.has(node.uniqueId);
}

const METHODS: Readonly<Record<string, (query: Query) => NodeTest>> = {
  fqn: byFqn,
  path: byPath,
  file: ({ value }) => matching(value, ({ originalFilePath: path }) => [basename(path), basename(path, extname(path))]),
  tag: ({ value }) => matching(value, (node) => node.tags),
  group: ({ value }) => matching(value, (node) => node.config.group),
  access: ({ value }) => matching(value, (node) => node.resourceType === "model" && node.config.access),
  package: ({ value, project }) => matching(value === "this" ? project.name : value, (node) => node.packageName),
  config: byConfig,
  source: byQualifiedName("source"),
  exposure: byQualifiedName("exposure"),
  export: byQualifiedName("export"),
  unit_test: byQualifiedName("unit_test"),
  metric: byQualifiedName("metric"),
  semantic_model: byQualifiedName("semantic_model"),
  saved_query: byQualifiedName("saved_query"),
  resource_type: ({ value }) => {
    const type = choose(
      "resource type",
      value,
      Object.fromEntries([...RESOURCE_TYPES, "function"].map((each) => [each, each])),
    );
    return (node) => node.resourceType === type;
  },
  test_type: ({ value }) => choose("test type", value, TEST_TYPES),
  test_name: ({ value }) =>
    matching(value, (node) =>
      node.resourceType === "test" ? node.generic?.name : node.resourceType === "unit_test" && node.name,
    ),
  version: byVersion,
  state: ({ value, project, invocation }) => stateMatcher(value, project, invocation),
  result: ({ value, project, invocation }) => among(idsWithResult(value, project, invocation)),
  source_status: ({ value, project, invocation }) =>
    among(choose("source status", value, { fresher: fresherSources })(project, invocation)),
};

/** Tells the nodes that a term names itself, before `+` and `@` add their relatives. */
export function matcherFor({ method, value }: Criterion, project: Project, invocation: Invocation): NodeTest {
  const [name = "", ...keys] = method.split(".");
  return choose("selector method", name, METHODS)({ value, keys, project, invocation });
}
