import { execute, Response, storeResult } from "../../adapter/statements.ts";
import { configValue } from "../../context/config-object.ts";
import { callByName } from "../../context/context.ts";
import { isAbsent } from "../../objects/arguments.ts";
import { expectRelation } from "../../objects/relation.ts";
import { fault } from "../../values/fault.ts";
import { fromPlain } from "../../values/plain.ts";
import { wait } from "../../values/steps.ts";
import { toText } from "../../values/text.ts";
import { type BuiltInMacro, type BuiltInMacros, dispatched, plain, print, withSession } from "./define.ts";

const RELATION_TYPES = {
  table: "table",
  view: "view",
  materialized_view: "materialized_view",
  incremental: "table",
  seed: "table",
  snapshot: "table",
};

function publishing([name, type]: [string, string]): [string, BuiltInMacro] {
  const macro = plain([], (_values, call) =>
    withSession(call, "", async ({ materializeAs }, context) => {
      if (materializeAs === undefined) throw fault(`Only a materialization can call the built-in ${name} one`);
      const message = await materializeAs(name, toText(context.lookup("sql") ?? ""));
      storeResult(context, "main", new Response(message));
      return fromPlain({ relations: [expectRelation(context.lookup("this") ?? null).with({ type })] });
    }),
  );
  return [`materialization_${name}_default`, macro];
}

/** For a project's own materialization that wraps one of dbt's. Nodes that name them directly never come here. */
export const MATERIALIZATION_MACROS: BuiltInMacros = {
  ...Object.fromEntries(Object.entries(RELATION_TYPES).map(publishing)),
  materialization_test_default: plain([], (_values, call) =>
    withSession(call, "", function* (session, context) {
      if (session.materializeAs === undefined) throw fault("Only a materialization can call the built-in test one");
      const [limit = null, ...thresholds] = ["limit", "fail_calc", "warn_if", "error_if"].map(
        (key) => configValue(context.config, key) ?? null,
      );
      const rows = yield* callByName(call, "get_limit_subquery_sql", [context.lookup("sql") ?? null, limit]);
      yield* wait(session.materializeAs("test", toText(rows)));
      const count = toText(yield* callByName(call, "get_test_sql", [rows, ...thresholds, null]));
      storeResult(context, "main", ...(yield* wait(execute(session, count, { autoBegin: false, fetch: true }))));
      return fromPlain({ relations: [] });
    }),
  ),
  get_test_sql: dispatched(
    ["main_sql", "fail_calc", "warn_if", "error_if", "limit"],
    ([rows, count, warns, fails, limit]) =>
      print`select ${count} as failures, ${count} ${warns} as should_warn, ${count} ${fails} as should_error
from (\n${rows}\n${isAbsent(limit) ? "" : print`limit ${limit}`}) as dbt_internal_test`,
  ),
};
