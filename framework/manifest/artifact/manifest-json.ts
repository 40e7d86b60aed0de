import { hash } from "node:crypto";
import { join } from "node:path";
import type { Invocation } from "../../invocation.ts";
import type { ProjectNode } from "../nodes.ts";
import { addTo } from "../plain-data.ts";
import type { Dict, Project } from "../project.ts";
import { builtInMacroEntries } from "./definitions.ts";
import { artifactMetadata } from "./metadata.ts";
import { nodeToDict, sectionOf } from "./node-dict.ts";
import { writeArtifact } from "./write-artifact.ts";
import { entryToJson } from "./redact.ts";
import { ENV_HASHES_KEY, envHashes, VAR_HASHES_KEY, varHashes } from "./input-hashes.ts";

/** A node's compiled SQL, and the file that holds it, relative to the project. */
export interface CompiledCode {
  readonly code: string;
  readonly path: string;
}

/** Writes `manifest.json` in dbt's format. It is written in pieces, aside, so that a reader never meets half of it. */
export function writeManifest(
  project: Project,
  invocation: Invocation,
  compiled?: ReadonlyMap<string, CompiledCode>,
): void {
  const path = join(project.targetDir, "manifest.json");
  writeArtifact(path, invocation, manifestPieces(project, invocation, compiled));
}

function* manifestPieces(
  project: Project,
  invocation: Invocation,
  compiled?: ReadonlyMap<string, CompiledCode>,
): Generator<string> {
  const nodes = [...project.nodes.values()];
  const toJson = (entry: unknown): string => entryToJson(entry, invocation.secrets);
  const nodeToJson = (node: ProjectNode): string => {
    const entry = nodeToDict(node, project);
    const sql = "language" in entry ? compiled?.get(node.uniqueId) : undefined;
    if (sql === undefined) return toJson(entry);
    return toJson({
      ...entry,
      compiled_path: sql.path,
      compiled: true,
      compiled_code: sql.code,
      extra_ctes_injected: true,
      extra_ctes: [],
    });
  };
  function* section<T>(
    name: string,
    entries: Iterable<readonly [string, T]>,
    write: (item: T) => string,
  ): Generator<string> {
    yield `,"${name}":{`;
    let separator = "";
    for (const [key, item] of entries) {
      yield `${separator}${JSON.stringify(key)}:${write(item)}`;
      separator = ",";
    }
    yield "}";
  }

  yield `{"metadata":${JSON.stringify(metadataOf(project, invocation))}`;
  for (const name of ["nodes", "sources", "exposures", "unit_tests", "metrics", "semantic_models", "saved_queries"]) {
    const members = nodes.filter((node) => sectionOf(node) === name).map((node) => [node.uniqueId, node] as const);
    yield* section(name, members, nodeToJson);
  }
  yield* section(
    "macros",
    [...Object.entries(project.macros()), ...builtInMacroEntries([...nodes, ...project.disabled])],
    toJson,
  );
  yield* section("docs", Object.entries(project.docs), toJson);
  yield* section("groups", Object.entries(project.groups), toJson);

  const disabled = new Map<string, ProjectNode[]>();
  for (const node of project.disabled) addTo(disabled, node.uniqueId, node);
  yield* section("disabled", disabled, (versions) => `[${versions.map(nodeToJson).join(",")}]`);
  for (const [name, ids] of Object.entries(lineageOf(nodes)))
    yield* section(name, ids, (list) => JSON.stringify(list.toSorted()));
  yield `,"selectors":{},"functions":{}}`;
}

function metadataOf(project: Project, invocation: Invocation): Dict {
  const shared = artifactMetadata("manifest", invocation);
  return {
    ...shared,
    env: {
      ...shared.env,
      [VAR_HASHES_KEY]: JSON.stringify(varHashes(project)),
      [ENV_HASHES_KEY]: JSON.stringify(envHashes(project, invocation.env)),
    },
    project_name: project.name,
    project_id: hash("md5", project.name),
    user_id: null,
    send_anonymous_usage_stats: false,
    adapter_type: "postgres",
    quoting: { ...project.quoting, column: null },
    run_started_at: invocation.startedAt.toISOString(),
  };
}

function lineageOf(nodes: readonly ProjectNode[]): Record<string, Map<string, string[]>> {
  const parents = new Map<string, string[]>();
  const children = new Map<string, string[]>(nodes.map((node) => [node.uniqueId, []]));
  const groups = new Map<string, string[]>();
  for (const { uniqueId, dependsOn, config, properties } of nodes) {
    parents.set(
      uniqueId,
      dependsOn.filter((parent) => children.has(parent)),
    );
    for (const parent of dependsOn) children.get(parent)?.push(uniqueId);
    const group = config.group ?? properties?.group;
    if (typeof group === "string") addTo(groups, group, uniqueId);
  }
  return { parent_map: parents, child_map: children, group_map: groups };
}
