import type { EngineEvent, Outcome, Task } from "../../events.ts";

export interface Finished {
  readonly task: Task;
  readonly outcome: Outcome;
}

/** The running totals of a command's tasks. */
export class Tally {
  readonly startedAtMs = performance.now();
  readonly failures: Finished[] = [];
  readonly counts = { success: 0, pass: 0, unchanged: 0, withheld: 0, warn: 0, fail: 0, error: 0, skipped: 0 };
  planned = 0;
  finished = 0;

  count(event: EngineEvent): void {
    if (event.kind === "planned") this.planned += event.taskCount;
    if (event.kind !== "finished") return;
    const { status, qualifier } = event.outcome;
    this.finished++;
    this.counts[qualifier ?? status]++;
    if (status === "fail" || status === "error") this.failures.push(event);
  }

  get total(): number {
    return Math.max(this.planned, this.finished);
  }

  summary(interrupted: boolean): string {
    return `${interrupted ? "Stopped after" : "Done in"} ${formatDuration(performance.now() - this.startedAtMs)}: ${formatCounts(this.counts)}.`;
  }
}

export function formatCounts(counts: Readonly<Partial<Tally["counts"]>>): string {
  const { success, pass, unchanged, withheld, warn, fail = 0, error = 0, skipped } = counts;
  const parts = { succeeded: success, passed: pass, unchanged, warned: warn, withheld, failed: fail + error, skipped };
  return Object.entries(parts)
    .flatMap(([word, count]) => (count ? [`${count} ${word}`] : []))
    .join(", ");
}

export function formatDuration(durationMs: number): string {
  if (durationMs < 999.5) return `${Math.round(durationMs)}ms`;
  if (durationMs < 60_000) return `${(durationMs / 1000).toFixed(1)}s`;
  return `${Math.floor(durationMs / 60_000)}m${Math.floor(durationMs / 1000) % 60}s`;
}
