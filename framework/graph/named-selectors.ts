import { didYouMean } from "../errors/suggest.ts";
import { isDict } from "../manifest/plain-data.ts";
import type { Dict, Project } from "../manifest/project.ts";
import { within, type Located } from "../manifest/yaml.ts";
import {
  INDIRECT_SELECTIONS,
  parseCriterion,
  parseSelection,
  selectorError,
  type Criterion,
  type Selection,
} from "./selection.ts";

export interface NamedSelectors {
  readonly byName: ReadonlyMap<string, Selection>;
  /** What is selected when the command line selects nothing. */
  readonly byDefault?: Selection;
}

const CRITERION_KEYS = [
  "method",
  "value",
  "parents",
  "parents_depth",
  "children",
  "children_depth",
  "childrens_parents",
  "indirect_selection",
  "exclude",
];

function fail({ locate }: Located, message: string, hint?: string): never {
  throw selectorError(message, hint, locate([]));
}

function child({ value, locate }: Located<Dict>, key: string): Located {
  return { value: value[key], locate: within(locate, key) };
}

function items(list: Located): Located[] {
  if (!Array.isArray(list.value)) fail(list, "This must be a list.");
  return list.value.map((value: unknown, index) => ({ value, locate: within(list.locate, index) }));
}

function mapping(item: Located, expected: string): Located<Dict> {
  return isDict(item.value) ? { value: item.value, locate: item.locate } : fail(item, `This must be ${expected}.`);
}

/** Reads `selectors.yml`. */
export function readNamedSelectors({ selectors }: Pick<Project, "selectors">): NamedSelectors {
  const byName = new Map<string, Selection>();
  let byDefault: Selection | undefined;
  if (selectors === undefined || selectors.value === null) return { byName };
  for (const item of items(child(mapping(selectors, "a mapping with 'selectors'"), "selectors"))) {
    const entry = mapping(item, "a mapping with 'name' and 'definition'");
    const { name, default: isDefault } = entry.value;
    if (typeof name !== "string") fail(entry, "This selector needs a 'name'.");
    if (byName.has(name)) fail(entry, `There are two selectors named '${name}'.`);
    const selection = readDefinition(child(entry, "definition"), byName);
    byName.set(name, selection);
    if (isDefault !== true) continue;
    if (byDefault !== undefined) fail(child(entry, "default"), "Only one selector can be the default.");
    byDefault = selection;
  }
  return { byName, byDefault };
}

function readDefinition(item: Located, earlier: NamedSelectors["byName"]): Selection {
  if (typeof item.value === "string") {
    return /[\s,]/.test(item.value) ? parseSelection([item.value]) : parseCriterion(item.value, item.locate([]));
  }
  const definition = mapping(item, "a selector such as tag:daily, or a mapping with 'method' and 'value'");
  const read = (parts: readonly Located[]): Selection[] => parts.map((part) => readDefinition(part, earlier));
  const without = (base: Selection, holders: readonly Located<Dict>[]): Selection => {
    const excluded = holders
      .filter(({ value }) => "exclude" in value)
      .flatMap((holder) => read(items(child(holder, "exclude"))));
    return excluded.length === 0 ? base : { kind: "difference", parts: [base, ...excluded] };
  };

  const kind = (["union", "intersection"] as const).find((key) => key in definition.value);
  if (kind === undefined) return without(readCriterion(definition, earlier), [definition]);
  const parts = items(child(definition, kind));
  const exclusions = parts.filter(
    (part): part is Located<Dict> => isDict(part.value) && "exclude" in part.value && !("method" in part.value),
  );
  const included = parts.filter((part) => !(exclusions as Located[]).includes(part));
  return without({ kind, parts: read(included) }, [definition, ...exclusions]);
}

function readCriterion(definition: Located<Dict>, earlier: NamedSelectors["byName"]): Selection {
  const [only, second] = Object.entries(definition.value);
  const spec: Dict =
    only !== undefined && second === undefined ? { method: only[0], value: only[1] } : definition.value;
  const unknown = Object.keys(spec).find((key) => !CRITERION_KEYS.includes(key));
  if (unknown !== undefined)
    fail(child(definition, unknown), `Unknown key '${unknown}'.`, didYouMean(unknown, CRITERION_KEYS));
  if (typeof spec.method !== "string" || !["string", "number", "boolean"].includes(typeof spec.value)) {
    fail(definition, "This needs a 'method' and a 'value'.");
  }
  const value = String(spec.value);
  if (spec.method === "selector") {
    return (
      earlier.get(value) ??
      fail(definition, `No selector '${value}' is defined above this one.`, didYouMean(value, earlier.keys()))
    );
  }
  const indirect = INDIRECT_SELECTIONS.find((mode) => mode === spec.indirect_selection);
  if (indirect === undefined && spec.indirect_selection !== undefined) {
    fail(
      child(definition, "indirect_selection"),
      `'indirect_selection' must be one of ${INDIRECT_SELECTIONS.join(", ")}.`,
    );
  }
  const depthOf = (key: "parents" | "children"): number => (spec[key] ? Number(spec[`${key}_depth`]) || Infinity : 0);
  return {
    kind: "criterion",
    method: spec.method,
    value,
    parentDepth: depthOf("parents"),
    childDepth: depthOf("children"),
    withChildrensParents: Boolean(spec.childrens_parents),
    indirect,
    location: definition.locate([]),
  } satisfies Criterion;
}
