import type pg from "pg";
import { Session } from "./session.ts";

/** Connects a client, and gives up at once on Ctrl-C. */
export async function logIn(client: pg.Client, signal: AbortSignal): Promise<Session> {
  const session = new Session(client);
  const giveUp = (): unknown => client.connection.stream.destroy();
  signal.addEventListener("abort", giveUp);
  try {
    await client.connect();
    return session;
  } catch (error) {
    giveUp();
    throw error;
  } finally {
    signal.removeEventListener("abort", giveUp);
  }
}
