import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { Secrets } from "./errors/secrets.ts";
import type { WarningFlags } from "./errors/warnings.ts";
import type { Emit } from "./events.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** The flags that change how a project is read or what its templates see. */
export interface Flags extends WarningFlags {
  readonly profilesDir?: string;
  readonly profile?: string;
  readonly target?: string;
  readonly targetPath?: string;
  /** `--vars`, as YAML text. */
  readonly vars?: string;
  readonly select?: readonly string[];
  readonly exclude?: readonly string[];
  readonly selector?: string;
  readonly threads?: number;
  readonly fullRefresh?: boolean;
  readonly failFast?: boolean;
  readonly empty?: boolean;
  readonly force?: boolean;
  readonly storeFailures?: boolean;
  /** False with `--no-write-json`: no JSON artifact is written. */
  readonly writeJson?: boolean;
  readonly state?: string;
  readonly defer?: boolean;
  readonly deferState?: string;
  readonly favorState?: boolean;
  readonly eventTimeStart?: string;
  readonly eventTimeEnd?: string;
}

/** One run of one command: all that the engine knows of the process around it. */
export interface Invocation {
  readonly id: string;
  /** What templates see as `flags.WHICH`. */
  readonly command: string;
  readonly startedAt: Date;
  /** Absolute. */
  readonly projectDir: string;
  readonly flags: Flags;
  readonly env: Environment;
  readonly emit: Emit;
  /** Aborted on Ctrl-C. */
  readonly signal: AbortSignal;
  readonly secrets: Secrets;
}

export type InvocationOptions = Pick<Invocation, "command" | "projectDir"> & Partial<Invocation>;

export function createInvocation(options: InvocationOptions): Invocation {
  const { env = {}, secrets = new Secrets() } = options;
  for (const [name, value] of Object.entries(env)) {
    if (name.startsWith("DBT_ENV_SECRET") && value !== undefined) secrets.add(value);
  }
  return {
    id: randomUUID(),
    startedAt: new Date(),
    flags: {},
    emit: () => {},
    signal: new AbortController().signal,
    ...options,
    projectDir: resolve(options.projectDir),
    env,
    secrets,
  };
}
