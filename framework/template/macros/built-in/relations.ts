import { fitName } from "../../../database/publish/names.ts";
import { MAX_IDENTIFIER_BYTES, quoteIdentifier } from "../../../database/quote.ts";
import { relationAt } from "../../adapter/adapter.ts";
import { columnsOf, findRelation, listSchemas } from "../../adapter/catalog.ts";
import { runSql } from "../../adapter/statements.ts";
import { configValue } from "../../context/config-object.ts";
import { callByName, contextOf } from "../../context/context.ts";
import { entriesOf, isAbsent, isSet, optionalText } from "../../objects/arguments.ts";
import { COLUMN_CLASS, expectColumns } from "../../objects/column.ts";
import { expectRelation, type Relation } from "../../objects/relation.ts";
import { ResultTable } from "../../objects/result-table.ts";
import { fault } from "../../values/fault.ts";
import { toList } from "../../values/sequence.ts";
import { wait } from "../../values/steps.ts";
import { toText } from "../../values/text.ts";
import { type Call, isTruthy, type Outcome, type Steps, type Value } from "../../values/value.ts";
import { type BuiltInMacro, type BuiltInMacros, dispatched, forPostgres, plain, print, withSession } from "./define.ts";

/** Runs one statement for its effect. */
export function run(call: Call, sql: string, autoBegin = true): Outcome {
  return withSession(call, "", (session) => runSql(session, sql, autoBegin).then(() => ""));
}

/** A relation's kind as `drop`, `alter` and `comment on` spell it. */
export function kindOf({ fields: { type } }: Relation): string {
  return type === "external" ? "foreign table" : (type ?? "table").replace("_", " ");
}

export function headerOf(call: Call): string {
  const header = configValue(contextOf(call).config, "sql_header");
  return isAbsent(header) ? "" : print`${header}\n`;
}

function nameOf(relation: Value): string {
  return expectRelation(relation).render();
}

function suffixed(base: Value, suffix: Value): Relation {
  const relation = expectRelation(base);
  if (Buffer.byteLength(toText(suffix)) > MAX_IDENTIFIER_BYTES - 10) throw fault("The relation's suffix is too long");
  return relation.with({ identifier: fitName(relation.fields.identifier ?? "", toText(suffix)) });
}

function create(call: Call, kind: string, relation: Value, sql: Value): string {
  if (entriesOf(configValue(contextOf(call).config, "contract")).some(([key, it]) => key === "enforced" && isSet(it))) {
    throw fault("An enforced contract is not supported in a project's own materialization", "Use a built-in one.");
  }
  return print`${headerOf(call)}create ${kind} ${nameOf(relation)} as (\n${sql}\n);`;
}

const dropSql = (kind: string, relation: Value): string => `drop ${kind} if exists ${nameOf(relation)} cascade`;
const dropping = (kind: string): BuiltInMacro => forPostgres(["relation"], ([relation]) => dropSql(kind, relation));
const schemaOf = (relation: Value): string =>
  expectRelation(relation).with({ database: null, identifier: null }).render();

const loadRelation = plain(["relation"], ([relation], call) =>
  withSession(call, null, (session) => findRelation(session, expectRelation(relation))),
);

let temporaryCount = 0;

