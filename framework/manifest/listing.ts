import { nodeToDict, withoutBigInts } from "./artifact/node-dict.ts";
import type { ProjectNode } from "./nodes.ts";
import { valueAt } from "./plain-data.ts";
import type { Project } from "./project.ts";

export type ListFormat = "selector" | "name" | "path" | "json";

const JSON_KEYS = [
  "name",
  "resource_type",
  "package_name",
  "original_file_path",
  "unique_id",
  "source_name",
  "alias",
  "config",
  "tags",
  "depends_on",
];

function nameOf(node: ProjectNode): string {
  if (node.resourceType === "source") return `${node.sourceName}.${node.name}`;
  return node.resourceType === "model" && node.version !== undefined ? `${node.name}.v${node.version}` : node.name;
}

/** Text that selects the node again. */
function selectorOf(node: ProjectNode): string {
  if ("rawCode" in node) return node.fqn.join(".");
  const name = node.resourceType === "unit_test" ? node.uniqueId.split(".").slice(3).join(".") : nameOf(node);
  return `${node.resourceType}:${node.packageName}.${name}`;
}

/** One line for each of `uniqueIds`, in dbt's order and formats. */
export function describeNodes(
  project: Project,
  uniqueIds: Iterable<string>,
  format: ListFormat,
  keys: readonly string[] = JSON_KEYS,
): string[] {
  const toJson = (node: ProjectNode): string => {
    const entry = { ...nodeToDict(node, project), resource_type: node.resourceType };
    return JSON.stringify(Object.fromEntries(keys.map((key) => [key, valueAt(entry, key.split("."))])), withoutBigInts);
  };
  const describe = {
    selector: selectorOf,
    name: nameOf,
    path: (node: ProjectNode) => node.originalFilePath,
    json: toJson,
  };
  return [...uniqueIds]
    .sort()
    .flatMap((id) => project.nodes.get(id) ?? [])
    .map(describe[format]);
}

/** Such as "Found 3 models, 1 seed, 4 tests." */
export function summarize({ nodes }: Project): string {
  const counts = new Map<string, number>();
  for (const { resourceType } of nodes.values()) counts.set(resourceType, (counts.get(resourceType) ?? 0) + 1);
  const parts = [...counts].map(([type, count]) => {
    const name = count === 1 ? type : `${type.replace(/is$/, "e").replace(/y$/, "ie")}s`;
    return `${count} ${name.replace("_", " ")}`;
  });
  return `Found ${parts.join(", ") || "no models"}.`;
}
