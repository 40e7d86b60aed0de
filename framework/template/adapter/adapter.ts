import { quoteIdentifier } from "../../database/quote.ts";
import { didYouMean } from "../../errors/suggest.ts";
import { callByName, type Context, type Session } from "../context/context.ts";
import { runtimeConfig } from "../context/runtime-config.ts";
import { isAbsent, isSet, optionalText } from "../objects/arguments.ts";
import { COLUMN_CLASS, expectColumns } from "../objects/column.ts";
import { memberOf, type Members, method } from "../objects/members.ts";
import { CTE_PREFIX, expectRelation, Relation, RELATION_TYPES } from "../objects/relation.ts";
import { ResultTable } from "../objects/result-table.ts";
import { Dict } from "../values/collections.ts";
import { fault } from "../values/fault.ts";
import { bindArguments, type Bound, expectText, Module, native, NativeFunction } from "../values/native.ts";
import { fromPlain } from "../values/plain.ts";
import { wait } from "../values/steps.ts";
import { toText } from "../values/text.ts";
import { type Call, HostObject, type Outcome, Tuple, Undefined, type Value } from "../values/value.ts";
import { columnsOf, columnsOfQuery, findRelation, listRelations, listSchemas } from "./catalog.ts";
import { commit, execute, Response } from "./statements.ts";

type Member = (context: Context) => Value;

/** A relation quoted as the project says. */
export function relationAt(context: Context, ...[database, schema, identifier]: (Value | undefined)[]): Relation {
  return new Relation({
    database: optionalText(database),
    schema: optionalText(schema),
    identifier: optionalText(identifier),
    quoting: context.settings.quoting,
  });
}

/** `api.Relation`. */
export function relationClass(context: Context): Value {
  const create = new NativeFunction("create", ({ args, kwargs }) => {
    const [database, schema, identifier, type = null] = ["database", "schema", "identifier", "type"].map(
      (name, index) => kwargs.get(name) ?? args[index],
    );
    return relationAt(context, database, schema, identifier).incorporate([["type", type], ...kwargs]);
  });
  const addPrefix = native("add_ephemeral_prefix", ["name"], ([name]) => CTE_PREFIX + toText(name));
  return new Module("Relation", { ...RELATION_TYPES, create, add_ephemeral_prefix: addPrefix });
}

/** A method that needs the database. While the project loads, it gives `whileParsing` instead. */
function querying<const Names extends readonly string[]>(
  name: string,
  parameters: Names,
  whileParsing: () => Value,
  body: (session: Session, values: Bound<Names>, call: Call, context: Context) => Outcome,
): Record<string, Member> {
  return {
    [name]: (context) =>
      new NativeFunction(name, (call) =>
        context.session ? body(context.session, bindArguments(name, parameters, call), call, context) : whileParsing(),
      ),
  };
}

const none = (): Value => null;
const noItems = (): Value => [];

/** A method whose SQL is in the macro of the same name, which a project may override. */
function byMacro(name: string, parameters: readonly string[]): Record<string, Member> {
  return querying(name, parameters, none, function* (session, values, call) {
    yield* callByName(call, name, values);
    return name.endsWith("_schema") ? yield* wait(commit(session)) : null;
  });
}

/** There is no cache of relations to keep in step. */
const cacheHint = (): Value => new NativeFunction("cache", () => "");