/** The macros that look at, create and change relations: what a project's own materialization is made of. */
export const RELATION_MACROS: BuiltInMacros = {
  load_relation: loadRelation,
  load_cached_relation: loadRelation,
  get_or_create_relation: dispatched(["database", "schema", "identifier", "type"], function* (values, call) {
    const wanted = relationAt(contextOf(call), ...values).with({ type: optionalText(values[3]) });
    const found = yield* callByName(call, "load_cached_relation", [wanted]);
    return [found !== null, found ?? wanted];
  }),
  get_columns_in_relation: forPostgres(["relation"], ([relation], call) =>
    withSession(call, [], (session) => columnsOf(session, expectRelation(relation))),
  ),
  sql_convert_columns_in_relation: plain(["table"], function* ([table], call): Steps<Value> {
    const columns: Value[] = [];
    for (const row of toList(table)) columns.push(yield* call.invoke(COLUMN_CLASS, toList(row)));
    return columns;
  }),
  get_list_of_column_names: plain(["columns"], ([columns]) => expectColumns(columns).map(({ name }) => name)),
  information_schema_name: forPostgres(["database"], () => "information_schema"),
  list_schemas: forPostgres(["database"], (_values, call) =>
    withSession(call, new ResultTable(), async (session) => {
      const rows = (await listSchemas(session)).map((name) => [name]);
      return new ResultTable([{ name: "nspname", type: "Text" }], rows);
    }),
  ),
  make_intermediate_relation: forPostgres(
    ["base_relation", "suffix?"],
    ([base, suffix = "__dbt_tmp"]) => suffixed(base, suffix),
    { suffix: "__dbt_tmp" },
  ),
  make_temp_relation: forPostgres(
    ["base_relation", "suffix?"],
    ([base, suffix = "__dbt_tmp"]) =>
      suffixed(base, print`${suffix}${++temporaryCount}`).with({ database: null, schema: null }),
    { suffix: "__dbt_tmp" },
  ),
  make_backup_relation: forPostgres(
    ["base_relation", "backup_relation_type", "suffix?"],
    ([base, type, suffix = "__dbt_backup"]) => suffixed(base, suffix).with({ type: optionalText(type) }),
    { suffix: "__dbt_backup" },
  ),
  create_table_as: {
    ...forPostgres(["temporary", "relation", "compiled_code", "language?"], ([isTemporary, relation, sql], call) => {
      const lasting = contextOf(call).config?.unlogged ? "unlogged table" : "table";
      return create(call, isTruthy(isTemporary) ? "temporary table" : lasting, relation, sql);
    }),
    dispatchedCount: 3,
  },
  get_create_table_as_sql: dispatched(["temporary", "relation", "sql"], (values, call) =>
    callByName(call, "create_table_as", values),
  ),
  create_view_as: dispatched(["relation", "sql"], ([relation, sql], call) => create(call, "view", relation, sql)),
  get_create_view_as_sql: dispatched(["relation", "sql"], (values, call) => callByName(call, "create_view_as", values)),
  get_create_sql: dispatched(["relation", "sql"], ([relation, sql], call) => {
    const type = expectRelation(relation).fields.type ?? "table";
    return callByName(call, `get_create_${type}_as_sql`, type === "table" ? [false, relation, sql] : [relation, sql]);
  }),
  get_replace_view_sql: forPostgres(["relation", "sql"], (values, call) => create(call, "or replace view", ...values)),
  get_create_materialized_view_as_sql: forPostgres(["relation", "sql"], (values, call) =>
    create(call, "materialized view if not exists", ...values),
  ),
  refresh_materialized_view: forPostgres(["relation"], ([relation]) => `refresh materialized view ${nameOf(relation)}`),
  drop_table: dropping("table"),
  drop_view: dropping("view"),
  drop_materialized_view: dropping("materialized view"),
  get_drop_sql: dispatched(["relation"], ([relation]) => dropSql(kindOf(expectRelation(relation)), relation)),
  drop_relation: dispatched(["relation"], ([relation], call) =>
    withSession(call, "", function* (session) {
      const typed = expectRelation(relation).fields.type
        ? relation
        : yield* callByName(call, "load_relation", [relation]);
      if (typed !== null) yield* wait(runSql(session, toText(yield* callByName(call, "get_drop_sql", [typed]))));
      return "";
    }),
  ),
  drop_relation_if_exists: plain(["relation"], ([relation], call) =>
    relation === null ? "" : callByName(call, "drop_relation", [relation]),
  ),
  truncate_relation: dispatched(["relation"], ([relation], call) => run(call, `truncate table ${nameOf(relation)}`)),
  rename_relation: dispatched(["from_relation", "to_relation"], ([from, to], call) => {
    const name = expectRelation(to).with({ database: null, schema: null }).render();
    return run(call, `alter table ${nameOf(from)} rename to ${name}`);
  }),
  get_rename_sql: dispatched(
    ["relation", "new_name"],
    ([relation, name]) => print`alter ${kindOf(expectRelation(relation))} ${nameOf(relation)} rename to ${name}`,
  ),
  create_schema: forPostgres(["relation"], ([it], call) => run(call, `create schema if not exists ${schemaOf(it)}`)),
  drop_schema: forPostgres(["relation"], ([it], call) => run(call, `drop schema if exists ${schemaOf(it)} cascade`)),
  drop_schema_named: dispatched(["schema_name"], ([name], call) =>
    callByName(call, "drop_schema", [relationAt(contextOf(call), null, name)]),
  ),
  alter_column_type: dispatched(["relation", "column_name", "new_column_type"], ([relation, name, type], call) => {
    const column = quoteIdentifier(toText(name));
    return run(
      call,
      print`alter table ${nameOf(relation)} alter column ${column} type ${type} using ${column}::${type}`,
    );
  }),
  alter_relation_add_remove_columns: dispatched(
    ["relation", "add_columns?", "remove_columns?"],
    ([relation, added, removed], call) => {
      const changes = [
        ...expectColumns(added).map(({ name, dataType }) => `add column ${quoteIdentifier(name)} ${dataType}`),
        ...expectColumns(removed).map(({ name }) => `drop column ${quoteIdentifier(name)}`),
      ];
      return changes.length === 0 ? "" : run(call, `alter table ${nameOf(relation)} ${changes.join(", ")}`, false);
    },
  ),
};
