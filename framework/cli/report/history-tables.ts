import type { RowSample } from "../../events.ts";
import type { PastRun } from "../../pipeline/history.ts";
import { formatCounts, formatDuration } from "./tally.ts";

function took(durationMs: number | null): string {
  return durationMs === null ? "" : formatDuration(durationMs);
}

export function runsTable(runs: readonly PastRun[]): RowSample {
  return {
    columns: ["run", "started", "command", "status", "took", "tasks"],
    rows: runs.map((run) => [
      run.id.slice(0, 8),
      run.started_at,
      run.command,
      run.status,
      took(run.duration_ms),
      formatCounts(run.counts),
    ]),
  };
}

export function loadsTable({ loads }: PastRun): RowSample {
  return {
    columns: ["source table", "status", "scope", "read", "added", "removed", "took"],
    rows: loads.map((load) => [
      load.table,
      load.status,
      load.scope ?? "",
      ...[load.rows_read, load.rows_added, load.rows_removed].map((count) => count?.toLocaleString("en-US") ?? ""),
      took(load.duration_ms),
    ]),
  };
}
