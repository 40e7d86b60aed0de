import { quoteIdentifier } from "../../../database/quote.ts";
import { configValue } from "../../context/config-object.ts";
import { callByName, contextOf } from "../../context/context.ts";
import { entriesOf, isSet, textList } from "../../objects/arguments.ts";
import { type Column, expectColumns } from "../../objects/column.ts";
import { fault } from "../../values/fault.ts";
import { fromPlain } from "../../values/plain.ts";
import { toList } from "../../values/sequence.ts";
import { toText } from "../../values/text.ts";
import type { Call, Steps, Value } from "../../values/value.ts";
import { type BuiltInMacro, type BuiltInMacros, dispatched, forPostgres, plain, print } from "./define.ts";
import { headerOf } from "./relations.ts";

// Users' predicates are written against these aliases.
const OLD = "DBT_INTERNAL_DEST";
const NEW = "DBT_INTERNAL_SOURCE";

/** Strategies also pass plain dicts with a `name`. */
function quotedNames(columns: Value): string[] {
  const nameOf = (column: Value): Value =>
    (typeof column === "object" && column !== null && !Array.isArray(column)
      ? (column.getAttribute?.("name") ?? column.getItem?.("name"))
      : undefined) ?? column;
  return toList(columns).map((column) => quoteIdentifier(toText(nameOf(column))));
}

function insertSql(target: Value, source: Value, columns: Value): string {
  const names = quotedNames(columns).join(", ");
  return print`insert into ${target} (${names})\nselect ${names} from ${source}`;
}

/** A strategy's entry point, which passes the named entries of `arg_dict` to another macro. */
function strategy(macro: string, keys: readonly string[], define = dispatched): BuiltInMacro {
  return define(["arg_dict"], ([given], call) => {
    const entries = new Map(entriesOf(given));
    return callByName(
      call,
      macro,
      keys.map((key) => entries.get(key) ?? null),
    );
  });
}

const KEYED = ["target_relation", "temp_relation", "unique_key", "dest_columns", "incremental_predicates"];

function missingFrom(columns: readonly Column[], others: readonly Column[]): Column[] {
  return columns.filter(({ name }) => !others.some((other) => other.name === name));
}

function changedTypes(source: readonly Column[], target: readonly Column[]): Value[] {
  return source
    .filter((column) =>
      target.some((it) => it.name === column.name && it.dataType !== column.dataType && !column.canExpandTo(it)),
    )
    .map(({ name, dataType }) => fromPlain({ column_name: name, new_type: dataType }));
}

function* schemaChanges([sourceRelation, targetRelation]: readonly [Value, Value], call: Call): Steps<Value> {
  const source = expectColumns(yield* callByName(call, "get_columns_in_relation", [sourceRelation]));
  const target = expectColumns(yield* callByName(call, "get_columns_in_relation", [targetRelation]));
  const changes = {
    source_not_in_target: missingFrom(source, target),
    target_not_in_source: missingFrom(target, source),
    new_target_types: changedTypes(source, target),
  };
  const isChanged = Object.values(changes).some((list) => list.length > 0);
  return fromPlain({ schema_changed: isChanged, ...changes, source_columns: source, target_columns: target });
}

