import type { PlainData } from "../context/context.ts";
import { importData } from "../run/import-data.ts";
import { fromPlain } from "../values/plain.ts";
import type { Value } from "../values/value.ts";
import { Attributes } from "./attributes.ts";

interface Timing {
  readonly name: string;
  readonly started_at: string;
  readonly completed_at: string;
}

/** A result's `node.config`, where a key that is not set is None. */
class NodeConfig extends Attributes {
  override getItem(key: Value): Value {
    return this.get(key) ?? null;
  }
}

const ENUM_NAMES: Readonly<Record<string, string>> = { "runtime error": "RuntimeErr", unit_test: "Unit" };

/** A result or its node. */
class ResultPart extends Attributes {
  override enumAt(field: string): Value | undefined {
    const value = field === "status" || field === "resource_type" ? this.get(field) : undefined;
    if (typeof value !== "string") return undefined;
    return fromPlain({ value, name: ENUM_NAMES[value] ?? value.replace(/^./, (letter) => letter.toUpperCase()) });
  }
}

/** An object with `fields` in place of some of its data, which `to_dict()` gives back as it was. */
function objectOf(data: PlainData, fields: PlainData): Value {
  return new ResultPart(importData({ ...data, ...fields }), () => fromPlain(data));
}

/** An entry of `run_results.json`, with its `node`, as `on-run-end` sees it. */
export function resultObject(entry: PlainData, node: PlainData): Value {
  const timing = (entry.timing as readonly Timing[]).map((step) =>
    objectOf({ ...step }, { started_at: new Date(step.started_at), completed_at: new Date(step.completed_at) }),
  );
  const config = new NodeConfig(fromPlain(node.config));
  return objectOf(
    { ...entry, node },
    { timing, node: objectOf(node, { config, identifier: node.identifier ?? node.alias }) },
  );
}
