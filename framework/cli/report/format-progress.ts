import type { EngineEvent } from "../../events.ts";

export type Progress = Omit<Extract<EngineEvent, { kind: "progress" }>, "kind">;

function withCommas(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Such as `extract crashes: 20,000 of 900,000 rows`. */
export function formatProgress({ task, rows, totalRows, unit = "rows", note }: Progress): string {
  const total = totalRows === undefined ? "" : ` of ${withCommas(totalRows)}`;
  const state = [rows === undefined ? "" : `${withCommas(rows)}${total} ${unit}`, note].filter(Boolean).join(", ");
  return `${task.label} ${task.name}${state && `: ${state}`}`;
}

const LOG_EVERY_MS = 10_000;

/** Thins progress for logs, which keep every line: a new note at once, counts now and then. */
export class ProgressPace {
  readonly #tasks = new Map<string, { atMs: number; note: string | undefined }>();

  isDue({ task, note, rows }: Progress): boolean {
    const now = performance.now();
    const last = this.#tasks.get(task.id) ?? { atMs: now, note: undefined };
    const isDue = now - last.atMs >= LOG_EVERY_MS || (rows === undefined && note !== undefined && note !== last.note);
    this.#tasks.set(task.id, { atMs: isDue ? now : last.atMs, note });
    return isDue;
  }
}
