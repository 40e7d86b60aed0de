import type { TsdbtError } from "./errors/error.ts";
import type { WarningName } from "./errors/warnings.ts";

/** One line of a run: a node, a test, a hook or an extract. */
export interface Task {
  /** dbt's unique id. */
  readonly id: string;
  readonly name: string;
  /** What it is, in a word or two: `table`, `seed`, `test`, `extract`. */
  readonly label: string;
}

/** Rows to show, as Postgres prints them. */
export interface RowSample {
  readonly columns: readonly string[];
  readonly rows: readonly (readonly (string | null)[])[];
}

/** dbt's statuses. */
export type TaskStatus = "success" | "pass" | "warn" | "fail" | "error" | "skipped";

export interface Outcome {
  readonly status: TaskStatus;
  readonly message: string;
  readonly durationMs: number;
  /** `unchanged`: skipped on proof. `withheld`: built, but a test kept it from being published. */
  readonly qualifier?: "unchanged" | "withheld";
  readonly error?: TsdbtError;
  /** A few of the rows that failed a test. */
  readonly sample?: RowSample;
  /** Further lines for the reader, such as where failing rows were stored. */
  readonly notes?: readonly string[];
}

/** All that the engine tells the outside while it works. Reporters decide how it looks. */
export type EngineEvent =
  | { readonly kind: "log"; readonly level: "debug" | "info"; readonly message: string }
  /** A template's `print()`, which `--quiet` keeps. */
  | { readonly kind: "print"; readonly message: string }
  | { readonly kind: "warning"; readonly problem: TsdbtError; readonly name?: WarningName }
  | { readonly kind: "database"; readonly description: string }
  | { readonly kind: "planned"; readonly taskCount: number }
  | { readonly kind: "started"; readonly task: Task }
  | {
      readonly kind: "progress";
      readonly task: Task;
      readonly rows?: number;
      readonly totalRows?: number;
      /** What is counted, if not rows. */
      readonly unit?: string;
      readonly note?: string;
    }
  | { readonly kind: "finished"; readonly task: Task; readonly outcome: Outcome };

export type Emit = (event: EngineEvent) => void;
