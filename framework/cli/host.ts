import type { Environment } from "../invocation.ts";

export type Output = NodeJS.WritableStream & { readonly isTTY?: boolean; readonly columns?: number };

/** The process around a command. Tests pass their own. */
export interface Host {
  readonly cwd: string;
  readonly env: Environment;
  /** Absent unless a person can answer. */
  readonly keyboard?: NodeJS.ReadableStream;
  readonly stdout: Output;
  readonly stderr: Output;
  /** Aborted on Ctrl-C. */
  readonly signal: AbortSignal;
  /** Rejects with an error that nothing caught, so that it too is shown without secrets. */
  readonly crash?: Promise<never>;
}
