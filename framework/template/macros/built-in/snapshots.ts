import { quoteIdentifier } from "../../../database/quote.ts";
import { configValue } from "../../context/config-object.ts";
import { callByName, contextOf } from "../../context/context.ts";
import { entriesOf, isSet, textList } from "../../objects/arguments.ts";
import { expectColumns } from "../../objects/column.ts";
import { fromPlain } from "../../values/plain.ts";
import { type Call, isTruthy, type Steps, type Value } from "../../values/value.ts";
import { type BuiltInMacros, dispatched, forPostgres, plain, print } from "./define.ts";

const STRATEGY_PARAMETERS = ["node", "snapshotted_rel", "current_rel", "model_config", "target_exists"] as const;

function setting(call: Call, name: string): Value {
  return configValue(contextOf(call).config, name) ?? null;
}

function* strategy(call: Call, updatedAt: Value, rowChanged: string): Steps<Value> {
  const key = setting(call, "unique_key");
  const hardDeletes = isSet(setting(call, "invalidate_hard_deletes"))
    ? "invalidate"
    : (setting(call, "hard_deletes") ?? "ignore");
  return fromPlain({
    unique_key: key,
    updated_at: updatedAt,
    row_changed: `(${rowChanged})`,
    scd_id: yield* callByName(call, "snapshot_hash_arguments", [[...textList(key), updatedAt]]),
    invalidate_hard_deletes: hardDeletes === "invalidate",
    hard_deletes: hardDeletes,
  });
}

/** Whether a checked column is new, and the checked columns that the snapshot already has, quoted. */
function* checkedColumns(call: Call, exists: Value, chosen: Value): Steps<[boolean, string[]]> {
  if (!isTruthy(exists)) return [false, []];
  const { globals } = call;
  const list = chosen === "all" ? "*" : textList(chosen).join(", ");
  const query = print`select ${list} from (\n${globals.lookup("compiled_code") ?? null}\n) as checked`;
  const checked = textList(yield* callByName(call, "get_columns_in_query", [query]));
  const kept = expectColumns(yield* callByName(call, "get_columns_in_relation", [globals.lookup("this") ?? null]));
  const shared = checked.filter((name) => kept.some((column) => column.name === name));
  return [shared.length < checked.length, shared.map(quoteIdentifier)];
}

/** What custom snapshot strategies build on. */
export const SNAPSHOT_MACROS: BuiltInMacros = {
  snapshot_hash_arguments: dispatched(["args"], ([parts]) => versionIdSql(textList(parts))),
  snapshot_string_as_time: forPostgres(["timestamp"], ([time]) => print`'${time}'::timestamp without time zone`),
  get_true_sql: dispatched([], () => "TRUE"),
  snapshot_timestamp_strategy: plain(STRATEGY_PARAMETERS, ([, history, current], call) => {
    const updatedAt = setting(call, "updated_at");
    const validFrom = new Map(entriesOf(setting(call, "snapshot_meta_column_names"))).get("dbt_valid_from");
    return strategy(call, updatedAt, print`${history}.${validFrom ?? "dbt_valid_from"} < ${current}.${updatedAt}`);
  }),
  snapshot_check_all_get_existing_columns: plain(
    ["node", "target_exists", "check_cols_config"],
    ([, exists, chosen], call) => checkedColumns(call, exists, chosen),
  ),
  snapshot_check_strategy: plain(STRATEGY_PARAMETERS, function* ([, history, current, , exists], call) {
    const [isAnyNew, columns] = yield* checkedColumns(call, exists, setting(call, "check_cols"));
    const differences = columns.map((name) => print`${history}.${name} is distinct from ${current}.${name}`);
    const updatedAt = setting(call, "updated_at") ?? (yield* callByName(call, "snapshot_get_time"));
    return yield* strategy(call, updatedAt, [String(isAnyNew), ...differences].join(" or "));
  }),
};

/** dbt's version id, to the byte, so that a table that it began goes on with the same ids. */
export function versionIdSql(parts: readonly string[]): string {
  return `md5(${parts.map((part) => `coalesce(cast(${part} as varchar), '')`).join(" || '|' || ")})`;
}
