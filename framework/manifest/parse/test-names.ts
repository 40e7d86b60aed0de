import { hash } from "node:crypto";
import { fromPlain } from "../../template/values/plain.ts";
import { toRepr, toText } from "../../template/values/text.ts";
import type { GenericTest } from "../nodes.ts";
import { isDict } from "../plain-data.ts";
import type { Dict } from "../project.ts";
import { callText, isSourceCall } from "../relation-call.ts";

/** Python's `str()`. */
function textOf(value: unknown): string {
  return typeof value === "string" ? value : toText(fromPlain(value));
}

/** The test's arguments as dbt records them, with `model`. */
export function recordedArguments(test: GenericTest): Dict {
  return Object.assign({}, test.arguments, { model: `{{ get_where_subquery(${callText(test.subject)}) }}` });
}

/** The name that dbt makes up for a test, and its form for a table or file, which is under 64 characters. */
export function synthesizeNames({ name, namespace, subject, arguments: args }: GenericTest): [string, string] {
  const target = isSourceCall(subject)
    ? `source_${name}_${subject.sourceName}_${subject.tableName}`
    : `${name}_${subject.name}${subject.version === undefined ? "" : `_v${subject.version}`}`;
  const lead = namespace === undefined ? target : `${namespace}_${target}`;
  const parts = Object.keys(args)
    .sort()
    .flatMap((key) => (isDict(args[key]) ? Object.values(args[key]) : args[key]))
    .map((part) => textOf(part).replace(/\W+/g, "_"));
  const full = `${lead}_${parts.join("__")}`;
  return [full, full.length < 64 ? full : `${lead.slice(0, 30)}_${hash("md5", full)}`];
}

function reprOf(text: string): string {
  return /^\w*$/.test(text) ? `'${text}'` : toRepr(text);
}

/** Python's `repr()` of `value` with its keys sorted and its scalars made text. */
function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(", ")}]`;
  if (!isDict(value)) return reprOf(textOf(value));
  const pairs = Object.keys(value)
    .sort()
    .map((key) => `${reprOf(key)}: ${canonical(value[key])}`);
  return `{${pairs.join(", ")}}`;
}

/** The last part of a generic test's unique id. */
export function testHash(fullName: string, test: GenericTest): string {
  const metadata = { kwargs: recordedArguments(test), name: test.name, namespace: test.namespace ?? null };
  return hash("md5", fullName + canonical(metadata)).slice(-10);
}

/** The template that dbt records for a generic test. */
export function testCode({ name, namespace }: GenericTest, config: Dict): string {
  const settings = Object.entries(config).map(
    ([key, value]) => `${key}=${typeof value === "string" ? `"${value.replaceAll('"', '\\"')}"` : textOf(value)}`,
  );
  const call = `{{ ${namespace === undefined ? "" : `${namespace}.`}test_${name}(**_dbt_generic_test_kwargs) }}`;
  return settings.length === 0 ? call : `${call}{{ config(${settings.join(",")}) }}`;
}
