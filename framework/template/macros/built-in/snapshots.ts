import { configValue } from "../../context/config-object.ts";
import { callByName, contextOf } from "../../context/context.ts";
import { entriesOf, isSet, textList } from "../../objects/arguments.ts";
import { fromPlain } from "../../values/plain.ts";
import type { Value } from "../../values/value.ts";
import { type BuiltInMacros, dispatched, forPostgres, plain, print } from "./define.ts";

/** What custom snapshot strategies build on. */
export const SNAPSHOT_MACROS: BuiltInMacros = {
  snapshot_hash_arguments: dispatched(["args"], ([parts]) => versionIdSql(textList(parts))),
  snapshot_string_as_time: forPostgres(["timestamp"], ([time]) => print`'${time}'::timestamp without time zone`),
  snapshot_timestamp_strategy: plain(
    ["node", "snapshotted_rel", "current_rel", "model_config", "target_exists"],
    function* ([, history, current], call) {
      const setting = (name: string): Value => configValue(contextOf(call).config, name) ?? null;
      const [key, updatedAt] = [setting("unique_key"), setting("updated_at")];
      const validFrom = new Map(entriesOf(setting("snapshot_meta_column_names"))).get("dbt_valid_from");
      const hardDeletes = isSet(setting("invalidate_hard_deletes"))
        ? "invalidate"
        : (setting("hard_deletes") ?? "ignore");
      return fromPlain({
        unique_key: key,
        updated_at: updatedAt,
        row_changed: print`(${history}.${validFrom ?? "dbt_valid_from"} < ${current}.${updatedAt})`,
        scd_id: yield* callByName(call, "snapshot_hash_arguments", [[...textList(key), updatedAt]]),
        invalidate_hard_deletes: hardDeletes === "invalidate",
        hard_deletes: hardDeletes,
      });
    },
  ),
};

/** dbt's version id, to the byte, so that a table that it began goes on with the same ids. */
export function versionIdSql(parts: readonly string[]): string {
  return `md5(${parts.map((part) => `coalesce(cast(${part} as varchar), '')`).join(" || '|' || ")})`;
}
