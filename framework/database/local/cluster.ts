import {
  appendFileSync,
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
} from "node:fs";
import { platform, totalmem } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { TsdbtError } from "../../errors/error.ts";
import type { ServerAddress } from "../server-address.ts";
import { LOCAL_DATABASE } from "../target.ts";
import { claimFolder, clusterError, commandLine, runProgram, spawnProgram } from "./cluster-process.ts";
import { folderId } from "./folder-lock.ts";
import type { Programs } from "./programs.ts";

/** Only names the socket: no TCP port is opened. */
const PORT = 5432;

/** For few sessions with large queries. Durability keeps its defaults, as raw history cannot be loaded again. */
function laptopSettings(): string[] {
  const share = (part: number, mostMb: number): string =>
    `${Math.min(mostMb, Math.ceil(totalmem() / 2 ** 20 / part))}MB`;
  return [
    `shared_buffers = ${share(16, 1024)}`,
    `work_mem = ${share(128, 128)}`,
    `maintenance_work_mem = ${share(32, 512)}`,
    "random_page_cost = 1.1",
    "jit = off # Compiling costs more than it saves on PostGIS's functions.",
    "wal_level = minimal # A new table is then written once, not twice.",
    "max_wal_senders = 0",
    "max_wal_size = 2GB",
    "max_locks_per_transaction = 256",
    // Containers give /dev/shm 64 MB, which one parallel join would exceed.
    ...(platform() === "linux" ? ["dynamic_shared_memory_type = sysv"] : []),
    "timezone = 'UTC'",
    "log_min_messages = fatal",
    "log_min_error_statement = panic # Statements may hold secrets.",
    "log_checkpoints = off",
  ];
}

/** Not in the project, whose path may be too long for a socket, nor in TMPDIR, on which two shells may differ. */
function socketDir(dir: string): string {
  return `/tmp/tsdbt-${statSync(dir).uid}-${folderId(dir)}`;
}

export function clusterAddress(dir: string): ServerAddress {
  return { host: socketDir(dir), port: PORT, ...LOCAL_DATABASE };
}

export function clusterUrl(dir: string, database: string = LOCAL_DATABASE.database): string {
  return `postgresql://${LOCAL_DATABASE.user}@${encodeURIComponent(socketDir(dir))}:${PORT}/${database}`;
}

/** Makes a cluster in the empty folder `dir`. `settings` are further lines of postgresql.conf. */
export async function createCluster(
  dir: string,
  { binDir }: Programs,
  settings: readonly string[] = [],
): Promise<void> {
  // Text sorts by code point on every machine, as on PGlite, while upper() and lower() know all of Unicode.
  const locale = ["--locale=C", `--lc-ctype=${platform() === "linux" ? "C.UTF-8" : "UTF-8"}`];
  const sync = settings.includes("fsync = off") ? ["--no-sync"] : [];
  const options = ["-U", LOCAL_DATABASE.user, "--auth-local=trust", "--auth-host=reject", "-E", "UTF8"];
  await runProgram(join(binDir, "initdb"), [...options, ...locale, ...sync], dir);
  appendFileSync(join(dir, "data/postgresql.conf"), `${[...laptopSettings(), ...settings].join("\n")}\n`);
}

/** What the pid file tells. `foreign`: its process is not this cluster's server, as after a reboot or in a copy. */
function serverState(dir: string): "stopped" | "foreign" | "busy" | "ready" {
  let lines: string[];
  try {
    lines = readFileSync(join(dir, "data/postmaster.pid"), "utf8").split("\n");
  } catch {
    return "stopped";
  }
  const command = commandLine(Number.parseInt(lines[0] ?? ""));
  if (command === undefined) return lines[0] === "" ? "foreign" : "stopped";
  if (!command.split(/[\0\s]/).some((word) => word.endsWith(`-${folderId(dir)}`))) return "foreign";
  return lines[7]?.trim() === "ready" ? "ready" : "busy";
}

/** Whoever can enter the socket's folder is trusted, so it must be the cluster owner's alone. */
function secureSocketDir(dir: string): void {
  const { uid, gid } = claimFolder(dir);
  const path = socketDir(dir);
  if (mkdirSync(path, { recursive: true, mode: 0o700 }) !== undefined) chownSync(path, uid, gid);
  const found = lstatSync(path);
  if (found.isDirectory() && found.uid === uid && (found.mode & 0o077) === 0) return;
  throw new TsdbtError("connection", `${path}, the folder of the local database's socket, is not private to it.`, {
    hint: "Remove that folder, and run the command again.",
  });
}

export function isClusterReady(dir: string): boolean {
  if (serverState(dir) !== "ready" || !existsSync(join(socketDir(dir), `.s.PGSQL.${PORT}`))) return false;
  secureSocketDir(dir);
  return true;
}

export function isClusterRunning(dir: string): boolean {
  return ["ready", "busy"].includes(serverState(dir));
}

/** Starts the server unless it runs. It outlives this process. The caller holds the folder's lock. */
export async function startCluster(dir: string, { binDir }: Programs, signal?: AbortSignal): Promise<void> {
  while (serverState(dir) === "busy") await sleep(20, undefined, { signal });
  if (isClusterReady(dir)) return;
  // A server whose socket was cleaned out of /tmp cannot be reached.
  await stopCluster(dir);
  // Postgres clears the file of a dead process itself, after making sure that no session of it lives on.
  if (serverState(dir) === "foreign") rmSync(join(dir, "data/postmaster.pid"));
  secureSocketDir(dir);
  rmSync(join(socketDir(dir), `.s.PGSQL.${PORT}.lock`), { force: true });
  chmodSync(join(dir, "data"), 0o700);

  const server = spawnProgram(join(binDir, "postgres"), ["-k", socketDir(dir), "-p", String(PORT), "-h", ""], dir);
  let failure: Error | undefined;
  server.on("error", (error) => (failure = error)).unref();
  server.on(
    "exit",
    () => (failure = existsSync(dir) ? clusterError("The local database did not start.", dir) : undefined),
  );
  while (!isClusterReady(dir)) {
    if (failure) throw failure;
    await sleep(10, undefined, { signal });
  }
}

/** Stops the server, and tells whether it was running. */
export async function stopCluster(dir: string): Promise<boolean> {
  if (!isClusterRunning(dir)) return false;
  // Postgres's fast shutdown: open transactions are rolled back.
  process.kill(Number.parseInt(readFileSync(join(dir, "data/postmaster.pid"), "utf8")), "SIGINT");
  while (isClusterRunning(dir)) await sleep(10);
  rmSync(socketDir(dir), { recursive: true, force: true });
  return true;
}
