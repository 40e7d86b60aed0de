import { metricKeys, savedQueryKeys, semanticModelKeys } from "../artifact/semantic-entries.ts";
import type { SemanticNode } from "../nodes.ts";
import { distinct, isDict, listOf } from "../plain-data.ts";
import type { Entry, ReadSection } from "../properties/entries.ts";
import type { Spec } from "../properties/shapes.ts";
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

/** A measure with `create_metric` stands for a simple metric of its name. */
function impliedMetrics(entry: Entry<Spec<"semantic_models">>): Entry<Spec<"metrics">>[] {
  return listOf(entry.value.measures)
    .filter(isDict)
    .filter((measure) => measure.create_metric === true)
    .map(({ name, label }) => ({
      ...entry,
      value: { name: String(name), label: label ?? name, type: "simple", type_params: { measure: name } },
    }));
}

/** Adds semantic models, metrics and saved queries, which are selected and described but never run. */
export function addSemanticLayer(parsing: Parsing, linker: Linker, section: ReadSection): void {
  const measureOwners = new Map<string, string>();
  const metrics = section("metrics");
  for (const entry of section("semantic_models")) {
    const node = declaredNode(parsing, "semantic_model", entry);
    const call = node.config.enabled ? linker.readCall(String(entry.value.model), entry.locate(["model"])) : undefined;
    const parentId = call && linker.resolve(node, call);
    const parent = linker.catalog.nodes.get(parentId ?? "");
    const properties = semanticModelKeys(entry.value, parent && "relation" in parent ? parent.relation : undefined);
    linker.add({ ...node, properties, dependsOn: listOf(parentId) });
    if (!node.config.enabled) continue;
    for (const name of namesUnder(entry.value, ["measures"])) measureOwners.set(name, node.uniqueId);
    metrics.push(...impliedMetrics(entry).filter(({ value }) => !metrics.some((it) => it.value.name === value.name)));
  }

  const entries = [
    ...metrics.map((entry) => ["metric", entry, metricKeys] as const),
    ...section("saved_queries").map((entry) => ["saved_query", entry, savedQueryKeys] as const),
  ];
  const added = entries.map(([type, entry, keysOf]) => {
    const node: SemanticNode = { ...declaredNode(parsing, type, entry), properties: keysOf(entry.value) };
    linker.add(node);
    return [node, entry.value] as const;
  });
  for (const [node, spec] of added) {
    const measures = namesUnder(spec, ["measure", "base_measure", "conversion_measure"]);
    const inputs = findSemanticIds(linker, namesUnder(spec, ["metrics", "numerator", "denominator"]));
    Object.assign(node, {
      dependsOn: distinct([...measures.flatMap((name) => measureOwners.get(name) ?? []), ...inputs]),
    });
  }
}
