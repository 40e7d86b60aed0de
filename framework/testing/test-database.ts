import { randomBytes } from "node:crypto";
import { inject } from "vitest";
import type { Connection, Database } from "../database/connection.ts";
import { openDatabase } from "../database/open-database.ts";
import type { Target } from "../database/target.ts";
import type { EngineEvent } from "../events.ts";
import { createInvocation, type Invocation, type InvocationOptions } from "../invocation.ts";
import { cleanUpLater } from "./cleanup.ts";

export interface TestDatabase {
  readonly url: string;
  /** Schema `public`, four threads. */
  readonly target: Target;
  /** The rows of the last statement. Booleans, small numbers, arrays and JSON are decoded; bigint and numeric are text. */
  query<Row = Record<string, unknown>>(sql: string, parameters?: readonly unknown[]): Promise<Row[]>;
  /** A session of its own, closed after the test. */
  connect(user?: string): Promise<Connection>;
  /** The engine's own pool, closed after the test, with the events that it and its invocation emit. */
  open(options?: Partial<InvocationOptions>): { database: Database; invocation: Invocation; events: EngineEvent[] };
  /** A new role that may log in and nothing else. Roles span the server, so its name is made up. */
  createRole(): Promise<{ name: string; url: string }>;
}

function uniqueName(prefix: string): string {
  return `${prefix}_${randomBytes(5).toString("hex")}`;
}

async function withSession<T>(url: string, work: (connection: Connection) => Promise<T>): Promise<T> {
  const database = openDatabase(
    { server: { url }, threads: 1 },
    createInvocation({ command: "test", projectDir: "." }),
  );
  return database.withConnection(work).finally(() => database.close());
}

async function cloneDatabase(serverUrl: string, postgis: boolean): Promise<string> {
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
  cleanUpLater(async () => {
    await withSession(`${serverUrl}postgres`, (admin) => admin.execute(`drop database ${name} with (force)`));
  });
  return name;
}

/** An empty database that lasts for the test. */
export async function createDatabase({ postgis = false } = {}): Promise<TestDatabase> {
  const serverUrl = inject("serverUrl");
  if (serverUrl === undefined) throw new Error("This test needs a server.");
  const name = await cloneDatabase(serverUrl, postgis);
  const url = serverUrl + name;
  const urlFor = (user: string): string => url.replace("//postgres@", `//${user}@`);
  const target: Target = {
    name: "default",
    profileName: "test",
    origin: "DATABASE_URL",
    server: { url },
    database: name,
    user: "postgres",
    schema: "public",
    schemaPrefix: "",
    threads: 4,
  };
  const pools: Database[] = [];
  cleanUpLater(() => Promise.all(pools.map((pool) => pool.close())));

  function open(options: Partial<InvocationOptions> = {}, user = "postgres"): ReturnType<TestDatabase["open"]> {
    const events: EngineEvent[] = [];
    const emit = (event: EngineEvent): void => void events.push(event);
    const invocation = createInvocation({ command: "build", projectDir: inject("scratchDir"), emit, ...options });
    const database = openDatabase({ ...target, server: { url: urlFor(user) } }, invocation);
    pools.push(database);
    return { database, invocation, events };
  }

  const { database: own } = open();
  function query<Row>(sql: string, parameters?: readonly unknown[]): Promise<Row[]> {
    return own.withConnection(async (connection) => (await connection.query<Row>(sql, parameters)).rows);
  }

  return {
    url,
    target,
    query,
    open,
    connect: (user) =>
      new Promise((resolve, reject) => {
        const lendForGood = (connection: Connection): Promise<never> => new Promise(() => resolve(connection));
        open({}, user).database.withConnection(lendForGood).catch(reject);
      }),
    async createRole() {
      const role = uniqueName("role");
      await query(`create role ${role} login`);
      return { name: role, url: urlFor(role) };
    },
  };
}
