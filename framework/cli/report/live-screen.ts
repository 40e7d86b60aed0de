import { createLogUpdate } from "log-update";
import type { Output } from "../host.ts";
import { formatProgress, type Progress } from "./format-progress.ts";
import { plainLine, type Paint } from "./plain-text.ts";
import type { Run } from "./reporter.ts";
import type { Screen } from "./screen.ts";
import { formatDuration } from "./tally.ts";

const FRAME_MS = 80;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const MAX_TASKS_SHOWN = 8;

/** Finished lines scroll by, above a display of what is running. */
export function createLiveScreen(output: Output, run: Run, paint: Paint): Screen {
  // A hidden cursor would stay hidden after a kill.
  const display = createLogUpdate(output, { showCursor: true });
  const running = new Map<string, Progress & { startedAtMs: number }>();
  let pending = "";
  let timer: NodeJS.Timeout | undefined;

  function writePending(): void {
    display.clear();
    output.write(pending);
    pending = "";
  }

  function draw(): void {
    timer = undefined;
    if (pending !== "" || running.size === 0) writePending();
    if (running.size === 0) return;
    const now = performance.now();
    const spinner = paint("cyan", SPINNER.charAt(Math.floor(now / FRAME_MS) % SPINNER.length));
    const lines = [...running.values()].slice(0, MAX_TASKS_SHOWN).map((progress) => {
      const text = plainLine(formatProgress(progress), run.secrets);
      return `${spinner} ${text} ${paint("dim", formatDuration(now - progress.startedAtMs))}`;
    });
    const { finished, total, failures } = run.tally;
    const failed = failures.length > 0 ? paint("red", `, ${failures.length} failed`) : "";
    display([...lines, `${finished} of ${total} done, ${running.size} running${failed}`].join("\n"));
    schedule();
  }

  function schedule(): void {
    timer ??= setTimeout(draw, FRAME_MS);
  }

  return {
    write(line) {
      pending += `${line}\n`;
      schedule();
    },
    track(event) {
      if (!("task" in event)) return;
      const { id } = event.task;
      if (event.kind === "finished") running.delete(id);
      else running.set(id, { ...event, startedAtMs: running.get(id)?.startedAtMs ?? performance.now() });
      schedule();
    },
    flush() {
      clearTimeout(timer);
      timer = undefined;
      writePending();
    },
  };
}
