import { fork } from "node:child_process";
import { existsSync, lstatSync, renameSync, rmSync } from "node:fs";
import { createRequire } from "node:module";

/** A published file or folder, and two names beside it. */
export interface Places {
  readonly path: string;
  readonly draft: string;
  readonly previous: string;
}

/** What the swapping process says, in this order. */
export type SwapReport = "ready" | { readonly failure?: { readonly message: string; readonly syscall?: string } };

/** Node has no call that exchanges two folders, so a process that outlives this one makes the renames. */
function swap(places: Places): Promise<void> {
  const child = fork(createRequire(import.meta.url).resolve("#swap-folders"), {
    detached: true,
    execArgv: [],
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  return new Promise((resolve, reject) => {
    const fail = (failure: object): void => reject(Object.assign(new Error(), { syscall: "rename" }, failure));
    child.on("error", reject);
    child.on("close", () => fail({ message: "the process that swaps folders was ended" }));
    child.on("message", (report: SwapReport) => {
      // Had it been told at its start, it could act long after a kill has freed the lock.
      if (report === "ready") child.send(places);
      else if (report.failure) fail(report.failure);
      else resolve();
    });
  });
}

/** Puts the draft at its path. The folder that it replaces is left for `tidy`, which takes a while. */
export async function replace(places: Places): Promise<void> {
  const { path, draft } = places;
  const old = lstatSync(path, { throwIfNoEntry: false });
  // A rename replaces only a file by a file.
  if (old !== undefined && (old.isDirectory() || lstatSync(draft).isDirectory())) await swap(places);
  else renameSync(draft, path);
}

/** Removes what stands beside the path, after undoing a swap that a crash cut short. */
export function tidy({ path, draft, previous }: Places): void {
  if (existsSync(previous) && !existsSync(path)) renameSync(previous, path);
  for (const aside of [draft, previous]) rmSync(aside, { recursive: true, force: true });
}
