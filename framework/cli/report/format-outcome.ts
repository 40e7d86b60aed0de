import type { Outcome } from "../../events.ts";
import { formatError } from "./format-error.ts";
import { plainLine, plainText, type Colour, type Paint } from "./plain-text.ts";
import type { Run } from "./reporter.ts";
import { formatTable } from "./table.ts";
import { formatDuration, type Finished } from "./tally.ts";

const BADGES: Record<Outcome["status"] | NonNullable<Outcome["qualifier"]>, readonly [string, Colour]> = {
  success: ["OK", "green"],
  pass: ["PASS", "green"],
  unchanged: ["UNCHANGED", "dim"],
  withheld: ["WITHHELD", "yellow"],
  warn: ["WARN", "yellow"],
  fail: ["FAIL", "red"],
  error: ["ERROR", "red"],
  skipped: ["SKIP", "yellow"],
};

/** Such as `OK        table orders: SELECT 99 (12ms)`. */
export function formatOutcome({ task, outcome }: Finished, run: Run, paint: Paint): string {
  const [badge, colour] = BADGES[outcome.qualifier ?? outcome.status];
  const message = run.secrets.redact(outcome.message).split("\n", 1)[0];
  const text = plainLine(`${task.label} ${task.name}${message ? `: ${message}` : ""}`, run.secrets);
  return `${paint(colour, badge.padEnd(9))} ${text} ${paint("dim", `(${formatDuration(outcome.durationMs)})`)}`;
}

/** The error, failing rows and notes of an outcome. */
export function formatEvidence({ error, sample, notes = [] }: Outcome, run: Run, paint: Paint): string[] {
  return [
    ...(error ? formatError(error, "Error", run, paint) : []),
    ...(sample?.rows.length ? formatTable(sample, run.secrets) : []),
    ...notes.flatMap((note) => plainText(note, run.secrets).split("\n")),
  ].map((line) => `  ${line}`);
}
