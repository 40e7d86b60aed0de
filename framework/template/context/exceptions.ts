import { TsdbtError } from "../../errors/error.ts";
import { textList } from "../objects/arguments.ts";
import { expectRelation } from "../objects/relation.ts";
import { fault } from "../values/fault.ts";
import { Module, native, NativeFunction } from "../values/native.ts";
import { toText } from "../values/text.ts";
import type { Value } from "../values/value.ts";
import { contextOf } from "./context.ts";

function raising(name: string, describe: (...args: Value[]) => string): [string, Value] {
  const raise = new NativeFunction(name, ({ args, kwargs }) => {
    throw fault(describe(...args, ...kwargs.values()).trim());
  });
  return [name, raise];
}

const message = (text: Value = ""): string => toText(text);

export const EXCEPTIONS = new Module("exceptions", {
  warn: native("warn", ["msg", "node?"], ([text], call) => {
    const { invocation } = contextOf(call);
    const problem = new TsdbtError("template", message(text).trim(), { location: call.location() });
    invocation.emit({ kind: "warning", problem, name: "JinjaLogWarning" });
    return "";
  }),
  ...Object.fromEntries([
    raising("raise_compiler_error", message),
    raising("raise_database_error", message),
    raising("raise_dependency_error", message),
    raising("raise_fail_fast_error", message),
    raising("raise_not_implemented", message),
    raising("missing_config", (_model, name) => `The config '${message(name)}' is required`),
    raising("missing_relation", (relation) => `The relation ${message(relation)} does not exist`),
    raising("column_type_missing", (names) => `These columns need a data_type: ${textList(names).join(", ")}`),
    raising("raise_contract_error", () => "The model's columns differ from its contract"),
    raising("relation_wrong_type", (value = null, expected) => {
      const relation = expectRelation(value);
      return `${relation.render()} is a ${relation.fields.type}, not a ${message(expected)}. Drop it, or run with --full-refresh.`;
    }),
  ]),
});
