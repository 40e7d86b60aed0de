import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Invocation } from "../invocation.ts";
import { readText } from "../manifest/files.ts";
import type { NodeRelation } from "../manifest/nodes.ts";
import { foldRelation } from "../manifest/parse/relation.ts";
import { isDict, listOf } from "../manifest/plain-data.ts";
import type { Dict, Project } from "../manifest/project.ts";
import { choose, selectorError } from "./selection.ts";

/** An earlier `manifest.json`, written by tsdbt or by dbt. */
export interface PreviousManifest {
  readonly metadata: Dict;
  readonly macros: Readonly<Record<string, Dict>>;
  /** Nodes of every kind. */
  readonly entries: Readonly<Record<string, Dict>>;
}

function stateDir(project: Project, dir: string | undefined, neededBy: string): string {
  if (dir !== undefined) return resolve(project.dir, dir);
  throw selectorError(
    `${neededBy} needs the artifacts of an earlier run.`,
    "Pass their folder with --state, or set DBT_STATE.",
  );
}

function readArtifact(dir: string, name: string, key: string): Dict {
  const path = join(dir, name);
  if (!existsSync(path))
    throw selectorError(`There is no ${name} in ${dir}.`, "Copy it there from an earlier run's target folder.");
  let artifact: unknown;
  try {
    artifact = JSON.parse(readText(dir, path));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  if (isDict(artifact) && isDict(artifact.metadata) && typeof artifact[key] === "object") return artifact;
  throw selectorError(
    `${path} is not a ${name} that tsdbt or dbt wrote.`,
    "It may have been cut short: copy it again.",
  );
}

// Read once, before this run can write its own manifest over it.
const manifests = new WeakMap<Project["nodes"], Map<string, PreviousManifest>>();

export function readPreviousManifest(project: Project, dir: string | undefined, neededBy: string): PreviousManifest {
  const from = stateDir(project, dir, neededBy);
  const read = manifests.get(project.nodes) ?? new Map<string, PreviousManifest>();
  manifests.set(project.nodes, read);
  let manifest = read.get(from);
  if (manifest === undefined) {
    const json = readArtifact(from, "manifest.json", "nodes") as Record<string, Record<string, Dict> | undefined>;
    const entries = {
      ...json.nodes,
      ...json.sources,
      ...json.exposures,
      ...json.unit_tests,
      ...json.semantic_models,
      ...json.metrics,
      ...json.saved_queries,
    };
    manifest = { metadata: json.metadata ?? {}, macros: json.macros ?? {}, entries };
    read.set(from, manifest);
  }
  return manifest;
}

/** Where each model, seed and snapshot was built by the run that `--defer` points to. Empty without `--defer`. */
export function loadDeferredRelations(project: Project, { flags }: Invocation): Map<string, NodeRelation> {
  const relations = new Map<string, NodeRelation>();
  if (flags.defer !== true) return relations;
  const { entries } = readPreviousManifest(project, flags.deferState ?? flags.state, "--defer");
  for (const [uniqueId, { resource_type: type, config, database, schema, alias }] of Object.entries(entries)) {
    if (!["model", "seed", "snapshot"].includes(String(type)) || !project.nodes.has(uniqueId)) continue;
    if (isDict(config) && config.materialized === "ephemeral") continue;
    relations.set(
      uniqueId,
      foldRelation({
        database: String(database),
        schema: String(schema),
        identifier: String(alias),
        quoting: project.quoting,
      }),
    );
  }
  return relations;
}

function resultsIn(dir: string, name: string): Dict[] {
  return listOf(readArtifact(dir, name, "results").results).filter(isDict);
}

const STATUSES = ["success", "error", "fail", "warn", "pass", "skipped", "no-op", "partial success", "runtime error"];

export function idsWithResult(status: string, project: Project, { flags }: Invocation): Set<string> {
  choose("result", status, Object.fromEntries(STATUSES.map((each) => [each, each])));
  const results = resultsIn(stateDir(project, flags.state, "result:"), "run_results.json");
  return new Set(results.filter((result) => result.status === status).map((result) => String(result.unique_id)));
}

/** The sources whose newest row is newer in this project's `sources.json` than in the earlier one. */
export function fresherSources(project: Project, { flags }: Invocation): Set<string> {
  const loadedAt = (dir: string): Map<string, number> =>
    new Map(
      resultsIn(dir, "sources.json")
        .filter((result) => typeof result.max_loaded_at === "string")
        .map((result) => [String(result.unique_id), Date.parse(String(result.max_loaded_at))]),
    );
  const before = loadedAt(stateDir(project, flags.state, "source_status:"));
  return new Set(
    [...loadedAt(project.targetDir)].filter(([id, time]) => time > (before.get(id) ?? -Infinity)).map(([id]) => id),
  );
}
