import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { TsdbtError } from "../errors/error.ts";
import type { Invocation } from "../invocation.ts";
import { connectError, errorCode, isPassing } from "./connect-error.ts";
import { RESET_SESSION, type Driver } from "./driver.ts";
import { logIn } from "./log-in.ts";
import { QueryError } from "./query-error.ts";
import { quoteIdentifier, quoteLiteral } from "./quote.ts";
import type { ServerAddress } from "./server-address.ts";
import { sslChoices } from "./server-ssl.ts";
import type { Session } from "./session.ts";

const CANCEL_REQUEST_CODE = 80_877_102;
const CANCEL_TIMEOUT_MS = 2000;
/** Makes the server notice a killed client in the middle of a query. Postgres has it from 14 on, but not on Windows. */
const WATCH_CLIENT = "set client_connection_check_interval = 500";

export function createServerDriver(address: ServerAddress, invocation: Invocation): Driver {
  const { host, port, user, database, role, searchPath } = address;
  const { signal, secrets } = invocation;
  let choices = sslChoices(address, invocation);

  async function password(): Promise<string> {
    if (address.password !== undefined) return address.password;
    const { default: pgpass } = await import("pgpass");
    const stored = await new Promise<string | undefined>((resolve) => pgpass(address, resolve));
    if (stored === undefined) {
      throw new TsdbtError("connection", "the server asks for a password, and none is set", {
        hint: "Put it in the target or the URL, in PGPASSWORD, or in ~/.pgpass.",
      });
    }
    secrets.addPassword(stored, [user, database]);
    return stored;
  }

  function connectWith(ssl: pg.ClientConfig["ssl"]): Promise<Session> {
    const client = new pg.Client({
      host,
      port,
      user,
      database,
      password,
      ssl,
      options: address.options,
      application_name: address.applicationName ?? "tsdbt",
      connectionTimeoutMillis: (address.connectTimeoutSeconds ?? 10) * 1000,
      keepAlive: true,
      keepAliveInitialDelayMillis: (address.keepalivesIdleSeconds || 60) * 1000,
    });
    return logIn(client, signal);
  }

  async function negotiate(): Promise<Session> {
    let failure: unknown;
    for (const ssl of choices) {
      try {
        const session = await connectWith(ssl);
        choices = [ssl];
        return session;
      } catch (error) {
        const lacksSsl = error instanceof Error && error.message.includes("does not support SSL");
        if (!lacksSsl || failure === undefined) failure = error;
        // Only a refusal of this way of connecting is a reason to try the other.
        if (!lacksSsl && errorCode(error) !== "28000") break;
      }
    }
    throw failure;
  }

  async function configure(session: Session, statements: string[]): Promise<void> {
    if (role) statements.push(`set role ${quoteIdentifier(role)}`);
    if (searchPath) statements.push(`select set_config('search_path', ${quoteLiteral(searchPath)}, false)`);
    try {
      await session.execute([...statements, WATCH_CLIENT].join("; "));
    } catch (error) {
      if (!(error instanceof QueryError)) throw error;
      await session.execute(statements.join("; "));
    }
    session.altered = false;
  }

  return {
    async connect() {
      for (let attempt = 0; ; attempt++) {
        let session: Session | undefined;
        try {
          session = await negotiate();
          await configure(session, []);
          return session;
        } catch (error) {
          await session?.client.end();
          signal.throwIfAborted();
          if (!isPassing(error) || attempt >= (address.retries ?? 1)) throw connectError(address, error);
          await sleep(attempt * attempt * 1000, undefined, { signal });
        }
      }
    },
    reset: (session) => configure(session, [RESET_SESSION]),
    // A cancel request needs no login, so it works when the server has no connection to spare.
    cancel({ client }) {
      const { processID, secretKey } = client as pg.Client & { processID: number; secretKey: number };
      const request = Buffer.alloc(16);
      [16, CANCEL_REQUEST_CODE, processID, secretKey].forEach((word, index) => request.writeInt32BE(word, index * 4));
      const socket = host.startsWith("/") ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
      // A server that cannot be told is left, and ends the statement when it notices.
      socket.on("error", () => client.connection.stream.destroy());
      socket.setTimeout(CANCEL_TIMEOUT_MS, () => socket.destroy(new Error("no answer")));
      socket.resume().write(request);
      return new Promise((resolve) => socket.on("close", () => resolve()));
    },
    disconnect: ({ client }) => client.end(),
  };
}
