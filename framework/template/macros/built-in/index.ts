import { contextOf } from "../../context/context.ts";
import { bindArguments, native, NativeFunction } from "../../values/native.ts";
import { fromPlain } from "../../values/plain.ts";
import type { Value } from "../../values/value.ts";
import { DATE_MACROS } from "./dates.ts";
import type { BuiltInMacro } from "./define.ts";
import { EXPRESSION_MACROS } from "./expressions.ts";
import { FINISHING_MACROS } from "./finishing.ts";
import { INCREMENTAL_MACROS } from "./incremental.ts";
import { MATERIALIZATION_MACROS } from "./materializations.ts";
import { NAME_MACROS } from "./names.ts";
import { RECONCILE_MACROS } from "./reconcile.ts";
import { RELATION_MACROS } from "./relations.ts";
import { SNAPSHOT_MACROS } from "./snapshots.ts";
import { STATEMENT_MACROS } from "./statements.ts";
import { TEST_MACROS } from "./tests.ts";

/** `x`, which hands its arguments by position to whichever `postgres__x` or `default__x` dispatch finds. */
function dispatcher(name: string, macro: BuiltInMacro, implementation: Value): Value {
  return new NativeFunction(name, (call) => {
    const values: (Value | undefined)[] = bindArguments(name, macro.parameters, call);
    const chosen = contextOf(call).dispatch(name, "dbt");
    if (chosen === implementation) return macro.body(values, call);
    const args = macro.parameters.slice(0, macro.dispatchedCount).map((parameter, index) => {
      const value = values[index];
      return value === undefined ? fromPlain(macro.defaults?.[parameter.replace("?", "")]) : value;
    });
    return call.invoke(chosen, args);
  });
}

function spellings([name, macro]: [string, BuiltInMacro]): [string, Value][] {
  const implementation = native(name, macro.parameters, (values, call) => macro.body(values, call));
  if (macro.dispatch === undefined) return [[name, implementation]];
  const prefixes = macro.dispatch === "postgres" ? ["default__", "postgres__"] : ["default__"];
  return [
    [name, dispatcher(name, macro, implementation)],
    ...prefixes.map((prefix): [string, Value] => [prefix + name, implementation]),
  ];
}

/** The `dbt` namespace. */
export const BUILT_IN_MACROS: ReadonlyMap<string, Value> = new Map(
  [
    DATE_MACROS,
    EXPRESSION_MACROS,
    FINISHING_MACROS,
    INCREMENTAL_MACROS,
    MATERIALIZATION_MACROS,
    NAME_MACROS,
    RECONCILE_MACROS,
    RELATION_MACROS,
    SNAPSHOT_MACROS,
    STATEMENT_MACROS,
    TEST_MACROS,
  ].flatMap((macros) => Object.entries(macros).flatMap(spellings)),
);
