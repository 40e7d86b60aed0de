import { randomBytes } from "node:crypto";
import { inject } from "vitest";
import type { Connection } from "../database/connection.ts";
import { openDatabase } from "../database/open-database.ts";
import { createInvocation } from "../invocation.ts";
import { cleanUpLater } from "./cleanup.ts";
import type { PgliteServer } from "./pglite-server.ts";

/** Drops all that a test made, and leaves PostGIS. */
const EMPTY_DATABASE = `reset all; discard temp; do $$ declare doomed text; begin
  for doomed in
    select format('drop schema %I cascade', nspname) from pg_namespace where nspname !~ '^(pg_|public$|information_schema$)'
    union all
    select format('drop %s if exists %s cascade', replace(type, 'composite ', ''), identity)
    from pg_depend used, pg_identify_object(classid, objid, 0)
    where refobjid = 'public'::regnamespace and type not in ('extension', 'default acl')
      and not exists (select from pg_depend where objid = used.objid and (deptype = 'e' or deptype = 'i' and type = 'sequence'))
  loop execute doomed; end loop;
end $$`;

/** By whether it has PostGIS. */
const sparePglites = new Map<boolean, PgliteServer>();

export function uniqueName(prefix: string): string {
  return `${prefix}_${randomBytes(5).toString("hex")}`;
}

async function withSession<T>(url: string, work: (connection: Connection) => Promise<T>): Promise<T> {
  const database = openDatabase(
    { server: { url }, threads: 1 },
    createInvocation({ command: "test", projectDir: "." }),
  );
  return database.withConnection(work).finally(() => database.close());
}

async function cloneOnServer(serverUrl: string, postgis: boolean): Promise<string> {
  const name = uniqueName("test");
  await withSession(`${serverUrl}postgres`, async (admin) => {
    if (postgis) {
      await admin.execute("select pg_advisory_lock(1)");
      if ((await admin.query("select from pg_database where datname = 'with_postgis'")).rowCount === 0) {
        await admin.execute("create database with_postgis");
        await withSession(`${serverUrl}with_postgis`, (template) => template.execute("create extension postgis"));
      }
      await admin.execute("select pg_advisory_unlock(1)");
    }
    await admin.execute(`create database ${name} template ${postgis ? "with_postgis" : "template1"}`);
  });
  cleanUpLater(() =>
    withSession(`${serverUrl}postgres`, (admin) => admin.execute(`drop database ${name} with (force)`)),
  );
  return serverUrl + name;
}

/** Empties a server for a later test. PostGIS caches its types' oids, so a session that has had it keeps it. */
async function keepAsSpare(server: PgliteServer): Promise<void> {
  const probe = "select from pg_extension where extname = 'postgis'";
  const empty = (connection: Connection): ReturnType<Connection["execute"]> =>
    connection.execute(`${EMPTY_DATABASE}; ${probe}`);
  const results = server.isAlive() ? await withSession(server.url, empty).catch(() => undefined) : undefined;
  if (results === undefined) return server.close();
  const hasPostgis = results.at(-1)?.rows.length === 1;
  sparePglites.get(hasPostgis)?.close();
  sparePglites.set(hasPostgis, server);
}

/** PGlite takes seconds to start, so a worker's tests use the same ones in turn. They end with it. */
async function emptyPglite(postgis: boolean): Promise<string> {
  const { servePglite } = await import("./pglite-server.ts");
  const spare = sparePglites.get(postgis);
  sparePglites.delete(postgis);
  const server = spare ?? (await servePglite());
  cleanUpLater(() => keepAsSpare(server));
  const extension = postgis ? "create extension if not exists postgis" : "drop extension if exists postgis cascade";
  await withSession(server.url, (connection) => connection.execute(extension));
  return server.url;
}

/** The URL of an empty database that lasts for the test. */
export function freshDatabaseUrl(postgis: boolean): Promise<string> {
  const serverUrl = inject("serverUrl");
  return serverUrl === undefined ? emptyPglite(postgis) : cloneOnServer(serverUrl, postgis);
}
