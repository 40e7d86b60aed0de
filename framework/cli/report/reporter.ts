import type { Secrets } from "../../errors/secrets.ts";
import type { EngineEvent } from "../../events.ts";
import type { Tally } from "./tally.ts";

export const LEVELS = { debug: 0, info: 1, warn: 2, error: 3, none: 4 } as const;
export type Level = keyof typeof LEVELS;

export const LEVEL_OF_STATUS = {
  success: "info",
  pass: "info",
  skipped: "info",
  warn: "warn",
  fail: "error",
  error: "error",
} as const;

export interface Ending {
  /** What the command threw. */
  readonly errors: readonly unknown[];
  readonly interrupted: boolean;
  readonly succeeded: boolean;
}

/** The run that is being reported. */
export interface Run {
  readonly invocationId: string;
  readonly secrets: Secrets;
  readonly tally: Tally;
  readonly projectDir: () => string;
}

export interface Reporter {
  report(event: EngineEvent): void;
  /** A result of the command, shown at every level. */
  print(text: string, event?: { readonly name: string; readonly data: object }): void;
  close(ending: Ending): void;
}
