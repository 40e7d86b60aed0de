// PostGIS's TIGER geocoder, fed from the address ranges that this project extracted.
import type { ModelContext } from "tsdbt";

type Session = Pick<ModelContext, "execute" | "output">;

/** The extension is not installed on the server, or this role may not create or feed it. */
const OUT_OF_REACH = new Set(["0A000", "58P01", "42501"]);
const DIRECTION = "[NS][EW]?|[EW]";

/** Its functions find each other by the search path. JIT would cost more than each of their many small queries. */
const SETTINGS = `select set_config('search_path', current_setting('search_path') || ', tiger', true),
  set_config('jit', 'off', true)`;

/** Installing adds `tiger` to the search path of everyone who uses the database, so that is put back. */
const INSTALL = `do $$
declare
  own_path text := (
    select substr(setting, length('search_path=') + 1)
    from pg_db_role_setting join pg_database on pg_database.oid = setdatabase, unnest(setconfig) as setting
    where datname = current_database() and setrole = 0 and setting like 'search_path=%'
  );
  session_path text := current_setting('search_path');
begin
  if exists (select from pg_extension where extname = 'postgis_tiger_geocoder') then return; end if;
  create extension postgis_tiger_geocoder cascade;
  execute format('alter database %I %s', current_database(), coalesce('set search_path = ' || own_path, 'reset search_path'));
  perform set_config('search_path', session_path, false);
end $$`;

/**
 * Splits a standard street into `parts`. The extension's own parser takes Avenue L and Avenue O for one street, so the
 * ranges and the addresses both go through this one.
 */
function joinStreetParts(street: string): string {
  return String.raw`cross join lateral (select regexp_replace(${street}, '^(${DIRECTION}) | (${DIRECTION})$', '', 'g') as words) as core
    left join (select distinct upper(abbrev) as type from tiger.street_type_lookup) as known
      on known.type = substring(core.words from ' (\w+)$')
    cross join lateral (
      select
        substring(${street} from '^(${DIRECTION}) ') as before,
        left(core.words, length(core.words) - coalesce(length(known.type) + 1, 0)) as name,
        known.type,
        substring(${street} from ' (${DIRECTION})$') as after
    ) as parts`;
}

interface Feed {
  readonly columns: string;
  readonly rows: (ranges: string) => string;
  readonly indexes?: readonly string[];
}

const FEEDS: Readonly<Record<string, Feed>> = {
  addr: {
    columns: "statefp, tlid, side, fromhn, tohn, zip",
    rows: (ranges) => `select statefp, tlid, side, from_number, to_number, zip from ${ranges}`,
    indexes: ["tlid"],
  },
  edges: {
    columns: "statefp, tlid, mtfcc, tfidl, tfidr, the_geom",
    rows: (ranges) => `select statefp, tlid, 'S1400',
        max(tfid) filter (where side = 'L'), max(tfid) filter (where side = 'R'), st_multi(geom)
      from ${ranges} group by statefp, tlid, geom`,
    indexes: ["tlid"],
  },
  featnames: {
    columns: "statefp, tlid, mtfcc, fullname, predirabrv, name, suftypabrv, sufdirabrv",
    rows: (ranges) => `select statefp, unnest(tlids), 'S1400', street, parts.*
      from (select statefp, street, array_agg(distinct tlid) as tlids from ${ranges} group by statefp, street) as streets
      ${joinStreetParts("street")}`,
    indexes: ["lower(name)", "soundex(name)", "lower(fullname) text_pattern_ops"],
  },
  faces: {
    columns: "statefp, tfid, placefp",
    rows: (ranges) => `select distinct statefp, tfid, placefp from ${ranges}`,
    indexes: ["tfid"],
  },
  place: {
    columns: "statefp, placefp, plcidfp, name",
    rows: (ranges) => `select distinct statefp, placefp, statefp || placefp, place from ${ranges}`,
  },
  zip_lookup_base: {
    columns: "statefp, zip, city",
    rows: (ranges) => `select distinct statefp, zip, place from ${ranges} where zip is not null`,
  },
  state: {
    columns: "statefp, stusps",
    rows: (ranges) => `select statefp, abbrev from tiger.state_lookup where statefp in (select statefp from ${ranges})`,
  },
};

