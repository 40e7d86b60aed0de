import { isDeepStrictEqual } from "node:util";
import type { Invocation } from "../invocation.ts";
import { nodeToDict } from "../manifest/artifact/node-dict.ts";
import { entryToJson } from "../manifest/artifact/redact.ts";
import type { ProjectNode } from "../manifest/nodes.ts";
import { isDict } from "../manifest/plain-data.ts";
import type { Dict, Project } from "../manifest/project.ts";
import { choose } from "./selection.ts";
import { changedInputs } from "./state-inputs.ts";
import { readPreviousManifest } from "./state.ts";

/** Picks from a node's entry in `manifest.json` what one kind of change is about. */
type Aspect = (entry: Dict) => unknown;

function pick(data: unknown, keep: (key: string) => boolean): Dict {
  return Object.fromEntries(
    Object.entries(isDict(data) ? data : {}).filter(([key, value]) => keep(key) && value !== null),
  );
}

function only(data: unknown, ...keys: string[]): Dict {
  return pick(data, (key) => keys.includes(key));
}

function eachColumn({ columns }: Dict, describe: Aspect): Dict {
  return Object.fromEntries(
    Object.entries(pick(columns, () => true)).map(([name, column]) => [name, describe(column as Dict)]),
  );
}

function constraintsOf({ constraints }: Dict): Dict[] {
  // dbt records a foreign key's target as a relation once it has compiled the model.
  return (Array.isArray(constraints) ? constraints : []).map((each) =>
    only(each, "type", "name", "expression", "columns", "to_columns"),
  );
}

const RELATION_KEYS = ["database", "schema", "alias"];
const TEST_KEYS = [
  "severity",
  "where",
  "limit",
  "fail_calc",
  "warn_if",
  "error_if",
  "store_failures",
  "store_failures_as",
];

const SEMANTIC_TYPES = new Set<unknown>(["semantic_model", "metric", "saved_query"]);
const SEMANTIC_KEYS = "label type filter type_params model defaults entities measures dimensions query_params".split(
  " ",
);

const ASPECTS = {
  body(entry) {
    if (entry.resource_type === "seed") return entry.checksum;
    if (entry.resource_type === "unit_test") return only(entry, "model", "given", "expect", "overrides");
    if (entry.resource_type === "exposure")
      return only(entry, "type", "owner", "maturity", "url", "label", "description", "refs", "sources");
    if (SEMANTIC_TYPES.has(entry.resource_type)) return only(entry, ...SEMANTIC_KEYS);
    // A generic test's arguments are part of its id.
    return "test_metadata" in entry ? undefined : entry.raw_code;
  },
  configs(entry) {
    if (entry.resource_type === "test") return only(entry.unrendered_config, ...TEST_KEYS);
    if (entry.resource_type === "source")
      return only(entry, "freshness", "loaded_at_field", "loaded_at_query", "external", "quoting", "meta");
    return pick(entry.unrendered_config, (key) => ![...RELATION_KEYS, "tags", "group"].includes(key));
  },
  relation: (entry) =>
    entry.resource_type === "source"
      ? only(entry, "database", "schema", "identifier")
      : only(entry.unrendered_config, ...RELATION_KEYS),
  persisted_descriptions(entry) {
    const { relation, columns } = pick(only(entry.config, "persist_docs").persist_docs, () => true);
    return [
      relation ? entry.description : undefined,
      columns ? eachColumn(entry, (column) => column.description) : undefined,
    ];
  },
  contract: (entry) =>
    only(entry.contract, "enforced").enforced === true && [
      constraintsOf(entry),
      eachColumn(entry, (column) => [column.data_type, constraintsOf(column)]),
    ],
} satisfies Record<string, Aspect>;

const identity: Aspect = (entry) => only(entry, "fqn", "access", "latest_version");

/** Tells the nodes that `state:<value>` means, against the manifest that `--state` points to. */
export function stateMatcher(value: string, project: Project, invocation: Invocation): (node: ProjectNode) => boolean {
  const previous = readPreviousManifest(project, invocation.flags.state, `state:${value}`);
  const inputs = changedInputs(project, previous, invocation);
  type Test = (node: ProjectNode, old: Dict | undefined) => boolean;
  const differsIn =
    (...aspects: Aspect[]): Test =>
    (node, old) => {
      if (old === undefined) return true;
      // Through JSON, as the earlier entry came, so that hidden secrets and number types do not look like changes.
      const current = JSON.parse(entryToJson(nodeToDict(node, project), invocation.secrets)) as Dict;
      return aspects.some((aspect) => !isDeepStrictEqual(aspect(current), aspect(old)));
    };
  const differs = differsIn(identity, ...Object.values(ASPECTS));
  const isModified: Test = (node, old) =>
    differs(node, old) || inputs.callsChangedMacro(node) || inputs.readsChangedVar(node);

  const test = choose<Test>("state", value, {
    new: (_, old) => old === undefined,
    old: (_, old) => old !== undefined,
    modified: isModified,
    unmodified: (node, old) => !isModified(node, old),
    ...Object.fromEntries(Object.entries(ASPECTS).map(([name, aspect]) => [`modified.${name}`, differsIn(aspect)])),
    "modified.macros": inputs.callsChangedMacro,
    "modified.vars": inputs.readsChangedVar,
  });
  return (node) => test(node, previous.entries[node.uniqueId]);
}
