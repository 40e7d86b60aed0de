import { columnsOfQuery } from "../../adapter/catalog.ts";
import { commit, execute, Response, runSql, storeResult } from "../../adapter/statements.ts";
import { configure } from "../../context/config-object.ts";
import { callByName, contextOf } from "../../context/context.ts";
import { renderText } from "../../context/variables.ts";
import { entriesOf, isAbsent, isSet, optionalText } from "../../objects/arguments.ts";
import { dumpJson } from "../../stdlib/json.ts";
import { fault } from "../../values/fault.ts";
import { fromPlain } from "../../values/plain.ts";
import { toList } from "../../values/sequence.ts";
import { wait } from "../../values/steps.ts";
import { toText } from "../../values/text.ts";
import { isTruthy, Undefined, type Value } from "../../values/value.ts";
import { type BuiltInMacros, callerText, dispatched, plain, print, withSession } from "./define.ts";

function hookConfig(sql: Value, transaction: Value): string {
  return dumpJson(fromPlain({ sql, transaction }));
}

function withHeader(header: Value | undefined, sql: string): string {
  return isAbsent(header) ? sql : print`${header}\n${sql}`;
}

function withoutRows(select: Value, header?: Value): string {
  return withHeader(header, print`select * from (\n${select}\n) as __dbt_sbq where false limit 0`);
}

/** The macros that run SQL, and those about hooks and the state of the run. */
export const STATEMENT_MACROS: BuiltInMacros = {
  statement: plain(
    ["name?", "fetch_result?", "auto_begin?", "language?", "caller?"],
    ([name, fetch, autoBegin = true, language = "sql", caller], call) =>
      withSession(call, "", function* (session, context) {
        if (language !== "sql") throw fault(`A statement in ${toText(language)} is not supported`);
        const sql = yield* callerText(call, "statement", caller);
        const result = yield* wait(execute(session, sql, { autoBegin: isTruthy(autoBegin), fetch: isSet(fetch) }));
        return isAbsent(name) ? "" : storeResult(context, name, ...result);
      }),
  ),
  noop_statement: plain(
    ["name?", "message?", "code?", "rows_affected?", "res?", "caller?"],
    function* ([name, message, code, rows, table, caller], call) {
      yield* callerText(call, "noop_statement", caller);
      const response = new Response(optionalText(message) ?? "", code, rows);
      return isAbsent(name) ? "" : storeResult(contextOf(call), name, response, table);
    },
  ),
  run_query: plain(["sql"], ([sql], call) => {
    const { session } = contextOf(call);
    if (session) return execute(session, toText(sql), { autoBegin: false, fetch: true }).then(([, table]) => table);
    const hint = "Put the code that reads the result inside {% if execute %}.";
    return new Undefined(() => fault("run_query() has no result while the project loads", hint), true);
  }),
  get_empty_subquery_sql: dispatched(["select_sql", "select_sql_header?"], (values) => withoutRows(...values)),
  get_column_schema_from_query: plain(["select_sql", "select_sql_header?"], (values, call) =>
    withSession(call, [], (session) => columnsOfQuery(session, withoutRows(...values))),
  ),
  get_columns_in_query: dispatched(["select_sql"], ([select], call) =>
    withSession(call, [], async (session) =>
      (await runSql(session, withoutRows(select))).fields.map(({ name }) => name),
    ),
  ),
  get_limit_subquery_sql: plain(["sql", "limit"], ([sql, limit]) =>
    isAbsent(limit) ? sql : print`${sql}\nlimit ${limit}`,
  ),
  run_hooks: plain(["hooks", "inside_transaction?"], ([hooks, isInside = true], call) =>
    withSession(call, "", function* (session) {
      const due = toList(hooks)
        .map((hook) => new Map(entriesOf(hook)))
        .filter((hook) => isSet(hook.get("transaction")) === isTruthy(isInside));
      if (due.length > 0 && !isTruthy(isInside)) yield* wait(commit(session));
      for (const hook of due) {
        const sql = (yield* renderText(toText(hook.get("sql") ?? ""), call)).trim();
        if (sql !== "") yield* wait(runSql(session, sql, isTruthy(isInside)));
      }
      return "";
    }),
  ),
  make_hook_config: plain(["sql", "inside_transaction"], (values) => hookConfig(...values)),
  before_begin: plain(["sql"], ([sql]) => hookConfig(sql, false)),
  in_transaction: plain(["sql"], ([sql]) => hookConfig(sql, true)),
  after_commit: plain(["sql"], ([sql]) => hookConfig(sql, false)),
  set_sql_header: plain(["config", "caller?"], function* ([, caller], call) {
    return configure(contextOf(call), [["sql_header", yield* callerText(call, "set_sql_header", caller)]], call);
  }),
  is_incremental: plain([], (_values, call) => contextOf(call).isIncremental()),
  should_full_refresh: plain([], (_values, call) => {
    const { config, invocation } = contextOf(call);
    return Boolean(config?.full_refresh ?? invocation.flags.fullRefresh);
  }),
  should_store_failures: plain([], (_values, call) => {
    const { config, invocation } = contextOf(call);
    return Boolean(config?.store_failures ?? invocation.flags.storeFailures);
  }),
  get_show_sql: plain(["compiled_code", "sql_header", "limit"], function* ([sql, header, limit], call) {
    return withHeader(header, toText(yield* callByName(call, "get_limit_subquery_sql", [sql, limit])));
  }),
};
