import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, closeSync, existsSync, openSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { TsdbtError } from "../../errors/error.ts";

export interface Owner {
  readonly uid: number;
  readonly gid: number;
}

function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** Who runs the cluster in `dir`. Postgres refuses to run as root, so root hands the folder to another user. */
export function claimFolder(dir: string): Owner {
  const { uid, gid } = statSync(dir);
  if (!isRoot() || uid !== 0) return { uid, gid };
  const user = /^postgres:/m.test(readFileSync("/etc/passwd", "utf8")) ? "postgres" : "nobody";
  execFileSync("chown", ["-R", `${user}:${execFileSync("id", ["-g", user], { encoding: "utf8" }).trim()}`, dir]);
  return statSync(dir);
}

export function logFile(dir: string): string {
  return join(dir, "server.log");
}

/** Starts a Postgres program on the cluster in `dir`, detached, so that Ctrl-C and closed terminals pass it by. */
export function spawnProgram(program: string, args: readonly string[], dir: string): ChildProcess {
  const { uid, gid } = claimFolder(dir);
  appendFileSync(logFile(dir), "");
  const [log, folder] = [openSync(logFile(dir), "a"), openSync(dir, "r")];
  // Through an open descriptor the server reaches its files below folders that it may not enter, and after a move.
  const reachable = existsSync("/proc/self/fd") ? "/proc/self/fd/3" : dir;
  try {
    return spawn(program, ["-D", `${reachable}/data`, ...args], {
      cwd: "/",
      env: { LC_ALL: "C" },
      detached: true,
      stdio: ["ignore", log, log, folder],
      ...(isRoot() ? { uid, gid } : {}),
    });
  } finally {
    closeSync(log);
    closeSync(folder);
  }
}

/** An error with the end of the cluster's log. */
export function clusterError(message: string, dir: string): TsdbtError {
  const details = readFileSync(logFile(dir), "utf8").trim().split("\n").slice(-6);
  return new TsdbtError("connection", message, { details });
}

export async function runProgram(program: string, args: readonly string[], dir: string): Promise<void> {
  const [code] = await once(spawnProgram(program, args, dir), "exit");
  if (code !== 0) throw clusterError(`${program} failed on the local database.`, dir);
}

/** The command line of a process, if there is one with this id. */
export function commandLine(pid: number): string | undefined {
  try {
    return existsSync("/proc/self")
      ? readFileSync(`/proc/${pid}/cmdline`, "utf8")
      : execFileSync("ps", ["-ww", "-o", "command=", "-p", String(pid)], { encoding: "utf8" });
  } catch {
    return undefined;
  }
}