const MEMBERS: Members<Context> = {
  Relation: relationClass,
  Column: () => COLUMN_CLASS,
  type: method("type", () => "postgres"),
  date_function: method("date_function", () => "now()"),
  config: runtimeConfig,
  behavior: () => new Module("behavior", { enable_truthy_nulls_equals_macro: fromPlain({ no_warn: false }) }),
  dispatch: (context) =>
    native("dispatch", ["macro_name", "macro_namespace?"], ([name, namespace]) =>
      context.dispatch(
        expectText(name, "The macro's name"),
        isAbsent(namespace) ? null : expectText(namespace, "macro_namespace"),
      ),
    ),
  quote: () => native("quote", ["identifier"], ([name]) => quoteIdentifier(toText(name))),
  quote_as_configured: ({ settings }) =>
    native("quote_as_configured", ["identifier", "quote_key"], ([name, part]) =>
      Object.entries(settings.quoting).some(([key, isQuoted]) => key === part && isQuoted)
        ? quoteIdentifier(toText(name))
        : name,
    ),
  quote_seed_column: () =>
    native("quote_seed_column", ["column", "quote_config"], ([name, isQuoted]) =>
      isQuoted === false ? name : quoteIdentifier(toText(name)),
    ),
  verify_database: ({ settings: { target } }) =>
    native("verify_database", ["database"], ([database]) => {
      if (toText(database).replaceAll('"', "").toLowerCase() === target.database.toLowerCase()) return "";
      throw fault(`Postgres cannot reach the database ${toText(database)} from ${target.database}`);
    }),
  standardize_grants_dict: () =>
    native("standardize_grants_dict", ["grants_table"], ([table]) => {
      if (!(table instanceof ResultTable)) throw fault("standardize_grants_dict() takes the result of run_query()");
      const groups = table.groups("privilege_type");
      return new Dict(groups.map(([privilege, rows]) => [privilege, rows.cells.map(rows.keyReader("grantee"))]));
    }),
  get_incremental_strategy_macro: (context) =>
    native("get_incremental_strategy_macro", ["model_context", "strategy"], ([, strategy]) => {
      const name = `get_incremental_${(optionalText(strategy) ?? "default").replace("+", "_")}_sql`;
      const macro = context.lookup(name);
      if (macro === undefined) throw fault(`The incremental strategy '${toText(strategy)}' needs a macro ${name}`);
      return macro;
    }),
  cache_added: cacheHint,
  cache_dropped: cacheHint,
  cache_renamed: cacheHint,
  ...querying("commit", [], none, commit),
  ...querying(
    "execute",
    ["sql", "auto_begin?", "fetch?", "limit?"],
    () => new Tuple([new Response(""), new ResultTable()]),
    async (session, [sql, autoBegin, fetch, limit]) => {
      const [response, table] = await execute(session, toText(sql), {
        autoBegin: isSet(autoBegin),
        fetch: isSet(fetch),
      });
      return new Tuple([response, typeof limit === "number" ? table.withRows(table.cells.slice(0, limit)) : table]);
    },
  ),
  ...querying("add_query", ["sql", "auto_begin?"], none, async (session, [sql, autoBegin = true]) => {
    await execute(session, toText(sql), { autoBegin: isSet(autoBegin), fetch: false });
    return null;
  }),
  ...querying("get_relation", ["database", "schema", "identifier"], none, (session, path, _call, context) =>
    findRelation(session, relationAt(context, ...path)),
  ),
  ...querying(
    "already_exists",
    ["schema", "name"],
    () => false,
    async (session, path, _call, context) => (await findRelation(session, relationAt(context, null, ...path))) !== null,
  ),
  ...querying("list_relations", ["database", "schema"], noItems, (session, [database, schema]) =>
    listRelations(session, optionalText(database), toText(schema)),
  ),
  ...querying("list_relations_without_caching", ["schema_relation"], noItems, (session, [relation]) => {
    const { database, schema } = expectRelation(relation).fields;
    return listRelations(session, database, schema ?? "");
  }),
  ...querying("list_schemas", ["database?"], noItems, listSchemas),
  ...querying(
    "check_schema_exists",
    ["database", "schema"],
    () => false,
    async (session, [, schema]) => (await listSchemas(session)).includes(toText(schema)),
  ),
  ...querying("get_columns_in_relation", ["relation"], noItems, (_session, values, call) =>
    callByName(call, "get_columns_in_relation", values),
  ),
  ...querying("get_columns_in_table", ["schema", "identifier"], noItems, (session, path, _call, context) =>
    columnsOf(session, relationAt(context, null, ...path)),
  ),
  ...querying("get_column_schema_from_query", ["sql"], noItems, (session, [sql]) =>
    columnsOfQuery(session, toText(sql)),
  ),
  ...querying("get_missing_columns", ["from_relation", "to_relation"], noItems, async (session, [from, to]) => {
    const present = new Set((await columnsOf(session, expectRelation(to))).map(({ name }) => name));
    return (await columnsOf(session, expectRelation(from))).filter(({ name }) => !present.has(name));
  }),
  ...querying("expand_target_column_types", ["from_relation", "to_relation"], none, function* (_, [from, to], call) {
    const wanted = expectColumns(yield* callByName(call, "get_columns_in_relation", [from]));
    for (const column of expectColumns(yield* callByName(call, "get_columns_in_relation", [to]))) {
      const wider = wanted.find((it) => it.name === column.name && column.canExpandTo(it));
      const isBounded = column.sizes.charSize !== undefined;
      if (wider && isBounded) yield* callByName(call, "alter_column_type", [to, column.name, wider.dataType]);
    }
    return null;
  }),
  ...byMacro("create_schema", ["relation"]),
  ...byMacro("drop_schema", ["relation"]),
  ...byMacro("drop_relation", ["relation"]),
  ...byMacro("truncate_relation", ["relation"]),
  ...byMacro("rename_relation", ["from_relation", "to_relation"]),
};

export class Adapter extends HostObject {
  readonly typeName = "adapter";
  private readonly context: Context;

  constructor(context: Context) {
    super();
    this.context = context;
  }

  override getAttribute(name: string): Value {
    const missing = (): Error => fault(`adapter.${name} is not supported`, didYouMean(name, Object.keys(MEMBERS)));
    return memberOf(MEMBERS, this.context, name) ?? new Undefined(missing, this.context.session === undefined);
  }
}
