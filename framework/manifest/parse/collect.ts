import type { ProjectNode } from "../nodes.ts";
import type { Problems } from "../problems.ts";

/** The enabled nodes by unique id. Reports each one whose id is taken. */
export function collectEnabled<T extends ProjectNode>(nodes: readonly T[], problems: Problems): Map<string, T> {
  const enabled = new Map<string, T>();
  for (const node of nodes) {
    if (!node.config.enabled) continue;
    const other = enabled.get(node.uniqueId);
    if (other === undefined) {
      enabled.set(node.uniqueId, node);
      continue;
    }
    const { file, line } = other.location;
    const kind = node.resourceType.replace("_", " ");
    const hint = node.resourceType === "test" ? "Remove one, or give it a `name:`." : "Rename or disable one of them.";
    problems.error(`The ${kind} '${node.name}' is also defined in ${file}:${line ?? 1}.`, node.location, hint);
  }
  return enabled;
}
