import type { RowSample } from "../events.ts";
import type { Invocation } from "../invocation.ts";
import type { Flag } from "./flags.ts";
import type { Host } from "./host.ts";

export interface CommandContext<Options> {
  readonly invocation: Invocation;
  /** The values of the command's flags, by camel-cased name. */
  readonly options: Options;
  readonly args: readonly string[];
  readonly host: Host;
  /** Prints a line of the command's result, with secrets hidden, even under `--quiet`. JSON logs name it `event`. */
  readonly print: (text: string, event?: { readonly name: string; readonly data: object }) => void;
  readonly printTable: (table: RowSample) => void;
}

/** A command as plain data, so that `--help` loads no implementation: `run` imports what it needs. */
export interface CommandDefinition<Options = unknown> {
  /** One word, or a group and a word: `db url`. */
  readonly name: string;
  readonly aliases?: readonly string[];
  readonly summary: string;
  /** Such as `{ "<macro>": "the macro to run" }`. */
  readonly arguments?: Readonly<Record<string, string>>;
  /** Besides those that every command takes. */
  readonly flags?: readonly Flag[];
  /** Its output is meant for pipes, so text logs go to standard error. */
  readonly printsData?: boolean;
  /** It runs outside a project too. */
  readonly needsNoProject?: boolean;
  /** Without a returned code, the exit code is 1 if a task finished as `fail` or `error`, and otherwise 0. */
  run(context: CommandContext<Options>): Promise<number | void>;
}
