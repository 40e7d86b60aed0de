import { refToDict, sourceToList } from "../artifact/calls.ts";
import type { ExposureNode } from "../nodes.ts";
import { distinct, listOf } from "../plain-data.ts";
import type { Entry } from "../properties/entries.ts";
import type { Spec } from "../properties/shapes.ts";
import { splitCalls } from "../relation-call.ts";
import { declaredNode } from "./declared-node.ts";
import type { Linker } from "./linker.ts";
import type { Parsing } from "./parsing.ts";
import { itemsOf } from "./patches.ts";
import { findSemanticIds } from "./semantic-layer.ts";

export function readExposure(parsing: Parsing, linker: Linker, entry: Entry<Spec<"exposures">>): ExposureNode {
  const { type, owner, label, maturity, url, meta, tags, depends_on: dependencies } = entry.value;
  const base = declaredNode(parsing, "exposure", entry);
  const allTags = distinct([...listOf(tags), ...base.tags]).sort();
  const config = { ...base.config, tags: allTags, meta: { ...meta, ...base.config.meta } };
  const metrics: string[] = [];
  const calls = itemsOf(dependencies, entry.locate, "depends_on").flatMap(({ value, locate }) => {
    const metric = /^\s*metric\(.*?(\w+)['"]\s*\)\s*$/.exec(value)?.[1];
    if (metric === undefined) return linker.readCall(value, locate([])) ?? [];
    metrics.push(metric);
    return [];
  });
  const parents = config.enabled ? calls.flatMap((call) => linker.resolve(base, call) ?? []) : [];
  const { refs, sources } = splitCalls(calls);
  return {
    ...base,
    config,
    tags: allTags,
    dependsOn: distinct([...parents, ...findSemanticIds(linker, metrics)]),
    properties: {
      type,
      owner: { email: null, name: null, ...owner },
      label: label ?? null,
      maturity: maturity ?? null,
      url: url ?? null,
      refs: refs.map(refToDict),
      sources: sources.map(sourceToList),
      metrics: metrics.map((name) => [name]),
    },
  };
}
