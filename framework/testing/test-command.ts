import { spawn } from "node:child_process";
import { Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { vi } from "vitest";
import type { CommandDefinition } from "../cli/command.ts";
import type * as Program from "../cli/program.ts";
import type { Environment } from "../invocation.ts";
import { cleanUpLater } from "./cleanup.ts";

const BUILT_COMMAND = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const BUILT_PROGRAM = fileURLToPath(new URL("../../dist/program.js", import.meta.url));

export interface CommandResult {
  /** Null if a signal ended it. */
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** Both streams, in the order written. */
  readonly output: string;
}

export interface RunningCommand {
  readonly done: Promise<CommandResult>;
  waitForOutput(text: string): Promise<void>;
  kill(signal: NodeJS.Signals): Promise<CommandResult>;
}

function capture(): { text: Record<"stdout" | "stderr" | "output", string>; stdout: Writable; stderr: Writable } {
  const text = { stdout: "", stderr: "", output: "" };
  const stream = (name: "stdout" | "stderr"): Writable =>
    new Writable({
      decodeStrings: false,
      write(chunk: string, _encoding, done) {
        text[name] += chunk;
        text.output += chunk;
        done();
      },
    });
  return { text, stdout: stream("stdout"), stderr: stream("stderr") };
}

/** Waits for something that another process brings about. */
export async function eventually(check: () => unknown): Promise<void> {
  await vi.waitUntil(check, { timeout: 45_000, interval: 20 });
}

/** Starts the built command, which is killed after the test if it still runs. */
export function spawnCommand(args: readonly string[], cwd: string, env: Environment): RunningCommand {
  const { text, stdout, stderr } = capture();
  const child = spawn(process.execPath, [BUILT_COMMAND, ...args], { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  child.stdout.setEncoding("utf8").pipe(stdout);
  child.stderr.setEncoding("utf8").pipe(stderr);
  const done = new Promise<CommandResult>((resolve) => child.on("close", (code) => resolve({ code, ...text })));
  function kill(signal: NodeJS.Signals): Promise<CommandResult> {
    child.kill(signal);
    return done;
  }
  cleanUpLater(() => kill("SIGKILL"));
  let hasEnded = false;
  child.on("close", () => (hasEnded = true));
  async function waitForOutput(wanted: string): Promise<void> {
    await eventually(() => hasEnded || text.output.includes(wanted));
    if (!text.output.includes(wanted)) throw new Error(`The command ended without '${wanted}':\n${text.output}`);
  }
  return { done, kill, waitForOutput };
}

/** The same command line without the cost of a process. */
export async function runInProcess(
  args: readonly string[],
  cwd: string,
  env: Environment,
  definitions?: readonly CommandDefinition[],
): Promise<CommandResult> {
  // Commands defined by a test throw the sources' error classes, which the built program would not know.
  const { runCli } = (await (definitions ? import("../cli/program.ts") : import(BUILT_PROGRAM))) as typeof Program;
  const { text, stdout, stderr } = capture();
  const code = await runCli(args, { cwd, env, stdout, stderr, signal: new AbortController().signal }, definitions);
  return { code, ...text };
}
