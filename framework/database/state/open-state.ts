import { TsdbtError } from "../../errors/error.ts";
import { lockKey } from "../advisory-lock.ts";
import { ensureSchema } from "../catalog.ts";
import type { Connection } from "../connection.ts";
import { quoteRelation, type RelationName } from "../quote.ts";
import type { Target } from "../target.ts";
import { withTransaction } from "../transaction.ts";
import { MIGRATIONS, type Migration } from "./migrations.ts";
import type { StateTable } from "./state-table.ts";

/** Our own tables. Projects and targets share them, so rows carry `project` and `target`. */
export interface State {
  readonly project: string;
  readonly target: string;
  /** The quoted, qualified name of a table. */
  table(table: Pick<StateTable, "name">): string;
  relation(table: Pick<StateTable, "name">): RelationName;
}

export interface StateOwner {
  readonly name: string;
  readonly target: Pick<Target, "name" | "schema">;
}

interface Place {
  readonly schema: string;
  readonly prefix: string;
  /** 0 if nothing is there yet. */
  readonly format: number;
}

// The format is the text of a view, so one catalog query tells both where the state is and how old.
const SURVEY = `
  with formats as (
    select nspname, relname, c.oid, substring(pg_get_viewdef(c.oid) from '[0-9]+')::int as format
    from pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = relnamespace
    where relname in ('format', '_tsdbt_format') and relkind = 'v'
  ), shared as (
    select * from formats where nspname = 'tsdbt' and relname = 'format'
  )
  select
    (select format from formats where nspname = $1 and relname = '_tsdbt_format') as own,
    (select format from shared) as shared,
    coalesce(
      (select has_schema_privilege('tsdbt', 'usage') and has_table_privilege(oid, 'insert') from shared),
      (select has_schema_privilege(oid, 'usage') and has_schema_privilege(oid, 'create')
       from pg_catalog.pg_namespace where nspname = 'tsdbt'),
      has_database_privilege(current_database(), 'create')
    ) as "mayShare"`;

async function locate(connection: Connection, { target }: StateOwner): Promise<Place> {
  type Survey = { own: number | null; shared: number | null; mayShare: boolean };
  const [{ own, shared, mayShare }] = (await connection.query<Survey>(SURVEY, [target.schema])).rows as [Survey];
  // State that began in the target's schema stays there, even if the role gains rights.
  return own === null && mayShare
    ? { schema: "tsdbt", prefix: "", format: shared ?? 0 }
    : { schema: target.schema, prefix: "_tsdbt_", format: own ?? 0 };
}

function relationIn({ schema, prefix }: Place, name: string): RelationName {
  return { schema, identifier: prefix + name };
}

function tableIn(place: Place, name: string): string {
  return quoteRelation(relationIn(place, name));
}

function refuseNewer({ schema, format }: Place, known: number): void {
  if (format <= known) return;
  throw new TsdbtError(
    "project",
    `A newer tsdbt wrote the state in schema ${schema}: it has format ${format}, and this release reads up to ${known}.`,
    { hint: "Upgrade tsdbt. Nothing was changed." },
  );
}

function stateAt(place: Place, owner: StateOwner): State {
  return {
    project: owner.name,
    target: owner.target.name,
    table: ({ name }) => tableIn(place, name),
    relation: ({ name }) => relationIn(place, name),
  };
}

/** Creates or migrates our state as needed. Call it outside a transaction. */
export async function openState(
  connection: Connection,
  owner: StateOwner,
  migrations: readonly Migration[] = MIGRATIONS,
): Promise<State> {
  const found = await locate(connection, owner);
  if (found.format === migrations.length) return stateAt(found, owner);
  return withTransaction(connection, async () => {
    await connection.execute(
      `set transaction isolation level read committed; select pg_advisory_xact_lock(${lockKey("state")})`,
    );
    // Another run may have done the work while this one waited.
    const place = await locate(connection, owner);
    refuseNewer(place, migrations.length);
    await ensureSchema(connection, place.schema);
    const table = (name: string): string => tableIn(place, name);
    const statements = migrations.slice(place.format).flatMap((migration) => migration(table));
    statements.push(`create or replace view ${table("format")} as select ${migrations.length} as version`);
    await connection.execute(statements.join(";\n"));
    return stateAt(place, owner);
  });
}

/** Our state if there is any, for commands that only read. */
export async function findState(connection: Connection, owner: StateOwner): Promise<State | undefined> {
  const place = await locate(connection, owner);
  if (place.format === 0) return undefined;
  return place.format === MIGRATIONS.length ? stateAt(place, owner) : openState(connection, owner);
}