/** What custom incremental strategies and materializations build on. */
export const INCREMENTAL_MACROS: BuiltInMacros = {
  get_quoted_csv: plain(["column_names"], ([names]) => toList(names).map(toText).map(quoteIdentifier).join(", ")),
  get_insert_into_sql: plain(["target_relation", "temp_relation", "dest_columns"], (values) => insertSql(...values)),
  get_merge_update_columns: dispatched(
    ["merge_update_columns", "merge_exclude_columns", "dest_columns"],
    ([updated, excluded, columns]) => {
      if (isSet(updated) && isSet(excluded)) {
        throw fault("A model cannot set both merge_update_columns and merge_exclude_columns");
      }
      const skipped = textList(excluded).map((name) => quoteIdentifier(name.toLowerCase()));
      return isSet(updated) ? updated : quotedNames(columns).filter((name) => !skipped.includes(name.toLowerCase()));
    },
  ),
  get_merge_sql: {
    ...dispatched(
      ["target", "source", "unique_key", "dest_columns", "incremental_predicates?", "predicates?"],
      function* ([target, source, key, columns, predicates, oldSpelling], call) {
        const { config } = contextOf(call);
        const chosen = ["merge_update_columns", "merge_exclude_columns"].map((it) => configValue(config, it) ?? null);
        const updated = textList(yield* callByName(call, "get_merge_update_columns", [...chosen, columns]));
        const matches = isSet(key) ? textList(key).map((name) => `${NEW}.${name} = ${OLD}.${name}`) : ["false"];
        const names = quotedNames(columns);
        return [
          print`${headerOf(call)}merge into ${target} as ${OLD}\nusing ${source} as ${NEW}`,
          `on (${[...textList(oldSpelling ?? predicates), ...matches].join(") and (")})`,
          isSet(key) ? `when matched then update set ${updated.map((it) => `${it} = ${NEW}.${it}`).join(", ")}` : "",
          `when not matched then insert (${names.join(", ")}) values (${names.map((it) => `${NEW}.${it}`).join(", ")})`,
        ].join("\n");
      },
    ),
    dispatchedCount: 5,
  },
  get_delete_insert_merge_sql: dispatched(
    ["target", "source", "unique_key", "dest_columns", "incremental_predicates?"],
    ([target, source, uniqueKey, columns, predicates]) => {
      const key = textList(uniqueKey).join(", ");
      const conditions = [print`(${key}) in (select ${key} from ${source} as ${NEW})`, ...textList(predicates)];
      const deletion = key === "" ? "" : print`delete from ${target} as ${OLD}\nwhere ${conditions.join("\nand ")};\n`;
      return deletion + insertSql(target, source, columns);
    },
  ),
  get_incremental_append_sql: strategy("get_insert_into_sql", ["target_relation", "temp_relation", "dest_columns"]),
  get_incremental_delete_insert_sql: strategy("get_delete_insert_merge_sql", KEYED),
  get_incremental_merge_sql: strategy("get_merge_sql", KEYED),
  get_incremental_microbatch_sql: strategy("get_merge_sql", KEYED, forPostgres),
  get_incremental_default_sql: strategy("get_delete_insert_merge_sql", KEYED, forPostgres),
  diff_columns: plain(["source_columns", "target_columns"], ([source, target]) =>
    missingFrom(expectColumns(source), expectColumns(target)),
  ),
  diff_column_data_types: dispatched(["source_columns", "target_columns"], ([source, target]) =>
    changedTypes(expectColumns(source), expectColumns(target)),
  ),
  incremental_validate_on_schema_change: plain(["on_schema_change", "default?"], ([mode, fallback = "ignore"]) =>
    ["sync_all_columns", "append_new_columns", "fail", "ignore"].includes(toText(mode)) ? mode : fallback,
  ),
  check_for_schema_changes: dispatched(["source_relation", "target_relation"], schemaChanges),
  sync_column_schemas: dispatched(
    ["on_schema_change", "target_relation", "schema_changes_dict"],
    function* ([mode, target, given], call) {
      const changes = Object.fromEntries(entriesOf(given));
      const syncsAll = mode === "sync_all_columns";
      if (!syncsAll && mode !== "append_new_columns") return "";
      const removed = syncsAll ? (changes.target_not_in_source ?? null) : null;
      yield* callByName(call, "alter_relation_add_remove_columns", [
        target,
        changes.source_not_in_target ?? null,
        removed,
      ]);
      for (const change of syncsAll ? toList(changes.new_target_types ?? []) : []) {
        const { column_name: name = null, new_type: type = null } = Object.fromEntries(entriesOf(change));
        yield* callByName(call, "alter_column_type", [target, name, type]);
      }
      return "";
    },
  ),
  process_schema_changes: dispatched(
    ["on_schema_change", "source_relation", "target_relation"],
    function* ([mode, source, target], call) {
      if (mode === "ignore") return fromPlain({});
      const found = yield* callByName(call, "check_for_schema_changes", [source, target]);
      const { schema_changed: isChanged, source_columns: columns = [] } = Object.fromEntries(entriesOf(found));
      if (isSet(isChanged) && mode === "fail") {
        throw fault(
          print`The model's columns differ from those of ${target}`,
          "Run with --full-refresh, or change on_schema_change.",
        );
      }
      if (isSet(isChanged)) yield* callByName(call, "sync_column_schemas", [mode, target, found]);
      return columns;
    },
  ),
};
