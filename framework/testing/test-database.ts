import { inject, TestRunner } from "vitest";
import type { Connection, Database } from "../database/connection.ts";
import { openDatabase } from "../database/open-database.ts";
import type { Target } from "../database/target.ts";
import type { EngineEvent } from "../events.ts";
import { createInvocation, type Invocation, type InvocationOptions } from "../invocation.ts";
import { cleanUpLater } from "./cleanup.ts";
import { freshDatabaseUrl, uniqueName } from "./fresh-database.ts";
import { NEEDS_SERVER } from "./needs-server.ts";

export interface TestDatabase {
  readonly url: string;
  /** Schema `public`, four threads. */
  readonly target: Target;
  /** The rows of the last statement. Booleans, small numbers, arrays and JSON are decoded; bigint and numeric are text. */
  readonly query: <Row = Record<string, unknown>>(sql: string, parameters?: readonly unknown[]) => Promise<Row[]>;
  /** A session of its own, closed after the test. */
  connect(user?: string): Promise<Connection>;
  /** The engine's own pool, closed after the test, with the events that it and its invocation emit. */
  readonly open: (options?: Partial<InvocationOptions>) => {
    database: Database;
    invocation: Invocation;
    events: EngineEvent[];
  };
  /** A new role that may log in and nothing else. Roles span the server, so its name is made up. */
  readonly createRole: () => Promise<{ name: string; url: string }>;
}

/** Skips the running test on PGlite. */
export function needServer(): void {
  if (inject("serverUrl") === undefined) TestRunner.getCurrentTest()?.context.skip(NEEDS_SERVER);
}

/** An empty database that lasts for the test. */
export async function createDatabase({ postgis = false } = {}): Promise<TestDatabase> {
  const url = await freshDatabaseUrl(postgis);
  const urlFor = (user: string): string => url.replace("//postgres@", `//${user}@`);
  const target: Target = {
    name: "default",
    profileName: "test",
    origin: "DATABASE_URL",
    server: { url },
    database: new URL(url).pathname.slice(1),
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
      needServer();
      const role = uniqueName("role");
      await query(`create role ${role} login`);
      return { name: role, url: urlFor(role) };
    },
  };
}
