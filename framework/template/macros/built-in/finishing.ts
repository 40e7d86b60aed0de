import { quoteIdentifier, quoteLiteral } from "../../../database/quote.ts";
import { columnsOf } from "../../adapter/catalog.ts";
import { runSql } from "../../adapter/statements.ts";
import { configValue } from "../../context/config-object.ts";
import { callByName, contextOf, type PlainData } from "../../context/context.ts";
import { entriesOf, isSet, textList } from "../../objects/arguments.ts";
import { expectRelation } from "../../objects/relation.ts";
import { toList } from "../../values/sequence.ts";
import { settle, wait } from "../../values/steps.ts";
import { toText } from "../../values/text.ts";
import { type Call, isTruthy, type Steps, type Value } from "../../values/value.ts";
import { type BuiltInMacro, type BuiltInMacros, dispatched, forPostgres, plain, print, withSession } from "./define.ts";
import { kindOf, run } from "./relations.ts";

/** Runs the SQL that a macro returns, if it returns any. */
function* runMacroSql(call: Call, name: string, ...args: Value[]): Steps<void> {
  const sql = yield* callByName(call, name, args);
  if (sql !== null && toText(sql).trim() !== "") yield* settle(run(call, toText(sql), false));
}

function indexSql([relation, index]: readonly [Value, Value]): string {
  const settings = new Map(entriesOf(index));
  const clause = (key: string, write: (values: string) => string): string =>
    isSet(settings.get(key)) ? write(textList(settings.get(key)).join(", ")) : "";
  // Without a name Postgres picks a free one, so the old table's indexes are never in the way.
  return [
    isSet(settings.get("unique")) ? "create unique index" : "create index",
    ` on ${expectRelation(relation).render()}`,
    clause("type", (method) => ` using ${method}`),
    clause("columns", (columns) => ` (${columns})`),
    clause("include", (columns) => ` include (${columns})`),
    clause("where", (condition) => ` where ${condition}`),
  ].join("");
}

const privilegeSql = (verb: string, preposition: string): BuiltInMacro =>
  dispatched(["relation", "privilege", "grantees"], ([relation, privilege, grantees]) => {
    const roles = textList(grantees).join(", ");
    return print`${verb} ${privilege} on ${expectRelation(relation).render()} ${preposition} ${roles}`;
  });

/** Indexes, grants and comments, for a project's own materialization. */
export const FINISHING_MACROS: BuiltInMacros = {
  get_create_index_sql: forPostgres(["relation", "index_dict"], indexSql),
  create_indexes: dispatched(["relation"], function* ([relation], call) {
    for (const index of toList(configValue(contextOf(call).config, "indexes") ?? [])) {
      yield* runMacroSql(call, "get_create_index_sql", relation, index);
    }
    return "";
  }),
  copy_grants: forPostgres([], () => false),
  should_revoke: plain(["existing_relation", "full_refresh_mode?"], ([existing, isReplaced = true], call) =>
    isTruthy(existing) && isTruthy(isReplaced) ? callByName(call, "copy_grants") : isTruthy(existing),
  ),
  get_show_grant_sql: forPostgres(
    ["relation"],
    ([relation]) => `select coalesce(quote_ident(rolname), 'public') as grantee, privilege_type
from pg_class cross join aclexplode(relacl) as granted left join pg_roles on pg_roles.oid = granted.grantee
where pg_class.oid = ${quoteLiteral(expectRelation(relation).render())}::regclass and granted.grantee <> relowner`,
  ),
  get_grant_sql: privilegeSql("grant", "to"),
  get_revoke_sql: privilegeSql("revoke", "from"),
  apply_grants: dispatched(["relation", "grant_config", "should_revoke?"], ([relation, grants, revokes = true], call) =>
    withSession(call, "", function* (session) {
      if (!isTruthy(grants)) return "";
      if (isTruthy(revokes)) {
        // Revoking and granting again happen in one transaction, so a grant that stays is never seen missing.
        const query = toText(yield* callByName(call, "get_show_grant_sql", [relation]));
        for (const [grantee = null, privilege = null] of (yield* wait(runSql(session, query, true))).rows) {
          yield* runMacroSql(call, "get_revoke_sql", relation, privilege, [grantee]);
        }
      }
      for (const [privilege, grantees] of entriesOf(grants)) {
        if (isTruthy(grantees)) yield* runMacroSql(call, "get_grant_sql", relation, privilege, textList(grantees));
      }
      return "";
    }),
  ),
  postgres_escape_comment: plain(["comment"], ([comment]) => quoteLiteral(toText(comment))),
  alter_relation_comment: forPostgres(["relation", "relation_comment"], ([value, comment]) => {
    const relation = expectRelation(value);
    return `comment on ${kindOf(relation)} ${relation.render()} is ${quoteLiteral(toText(comment))};`;
  }),
  alter_column_comment: forPostgres(["relation", "column_dict"], ([value, documented], call) =>
    withSession(call, "", async (session) => {
      const relation = expectRelation(value);
      const existing = new Set((await columnsOf(session, relation)).map(({ name }) => name));
      const comments = entriesOf(documented)
        .filter(([name]) => existing.has(name))
        .map(([name, column]) => {
          const description = toText(new Map(entriesOf(column)).get("description") ?? "");
          return `comment on column ${relation.render()}.${quoteIdentifier(name)} is ${quoteLiteral(description)};`;
        });
      return comments.join("\n");
    }),
  ),
  persist_docs: dispatched(
    ["relation", "model", "for_relation?", "for_columns?"],
    function* ([relation, model, forRelation = true, forColumns = true], call) {
      const wanted = (contextOf(call).config?.persist_docs ?? {}) as PlainData;
      const { description, columns } = Object.fromEntries(entriesOf(model));
      if (isTruthy(forRelation) && wanted.relation && isSet(description)) {
        yield* runMacroSql(call, "alter_relation_comment", relation, description);
      }
      if (isTruthy(forColumns) && wanted.columns && isSet(columns)) {
        yield* runMacroSql(call, "alter_column_comment", relation, columns);
      }
      return "";
    },
    { for_relation: true, for_columns: true },
  ),
};