/**
 * Makes the geocoder ready, or says why it cannot be had. The ranges go into temporary children of its tables, which
 * only this session sees: targets that share a database do not mix their vintages, and a kill leaves nothing behind.
 */
export async function openGeocoder(session: Session, ranges: string): Promise<string | undefined> {
  const { execute } = session;
  await execute("savepoint geocoder");
  try {
    await execute(INSTALL);
    await execute(SETTINGS);
    await closeGeocoder(session);
    for (const [name, { columns, rows, indexes = [] }] of Object.entries(FEEDS)) {
      const table = `pg_temp.geocoder_${name}`;
      await execute(`create table ${table} () inherits (tiger.${name})`);
      await execute(`insert into ${table} (${columns}) ${rows(ranges)}`);
      for (const index of indexes) await execute(`create index on ${table} (${index})`);
      await execute(`analyze ${table}`);
    }
    return undefined;
  } catch (error) {
    if (!(error instanceof Error && "sqlState" in error && OUT_OF_REACH.has(String(error.sqlState)))) throw error;
    await execute("rollback to savepoint geocoder");
    return `PostGIS's TIGER geocoder cannot be used: ${error.message}`;
  }
}

export async function closeGeocoder({ execute }: Session): Promise<void> {
  const tables = Object.keys(FEEDS).map((name) => `pg_temp.geocoder_${name}`);
  await execute(`drop table if exists ${tables.join(", ")}`);
}

/**
 * Writes a row to the model's output for each address. A hidden block is looked up at its middle. The geocoder rates
 * another number, direction, street type or city as a near miss, though it may be miles off, so those are no candidates.
 */
export async function geocode(
  { execute, output }: Session,
  addresses: readonly string[],
  { vintage, threshold }: { readonly vintage: number | null; readonly threshold: number },
): Promise<void> {
  await execute(SETTINGS);
  await execute(
    String.raw`with inputs as materialized (
      select address, jsonb_populate_record(null::tiger.norm_addy, jsonb_build_object(
        'address', replace(replace(piece[1], 'XX', '50'), 'X', '5'),
        'predirabbrev', parts.before, 'streetname', parts.name, 'streettypeabbrev', parts.type,
        'postdirabbrev', parts.after, 'location', piece[3], 'stateabbrev', piece[4], 'parsed', true
      )) as input
      from unnest($1::text[]) as address
      cross join regexp_match(address, '^(\w+) ([^,]+), ([^,]*), (.*)$') as piece
      ${joinStreetParts("piece[2]")}
    )
    insert into ${output} (
      address, status, reason, rating, normalized_input, matched_address, tiger_vintage, rating_threshold, geocoded_at, geom
    )
    select
      address,
      case when best.rating <= $3::integer then 'matched' else 'unmatched' end,
      case
        when best.rating is null then 'No address range holds it.'
        when best.rating > $3 then 'Its best match is rated worse than the threshold.'
      end,
      best.rating, tiger.pprint_addy(input), tiger.pprint_addy(best.addy), $2::integer, $3, clock_timestamp(),
      case when best.rating <= $3 then st_transform(best.geomout, 4326) end
    from inputs
    left join lateral (
      select * from tiger.geocode(input, 5)
      where geomout is not null
        and ((addy).address, (addy).predirabbrev, (addy).postdirabbrev, (addy).location)
          is not distinct from ((input).address, (input).predirabbrev, (input).postdirabbrev, (input).location)
        and coalesce((addy).streettypeabbrev = (input).streettypeabbrev, true)
      order by rating limit 1
    ) as best on true`,
    [addresses, vintage, threshold],
  );
}
