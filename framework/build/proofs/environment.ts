import type { Connection } from "../../database/connection.ts";
import { stampOf } from "../../database/definition-stamp.ts";
import type { Call } from "./reads.ts";

/** Objects below this oid came with Postgres. */
export const FIRST_USER_OID = 16384;

/** The settings that change what a stable function or a cast returns. */
const SETTINGS = [
  "server_version_num",
  "TimeZone",
  "timezone_abbreviations",
  "DateStyle",
  "IntervalStyle",
  "extra_float_digits",
  "bytea_output",
  "lc_monetary",
  "lc_numeric",
  "lc_time",
  "default_text_search_config",
  "standard_conforming_strings",
  "array_nulls",
  "transform_null_equals",
  "quote_all_identifiers",
  "xmlbinary",
  "xmloption",
];

/** With their defaults, since a session only has these settings once it has used the extension. */
const EXTENSION_SETTINGS = Object.entries({
  "pg_trgm.similarity_threshold": "0.3",
  "pg_trgm.word_similarity_threshold": "0.6",
  "pg_trgm.strict_word_similarity_threshold": "0.5",
});

/** What any query may depend on without naming it. */
export interface Environment {
  /** Settings, the role, and users' types, casts, operators, collations and text search. */
  readonly stamp: string;
  /** Users' functions that stand behind an operator, or behind a cast where `operator` is null. */
  readonly hiddenCalls: readonly (Call & { readonly operator: string | null })[];
  /** Names of functions that `row.name` could call. */
  readonly rowFunctions: readonly string[];
}

/** Extensions are left out, so that enabling one disproves nothing. */
function byUsers(catalog: string): string {
  return `${catalog} x where x.oid >= ${FIRST_USER_OID} and not exists (
    select from pg_depend where classid = '${catalog}'::regclass and objid = x.oid and deptype = 'e')`;
}

const STAMPED = [
  "pg_enum x",
  "pg_ts_config_map x",
  `${byUsers("pg_type")} and (typtype in ('d', 'r') or typtype = 'b' and typelem = 0)`,
  "pg_constraint x where contypid <> 0",
  `pg_attribute x where attrelid = any (array(
     select typrelid from ${byUsers("pg_type")} and typrelid = any (array(select oid from pg_class where relkind = 'c'))))`,
  ...["pg_cast", "pg_operator", "pg_opclass", "pg_collation", "pg_ts_dict"].map(byUsers),
];

const ENVIRONMENT = `select
    concat_ws(' ', current_user, session_user, current_setting('search_path'),
      ${SETTINGS.map((name) => `current_setting('${name}', true)`).join(", ")},
      ${EXTENSION_SETTINGS.map(([name, usual]) => `coalesce(current_setting('${name}', true), '${usual}')`).join(", ")},
      ${STAMPED.map((rows) => stampOf(rows, "x")).join(",\n")}) as stamp,
    (select coalesce(json_agg(json_build_object('operator', operator, 'schema', nspname, 'name', proname, 'argumentCount', pronargs)), '[]')
     from (
       select oprname as operator, oprcode::oid as function from ${byUsers("pg_operator")}
       union all
       select null, castfunc from ${byUsers("pg_cast")}
     ) as hidden join pg_proc p on p.oid = function join pg_namespace n on n.oid = pronamespace) as "hiddenCalls",
    array(
      select proname::text from ${byUsers("pg_proc")}
      and (select typtype from pg_type where oid = proargtypes[0]) in ('c', 'p')
    ) as "rowFunctions"`;

export async function readEnvironment(connection: Connection): Promise<Environment> {
  return (await connection.query<Environment>(ENVIRONMENT)).rows[0] as Environment;
}
