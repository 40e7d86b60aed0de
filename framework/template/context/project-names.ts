import { TsdbtError } from "../../errors/error.ts";
import type { RefCall } from "../../manifest/nodes.ts";
import { Adapter, relationClass } from "../adapter/adapter.ts";
import { Response, storeResult } from "../adapter/statements.ts";
import { isSet, optionalText } from "../objects/arguments.ts";
import { COLUMN_CLASS } from "../objects/column.ts";
import type { Members } from "../objects/members.ts";
import { equals } from "../values/compare.ts";
import { fault } from "../values/fault.ts";
import { bindArguments, expectText, Module, native, NativeFunction } from "../values/native.ts";
import { toRepr, toText } from "../values/text.ts";
import { type Call, HostObject, Tuple, typeNameOf, type Value } from "../values/value.ts";
import { ConfigObject, configValue } from "./config-object.ts";
import type { Context } from "./context.ts";
import { EXCEPTIONS } from "./exceptions.ts";
import { targetValue } from "./invocation-names.ts";
import { Resolver } from "./runtime-config.ts";
import { renderText } from "./variables.ts";

function refCall(call: Call): RefCall {
  const [first, second, ...rest] = call.args.map((name) => expectText(name, "An argument of ref()"));
  if (first === undefined || rest.length > 0) {
    throw fault("ref() takes a model's name, or a package's name and a model's name", "Write ref('orders').");
  }
  const version = [call.kwargs.get("version"), call.kwargs.get("v")].find(isSet);
  return {
    name: second ?? first,
    ...(second !== undefined && { package: first }),
    ...(version !== undefined && { version: typeof version === "number" ? version : toText(version) }),
    location: call.location(),
  };
}

function unsupported(name: string, feature: string): () => Value {
  return () =>
    new NativeFunction(name, () => {
      throw fault(`${name}() is not supported: tsdbt does not run ${feature}`);
    });
}

/** `validation.any[...]` and `validation.any(...)`: makes a validator for `config.get`. */
class AnyOf extends HostObject {
  readonly typeName = "function";

  override getItem(choices: Value): Value {
    const allowed = choices instanceof Tuple ? choices.items : [choices];
    return native("validator", ["value"], ([value]) => {
      // A type such as `basestring` is not in dbt's context, so an undefined choice allows anything.
      if (allowed.some((choice) => equals(choice, value) || typeNameOf(choice) === "Undefined")) return null;
      throw fault(`Expected one of ${allowed.map(toRepr).join(", ")}, but got ${toRepr(value)}`);
    });
  }

  override call({ args }: Call): Value {
    return this.getItem(new Tuple(args));
  }
}

/** The names that SQL templates and macros have, besides those about their own node. */
export const PROJECT_NAMES: Members<Context> = {
  execute: ({ session }) => session !== undefined,
  ref: (context) => new Resolver("ref", context, (call) => context.ref(refCall(call))),
  source: (context) =>
    new Resolver("source", context, (call) => {
      const [source, table] = bindArguments("source", ["source_name", "table_name"], call);
      return context.source({
        sourceName: expectText(source, "The source's name"),
        tableName: expectText(table, "The table's name"),
        location: call.location(),
      });
    }),
  config: (context) => new ConfigObject(context),
  target: ({ settings }) => targetValue(settings.target),
  env: (context) => context.lookup("target"),
  project_name: ({ settings }) => settings.name,
  adapter: (context) => new Adapter(context),
  api: (context) => new Module("api", { Relation: relationClass(context), Column: COLUMN_CLASS }),
  column: () => COLUMN_CLASS,
  exceptions: () => EXCEPTIONS,
  validation: () => new Module("validation", { any: new AnyOf() }),
  sql_now: () => "now()",
  pre_hooks: ({ config }) => configValue(config, "pre-hook") ?? [],
  post_hooks: ({ config }) => configValue(config, "post-hook") ?? [],
  render: () => native("render", ["string"], ([text], call) => renderText(toText(text), call)),
  write: () => native("write", ["payload"], () => ""),
  load_result: ({ results }) => native("load_result", ["name"], ([name]) => results.get(toText(name)) ?? null),
  store_result: (context) =>
    native("store_result", ["name", "response", "agate_table?"], ([name, response, table]) =>
      storeResult(context, name, response, table),
    ),
  store_raw_result: (context) =>
    native(
      "store_raw_result",
      ["name", "message?", "code?", "rows_affected?", "agate_table?"],
      ([name, message, code, rows, table]) =>
        storeResult(context, name, new Response(optionalText(message) ?? "", code, rows), table),
    ),
  try_or_compiler_error: () =>
    new NativeFunction("try_or_compiler_error", function* (call) {
      const [message = "", callee = null, ...args] = call.args;
      try {
        return yield* call.invoke(callee, args, call.kwargs);
      } catch (error) {
        throw error instanceof TsdbtError ? fault(toText(message)) : error;
      }
    }),
  metric: unsupported("metric", "the semantic layer"),
  function: unsupported("function", "dbt's function resources"),
  submit_python_job: unsupported("submit_python_job", "Python models"),
  load_agate_table: unsupported("load_agate_table", "a project's own seed materialization"),
};
