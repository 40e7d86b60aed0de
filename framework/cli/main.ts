#!/usr/bin/env node
import { isatty } from "node:tty";
import { EXIT } from "./exit-codes.ts";
import { runCli } from "./program.ts";

const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) {
  let firstAtMs: number | undefined;
  process.on(signal, () => {
    firstAtMs ??= performance.now();
    // A second Ctrl-C does not wait. npm forwards the first one, which then arrives twice within a moment.
    if (performance.now() - firstAtMs > 250) process.exit(EXIT.interrupted);
    interruption.abort();
  });
}
// A reader that leaves early, as in `tsdbt build | head`, must not end a run halfway.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

let hasCrashed = false;
const crash = new Promise<never>((_, reject) => process.once("uncaughtException", reject));
crash.catch(() => (hasCrashed = true));

process.exitCode = await runCli(process.argv.slice(2), {
  cwd: process.cwd(),
  env: process.env,
  get keyboard() {
    return isatty(0) ? process.stdin : undefined;
  },
  stdout: process.stdout,
  stderr: process.stderr,
  signal: interruption.signal,
  crash,
});
// Work that a crash cut loose must not go on unreported.
if (hasCrashed) process.exit();
process.removeAllListeners("uncaughtException");
