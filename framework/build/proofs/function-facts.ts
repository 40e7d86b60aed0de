import type { Connection } from "../../database/connection.ts";
import { FIRST_USER_OID } from "./environment.ts";
import type { Call } from "./reads.ts";

/** What all the functions that a call could mean have in common. */
export interface FunctionFact {
  readonly stamp: string;
  readonly doubt?: string;
  /** SQL that users' functions run, which must be traced in turn. */
  readonly bodies: readonly string[];
  /** PostGIS calls itself immutable, yet reads this table. */
  readonly spatialReferenceSchema?: string;
}

/** Marked stable only because they depend on settings or types, which proofs cover. */
const STABLE = new Set(
  `array_to_json array_to_string concat concat_ws convert convert_from convert_to date date_add date_part date_subtract
  date_trunc enum_first enum_last enum_range extract format generate_series json_agg json_build_array json_build_object json_object_agg
  json_populate_record json_populate_recordset json_to_record json_to_recordset jsonb_agg jsonb_build_array
  jsonb_build_object jsonb_object_agg jsonb_populate_record jsonb_populate_recordset jsonb_to_record jsonb_to_recordset
  make_timestamptz money numeric overlaps pg_typeof phraseto_tsquery plainto_tsquery quote_literal quote_nullable row_to_json
  st_asgeojson time timestamp timestamptz timetz timezone to_char to_date to_json to_jsonb to_number to_timestamp
  to_tsquery to_tsvector ts_headline unaccent websearch_to_tsquery`.split(/\s+/),
);

interface Overload {
  readonly place: number;
  readonly stamp: string;
  readonly schema: string;
  readonly builtIn: boolean;
  readonly extension: string | null;
  readonly language: string;
  readonly volatility: "i" | "s" | "v";
  /** It runs as another role or under other settings. */
  readonly hasOwnContext: boolean;
  readonly body: string | null;
  readonly defaults: string | null;
}

const OVERLOADS = `select wanted.place::int, concat_ws(':', p.oid, p.xmin, e.extversion) as stamp, n.nspname as schema,
    p.oid < ${FIRST_USER_OID} as "builtIn", e.extname as extension, l.lanname as language, p.provolatile as volatility,
    p.prosecdef or p.proconfig is not null as "hasOwnContext",
    case when l.lanname = 'sql' then coalesce(nullif(p.prosrc, ''), pg_get_functiondef(p.oid)) end as body,
    'select ' || pg_get_expr(p.proargdefaults, 0) as defaults
  from json_array_elements($1) with ordinality as wanted (call, place),
    lateral (select oid, xmin, pronamespace, prolang, provolatile, prosecdef, proconfig, prosrc, proargdefaults
      from pg_proc where proname = (call->>'name')::name
      and pronargs - pronargdefaults <= (call->>'argumentCount')::int
      and (pronargs >= (call->>'argumentCount')::int or provariadic <> 0) offset 0) as p
    join pg_namespace n on n.oid = p.pronamespace
    join pg_language l on l.oid = p.prolang
    left join pg_extension e on e.oid = (
      select refobjid from pg_depend where classid = 'pg_proc'::regclass and objid = p.oid and deptype = 'e')
  where coalesce(n.nspname = call->>'schema', n.nspname = any (current_schemas(true)))
  order by p.oid`;

/** Only Postgres, PostGIS and extensions' compiled code are taken at their word. Users' functions are read. */
function isTrusted({ builtIn, extension, language }: Overload): boolean {
  return builtIn || extension === "postgis" || (extension !== null && (language === "c" || language === "internal"));
}

function factOf({ name }: Call, overloads: readonly Overload[]): FunctionFact {
  const users = overloads.filter((overload) => !isTrusted(overload));
  const varies = overloads.some(
    (overload) =>
      isTrusted(overload) && overload.volatility !== "i" && !(overload.volatility === "s" && STABLE.has(name)),
  );
  const opaque = users.some((overload) => overload.body === null || overload.hasOwnContext);
  const why = varies ? "whose result can vary" : opaque && "whose body cannot be traced";
  return {
    stamp: overloads.map((overload) => overload.stamp).join(),
    doubt: why ? `it calls ${name}(), ${why}` : undefined,
    bodies: users.flatMap(({ body, defaults }) => [body, defaults].filter((sql) => sql !== null)),
    spatialReferenceSchema: overloads.find((overload) => overload.extension === "postgis")?.schema,
  };
}

export async function readFunctionFacts(connection: Connection, calls: readonly Call[]): Promise<FunctionFact[]> {
  const { rows } = await connection.query<Overload>(OVERLOADS, [JSON.stringify(calls)]);
  return calls.map((call, index) =>
    factOf(
      call,
      rows.filter((row) => row.place === index + 1),
    ),
  );
}
