import type { TsdbtError } from "../errors/error.ts";
import { didYouMean } from "../errors/suggest.ts";
import type { ModelNode, NodeBase, ProjectNode, RefCall, RelationNode, SourceCall, SourceNode } from "./nodes.ts";
import { addTo } from "./plain-data.ts";
import { projectError } from "./problems.ts";
import type { Project } from "./project.ts";
import { callText, isSourceCall } from "./relation-call.ts";

type Scope = Pick<Project, "name" | "flags" | "nodes" | "disabled">;
type Caller = Pick<NodeBase, "packageName">;
type Call = RefCall | SourceCall;
type Referable = RelationNode | SourceNode;
type Index = ReadonlyMap<string, readonly Referable[]>;

const indexes = new WeakMap<object, Index>();

export function isRelationNode(node: ProjectNode): node is RelationNode {
  return node.resourceType === "model" || node.resourceType === "seed" || node.resourceType === "snapshot";
}

/** Sources by `source.table` and the rest by name, each behind a letter for its kind. */
function indexOf(nodes: Scope["nodes"] | Scope["disabled"]): Index {
  const cached = indexes.get(nodes);
  if (cached !== undefined) return cached;
  const index = new Map<string, Referable[]>();
  for (const node of nodes.values()) {
    if (node.resourceType === "source") addTo(index, `s${node.sourceName}.${node.name}`, node);
    else if (isRelationNode(node)) addTo(index, `r${node.name}`, node);
  }
  indexes.set(nodes, index);
  return index;
}

function keyOf(call: Call): string {
  return isSourceCall(call) ? `s${call.sourceName}.${call.tableName}` : `r${call.name}`;
}

function matchesOf(nodes: Scope["nodes"] | Scope["disabled"], call: Call): readonly Referable[] {
  const named = indexOf(nodes).get(keyOf(call)) ?? [];
  if (isSourceCall(call)) return named;
  return named.filter((node) => {
    if (call.package !== undefined && node.packageName !== call.package) return false;
    const { version, latestVersion } =
      node.resourceType === "model" ? node : { version: undefined, latestVersion: undefined };
    return String(version) === String(call.version ?? latestVersion);
  });
}

/** The node that a call means: the root project's, or else the caller's package's, or else the only one. */
export function findRelation(project: Scope, from: Caller, call: Call): Referable | undefined {
  const matches = matchesOf(project.nodes, call);
  if (matches.length <= 1) return matches[0];
  const order = [project.name, from.packageName];
  if (project.flags.require_ref_searches_node_package_before_root === true) order.reverse();
  return order.map((name) => matches.find((node) => node.packageName === name)).find((node) => node !== undefined);
}

/** Each enabled version of a model, or the model itself if it has none. */
export function versionsOf(project: Scope, model: ModelNode): ModelNode[] {
  return (indexOf(project.nodes).get(keyOf({ name: model.name })) ?? []).filter(
    (node): node is ModelNode => node.resourceType === "model" && node.packageName === model.packageName,
  );
}

export function isDisabled(project: Scope, call: Call): boolean {
  return matchesOf(project.disabled, call).length > 0;
}

/** Why `findRelation` found nothing. */
export function describeMissing(project: Scope, call: Call): TsdbtError {
  const problem = (text: string, hint?: string): TsdbtError =>
    projectError(`${callText(call)} ${text}.`, call.location, hint);
  const packages = matchesOf(project.nodes, call).map((node) => node.packageName);
  if (packages.length > 1) {
    return problem(
      `is ambiguous: it is in the packages ${packages.join(" and ")}`,
      "Name the package first: ref('package', 'name').",
    );
  }
  if (isDisabled(project, call)) return problem("is disabled", "Enable it, or disable what depends on it.");
  const [kind, name] = [keyOf(call).slice(0, 1), keyOf(call).slice(1)];
  const index = indexOf(project.nodes);
  const hint = didYouMean(
    name,
    [...index.keys()].filter((key) => key.startsWith(kind)).map((key) => key.slice(1)),
  );
  if (isSourceCall(call)) return problem("names no source table", hint ?? "Declare it under `sources:`.");
  const namesakes = index.get(keyOf(call))?.map((node) => node.uniqueId);
  if (namesakes !== undefined) return problem("has no such package or version", `There is ${namesakes.join(", ")}.`);
  return problem("names no model, seed or snapshot", hint);
}

function resolve(project: Scope, from: Caller, call: Call): Referable {
  const node = findRelation(project, from, call);
  if (node === undefined) throw describeMissing(project, call);
  return node;
}

/** Throws, with the nearest name, if there is no such node. */
export function resolveRef(project: Scope, from: Caller, call: RefCall): RelationNode {
  return resolve(project, from, call) as RelationNode;
}

export function resolveSource(project: Scope, from: Caller, call: SourceCall): SourceNode {
  return resolve(project, from, call) as SourceNode;
}
