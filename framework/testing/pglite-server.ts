import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { inject } from "vitest";
import { PgliteSocket } from "../database/local/pglite-socket.ts";
import { LOCAL_DATABASE } from "../database/target.ts";
import { copyPgliteDatabase } from "./pglite-template.ts";

const READY_AND_IDLE = "Z\0\0\0\x05I";
const ROLLBACK = Buffer.from("Q\0\0\0\x0drollback\0", "latin1");
const GOODBYE = Buffer.from("X\0\0\0\x04", "latin1");

export interface PgliteServer {
  readonly url: string;
  /** False once PGlite has halted, as it does on a GEOS exception. */
  isAlive(): boolean;
  close(): void;
}

/** Serves a PGlite database on a socket. Clients take turns at its one session, a transaction at a time. */
export async function servePglite(): Promise<PgliteServer> {
  const dir = mkdtempSync(join(inject("scratchDir"), "pglite-"));
  await copyPgliteDatabase(dir);
  const pglite = new PgliteSocket(dir, false);
  await once(pglite, "connect");
  const clients = new Set<Socket>();
  let greeting: Buffer | undefined;
  let lastTurn = Promise.resolve();

  /** Relays in both directions until the client's transaction is over. */
  function takeTurn(client: Socket, first: Buffer): Promise<void> {
    return new Promise((resolve) => {
      let tail = "";
      const forward = (bytes: Buffer): unknown => pglite.write(bytes);
      const rollBack = (): unknown => pglite.write(ROLLBACK);
      function answer(bytes: Buffer): void {
        greeting ??= bytes;
        tail = (tail + bytes.subarray(-6).toString("latin1")).slice(-6);
        if (tail === READY_AND_IDLE) {
          pglite.off("data", answer);
          client.off("data", forward).off("close", rollBack);
          awaitRequest(client);
          resolve();
        }
        client.write(bytes);
      }
      pglite.on("data", answer).write(first);
      client.on("data", forward).on("close", rollBack).resume();
    });
  }

  function awaitRequest(client: Socket): void {
    client.once("data", (bytes: Buffer) => {
      client.pause();
      lastTurn = lastTurn.then(async () => {
        if (client.destroyed || bytes.equals(GOODBYE)) client.destroy();
        // Only a start-up message begins with a zero, and the session has had its own.
        else if (bytes[0] !== 0 || greeting === undefined) await takeTurn(client, bytes);
        else {
          awaitRequest(client);
          client.resume().write(greeting);
        }
      });
    });
  }

  const server = createServer((client) => {
    clients.add(client.on("error", () => {}));
    awaitRequest(client);
  });
  function close(): void {
    pglite.destroy();
    server.close();
    for (const client of clients) client.destroy();
  }
  pglite.on("error", close);
  await once(server.listen(join(dir, ".s.PGSQL.5432")), "listening");
  const url = `postgresql://${LOCAL_DATABASE.user}@${encodeURIComponent(dir)}:5432/${LOCAL_DATABASE.database}`;
  return { url, isAlive: () => !pglite.destroyed, close };
}
