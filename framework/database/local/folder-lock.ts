import { once } from "node:events";
import { closeSync, constants, openSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { platform } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Invocation } from "../../invocation.ts";
import { errorCode } from "../connect-error.ts";

const O_EXLOCK = 0x20;

/** Names a folder in a way that a move keeps and a copy does not. */
export function folderId(dir: string): string {
  const { dev, ino } = statSync(dir, { bigint: true });
  return `${dev.toString(36)}-${ino.toString(36)}`;
}

// Node has no flock. Each of these is held by the kernel too, so a killed process leaves no stale lock.
async function tryLock(dir: string): Promise<() => void> {
  if (platform() === "darwin") {
    const file = openSync(join(dir, "lock"), constants.O_CREAT | constants.O_NONBLOCK | O_EXLOCK);
    return () => closeSync(file);
  }
  const server = createServer((socket) => socket.destroy());
  server.listen(`${platform() === "win32" ? "\\\\.\\pipe\\" : "\0"}tsdbt-${folderId(dir)}`).unref();
  await once(server, "listening");
  return () => server.close();
}

/** Waits until no other process has the folder, and returns the way to let it go. */
export async function lockLocalFolder(
  dir: string,
  { emit, signal }: Invocation,
  what = "the local database",
): Promise<() => void> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await tryLock(dir);
    } catch (error) {
      if (!["EADDRINUSE", "EAGAIN"].includes(errorCode(error))) throw error;
      if (attempt === 0) emit({ kind: "log", level: "info", message: `Waiting for another command that has ${what}` });
      await sleep(50, undefined, { signal });
    }
  }
}

export async function withLocalLock<T>(dir: string, invocation: Invocation, work: () => Promise<T>): Promise<T> {
  const unlock = await lockLocalFolder(dir, invocation);
  return work().finally(unlock);
}
