import { commit, execute, storeResult } from "../../adapter/statements.ts";
import { configValue } from "../../context/config-object.ts";
import { callByName } from "../../context/context.ts";
import { expectRelation } from "../../objects/relation.ts";
import { fault } from "../../values/fault.ts";
import { fromPlain } from "../../values/plain.ts";
import { wait } from "../../values/steps.ts";
import { toText } from "../../values/text.ts";
import type { Steps, Value } from "../../values/value.ts";
import { type BuiltInMacro, type BuiltInMacros, plain, withSession } from "./define.ts";

/** Builds beside the old relation and swaps by renaming, through the macros that a project may override. */
function replacing(type: "table" | "view"): BuiltInMacro {
  return plain([], (_values, call) =>
    withSession(call, "", function* (session, context) {
      const macro = (name: string, ...args: Value[]): Steps<Value> => callByName(call, name, args);
      const named = (name: string): Value => context.lookup(name) ?? null;
      const target = expectRelation(named("this")).with({ type });
      const next = yield* macro("make_intermediate_relation", target);
      yield* macro("drop_relation_if_exists", yield* macro("load_cached_relation", next));
      for (const isInside of [false, true]) yield* macro("run_hooks", named("pre_hooks"), isInside);

      const args = type === "table" ? [false, next, named("sql")] : [next, named("sql")];
      const create = toText(yield* macro(`get_create_${type}_as_sql`, ...args));
      storeResult(context, "main", ...(yield* wait(execute(session, create, { autoBegin: true, fetch: false }))));
      if (type === "table") yield* macro("create_indexes", next);
      yield* macro("drop_relation_if_exists", yield* macro("load_cached_relation", target));
      yield* macro("rename_relation", next, target);

      yield* macro("run_hooks", named("post_hooks"), true);
      yield* macro("apply_grants", target, configValue(context.config, "grants") ?? null, false);
      yield* macro("persist_docs", target, named("model"));
      yield* wait(commit(session));
      yield* macro("run_hooks", named("post_hooks"), false);
      return fromPlain({ relations: [target] });
    }),
  );
}

function notCallable(name: string): [string, BuiltInMacro] {
  const macro = plain([], () => {
    throw fault(
      `Calling the built-in ${name} materialization from a macro is not supported`,
      `Set materialized='${name}'.`,
    );
  });
  return [`materialization_${name}_default`, macro];
}

/** For a project's own materialization that wraps one of dbt's. Models that name them directly never come here. */
export const MATERIALIZATION_MACROS: BuiltInMacros = {
  materialization_table_default: replacing("table"),
  materialization_view_default: replacing("view"),
  ...Object.fromEntries(["incremental", "materialized_view", "seed", "snapshot", "test"].map(notCallable)),
};
