import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import type { Environment } from "../invocation.ts";

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd?: string;
  /** On top of the benchmark's own. */
  readonly env?: Environment;
}

export interface Timing {
  /** The whole process, from start to exit. */
  readonly seconds: number;
  /** The peak resident size of the process itself, where Linux tells it. */
  readonly peakMb: number | undefined;
  readonly output: string;
}

function peakMbOf(pid: number | undefined): number | undefined {
  try {
    const kilobytes = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
    return kilobytes === undefined ? undefined : Number(kilobytes) / 1024;
  } catch {
    return undefined;
  }
}

/** Runs a command once. Its output goes to a file, so that reading it costs no core. A failure throws. */
export async function timeOnce(
  { program, args, cwd, env }: Command,
  baseEnv: Environment,
  logFile: string,
): Promise<Timing> {
  const log = openSync(logFile, "w");
  const started = performance.now();
  const child = spawn(program, args, { cwd, env: { ...baseEnv, ...env }, stdio: ["ignore", log, log] });
  let peakMb: number | undefined;
  const watch = setInterval(() => (peakMb = peakMbOf(child.pid) ?? peakMb), 50);
  const [code] = (await once(child, "exit").finally(() => clearInterval(watch))) as [number | null];
  const seconds = (performance.now() - started) / 1000;
  closeSync(log);
  const output = readFileSync(logFile, "utf8");
  if (code !== 0) throw new Error(`${program} ${args.join(" ")} ended with ${code}:\n${output.slice(-3000)}`);
  return { seconds, peakMb, output };
}
