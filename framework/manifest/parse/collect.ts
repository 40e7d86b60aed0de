import type { ProjectNode } from "../nodes.ts";
import type { Problems } from "../problems.ts";

export function reportDuplicate(node: ProjectNode, other: ProjectNode, problems: Problems): void {
  const { file, line = 1 } = other.location;
  const kind = node.resourceType.replace("_", " ");
  const hint = node.resourceType === "test" ? "Remove one, or give it a `name:`." : "Rename or disable one of them.";
  problems.error(`The ${kind} '${node.name}' is also defined in ${file}:${line}.`, node.location, hint);
}

/** The enabled nodes by unique id. Reports each one whose id is taken. */
export function collectEnabled<T extends ProjectNode>(nodes: readonly T[], problems: Problems): Map<string, T> {
  const enabled = new Map<string, T>();
  for (const node of nodes.filter(({ config }) => config.enabled)) {
    const other = enabled.get(node.uniqueId);
    if (other === undefined) enabled.set(node.uniqueId, node);
    else reportDuplicate(node, other, problems);
  }
  return enabled;
}
