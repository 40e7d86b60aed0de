import type { Hook } from "../../manifest/node-config.ts";
import { entriesOf, isAbsent } from "../objects/arguments.ts";
import { memberOf, type Members, method } from "../objects/members.ts";
import { fault } from "../values/fault.ts";
import { native, ownEntry } from "../values/native.ts";
import { fromPlain, toPlain } from "../values/plain.ts";
import { toText } from "../values/text.ts";
import { type Call, HostObject, type Value } from "../values/value.ts";
import type { Context, PlainData } from "./context.ts";

function configKey(name: string): string {
  return name === "pre_hook" || name === "post_hook" ? name.replace("_", "-") : name;
}

/** One of a node's settings, or `undefined` if it has no such key. */
export function configValue(config: PlainData | undefined, name: string): Value | undefined {
  const key = configKey(name);
  const data = config && ownEntry(config, key);
  if (data === undefined) return undefined;
  if (!key.endsWith("-hook") || !Array.isArray(data)) return fromPlain(data);
  return (data as Hook[]).map(({ sql, transaction }) => fromPlain({ sql, transaction }));
}

function section(config: PlainData | undefined, name: string): PlainData {
  return (config?.[name] ?? {}) as PlainData;
}

/** `config`: it sets while the project loads, and reads afterwards. */
export class ConfigObject extends HostObject {
  readonly typeName = "config";
  private readonly context: Context;

  constructor(context: Context) {
    super();
    this.context = context;
  }

  override call(call: Call): Value {
    if (this.context.session !== undefined) return "";
    const { args, kwargs } = call;
    if (args.length + Math.sign(kwargs.size) !== 1) {
      throw fault("config() takes either keyword arguments or one dict", "Write config(materialized='table').");
    }
    return configure(this.context, args.length === 1 ? entriesOf(args[0]) : kwargs, call);
  }

  override getAttribute(name: string): Value | undefined {
    return memberOf(MEMBERS, this.context, name);
  }
}

export function configure(context: Context, entries: Iterable<readonly [string, Value]>, call: Call): string {
  const values = new Map<string, unknown>();
  for (const [name, value] of entries) {
    const key = configKey(name);
    if (values.has(key)) throw fault(`config() got '${key}' under both of its spellings`);
    values.set(key, toPlain(value));
  }
  context.configure(Object.fromEntries(values), call.location());
  return "";
}

function reader(name: string, within: (config: PlainData) => PlainData): (context: Context) => Value {
  const isRequired = name.endsWith("require");
  const parameters = isRequired ? ["name", "validator?"] : ["name", "default?", "validator?"];
  return ({ config }) =>
    native(name, parameters, function* (values, call) {
      if (config === undefined) return "";
      const key = toText(values[0] ?? null);
      const found = configValue(within(config), key);
      if (found === undefined && isRequired) {
        throw fault(`The config '${key}' is required`, "Set it in config(), a property file or the project file.");
      }
      const value = found === undefined ? (values[1] ?? null) : found;
      const validator = values[parameters.length - 1];
      if (!isAbsent(validator) && (isRequired || !isAbsent(values[1]))) yield* call.invoke(validator, [value]);
      return value;
    });
}

const MEMBERS: Members<Context> = {
  get: reader("get", (config) => config),
  require: reader("require", (config) => config),
  meta_get: reader("meta_get", (config) => section(config, "meta")),
  meta_require: reader("meta_require", (config) => section(config, "meta")),
  set: (context) =>
    native("set", ["name", "value"], ([name, value], call) => configure(context, [[toText(name), value]], call)),
  model: (context) => context.lookup("model"),
  persist_relation_docs: method("persist_relation_docs", ({ config }) => !!section(config, "persist_docs").relation),
  persist_column_docs: method("persist_column_docs", ({ config }) => !!section(config, "persist_docs").columns),
};
