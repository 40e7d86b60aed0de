import type { ProjectNode } from "../manifest/nodes.ts";
import { selectorError } from "./selection.ts";
import { wildcardMatcher } from "./wildcard.ts";

/** `name` or `package.name`, and for a source `source`, `source.table` or `package.source.table`. */
export function qualifiedNameMatcher(type: ProjectNode["resourceType"], value: string): (node: ProjectNode) => boolean {
  const parts = value.split(".");
  if (type === "source" && parts.length === 1) parts.push("*");
  if (parts.length > (type === "source" ? 3 : 2)) throw selectorError(`'${type}:${value}' has too many dots.`);
  const tests = parts.map(wildcardMatcher).reverse();
  return (node) => {
    if (node.resourceType !== type) return false;
    const names = [node.name, ...(node.resourceType === "source" ? [node.sourceName] : []), node.packageName];
    return tests.every(
      (test, index) =>
        test(names[index] ?? "") ||
        (index === 0 && type === "unit_test" && test(node.uniqueId.split(".").at(-1) ?? "")),
    );
  };
}
