import type { SemanticNode } from "../nodes.ts";
import { distinct, isDict, listOf } from "../plain-data.ts";
import type { ReadSection } from "../properties/entries.ts";
import { declaredNode } from "./declared-node.ts";
import type { Linker } from "./linker.ts";
import type { Parsing } from "./parsing.ts";

/** The names under any of `keys`, at any depth. Each is text, a mapping with a `name`, or a list of those. */
function namesUnder(data: unknown, keys: readonly string[]): string[] {
  if (!isDict(data)) return [];
  return Object.entries(data).flatMap(([key, value]) =>
    keys.includes(key) ? listOf(value).map((item) => String(isDict(item) ? item.name : item)) : namesUnder(value, keys),
  );
}

/** The unique ids of the metrics with these names. */
export function findSemanticIds({ catalog }: Linker, names: readonly string[]): string[] {
  if (names.length === 0) return [];
  return [...catalog.nodes.values()]
    .filter((node) => node.resourceType === "metric" && names.includes(node.name))
    .map((node) => node.uniqueId);
}

/** Adds semantic models, metrics and saved queries, with no more than selection needs: their names and parents. */
export function addSemanticLayer(parsing: Parsing, linker: Linker, section: ReadSection): void {
  const measureOwners = new Map<string, string>();
  for (const entry of section("semantic_models")) {
    const node = declaredNode(parsing, "semantic_model", entry);
    const call = node.config.enabled ? linker.readCall(String(entry.value.model), entry.locate(["model"])) : undefined;
    const parent = call && linker.resolve(node, call);
    linker.add({ ...node, dependsOn: listOf(parent) });
    if (node.config.enabled)
      for (const name of namesUnder(entry.value, ["measures"])) measureOwners.set(name, node.uniqueId);
  }

  const entries = [
    ...section("metrics").map((entry) => ["metric", entry] as const),
    ...section("saved_queries").map((entry) => ["saved_query", entry] as const),
  ];
  const added = entries.map(([type, entry]) => {
    const node: SemanticNode = declaredNode(parsing, type, entry);
    linker.add(node);
    return [node, entry.value] as const;
  });
  for (const [node, spec] of added) {
    const measures = namesUnder(spec, ["measure", "base_measure", "conversion_measure"]);
    const metrics = findSemanticIds(linker, namesUnder(spec, ["metrics", "numerator", "denominator"]));
    Object.assign(node, {
      dependsOn: distinct([...measures.flatMap((name) => measureOwners.get(name) ?? []), ...metrics]),
    });
  }
}
