import pg from "pg";
import { TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import { RESET_SESSION, type Driver } from "../driver.ts";
import { logIn } from "../log-in.ts";
import type { Session } from "../session.ts";
import { LOCAL_DATABASE } from "../target.ts";
import { lockLocalFolder } from "./folder-lock.ts";
import { createMarked, expectEngine, makeLocalDir, RESET_ADVICE } from "./marker.ts";
import { PgliteSocket } from "./pglite-socket.ts";

/** The Postgres inside the PGlite that package.json pins. */
export const PGLITE_POSTGRES_MAJOR = 18;

/** One session, which has the folder to itself for as long as its worker lives. */
export function createPgliteDriver(dir: string, invocation: Invocation): Driver {
  let socket: PgliteSocket | undefined;
  let unlock: (() => void) | undefined;

  function start(isNew: boolean): Promise<Session> {
    invocation.signal.throwIfAborted();
    const stream = (socket = new PgliteSocket(dir, isNew));
    return logIn(new pg.Client({ ...LOCAL_DATABASE, ssl: false, stream: () => stream }), invocation.signal);
  }

  async function stop(): Promise<void> {
    const running = socket;
    if (running && !running.closed) await new Promise((resolve) => running.destroy().on("close", resolve));
    unlock?.();
    unlock = undefined;
  }

  async function open(): Promise<Session> {
    const marker = expectEngine(dir, "pglite");
    if (marker === undefined) {
      invocation.emit({ kind: "log", level: "info", message: "Creating the local database, which takes a moment" });
      return createMarked(dir, { engine: "pglite", postgresMajor: PGLITE_POSTGRES_MAJOR }, () => start(true));
    }
    if (marker.postgresMajor === PGLITE_POSTGRES_MAJOR) return start(false);
    throw new TsdbtError(
      "project",
      `The local database needs Postgres ${marker.postgresMajor}, and this tsdbt's PGlite has ${PGLITE_POSTGRES_MAJOR}.`,
      { hint: `Use the release of tsdbt that created it. Otherwise ${RESET_ADVICE}` },
    );
  }

  return {
    async connect() {
      makeLocalDir(dir);
      unlock = await lockLocalFolder(dir, invocation);
      return open().catch(async (error: unknown) => {
        await stop();
        throw error;
      });
    },
    async reset(session) {
      await session.execute(RESET_SESSION);
    },
    // A running statement hears nothing from outside, so the worker is ended.
    async cancel() {
      socket?.destroy(new TsdbtError("database", "The statement was cancelled."));
    },
    async disconnect(session) {
      if (!session.lost) await session.client.end();
      await stop();
    },
  };
}
