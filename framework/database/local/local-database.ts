import { TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import type { Database } from "../connection.ts";

export function openLocalDatabase(_invocation: Invocation, _threads: number): Database {
  throw new TsdbtError("usage", "The local database is not supported yet.", { hint: "Set DATABASE_URL." });
}

export async function stopLocalDatabase(_invocation: Invocation): Promise<boolean> {
  return false;
}
