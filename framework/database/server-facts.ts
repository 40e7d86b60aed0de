import type { Connection } from "./connection.ts";

/** What a session finds on its server. */
export interface ServerFacts {
  readonly version: string;
  readonly role: string;
  readonly encrypted: boolean;
  readonly postgis: "enabled" | "available" | "missing";
  readonly postgisVersion: string | null;
  readonly schemaExists: boolean;
  /** The role may create relations in the schema, or else the schema itself. */
  readonly mayBuild: boolean;
}

export async function readServerFacts(connection: Connection, schema: string): Promise<ServerFacts> {
  const { rows } = await connection.query<ServerFacts>(
    `select current_setting('server_version') as version, current_user as role,
       exists (select from pg_stat_ssl where pid = pg_backend_pid() and ssl) as encrypted,
       case when installed_version is not null then 'enabled' when name is not null then 'available' else 'missing' end as postgis,
       coalesce(installed_version, default_version) as "postgisVersion",
       n.oid is not null as "schemaExists",
       coalesce(has_schema_privilege(n.oid, 'create'), has_database_privilege(current_database(), 'create')) as "mayBuild"
     from (select) one
     left join pg_available_extensions on name = 'postgis'
     left join pg_namespace n on nspname = $1`,
    [schema],
  );
  return rows[0] as ServerFacts;
}
