import type { EngineEvent } from "../../events.ts";
import type { Output } from "../host.ts";

/** Where lines of text go. */
export interface Screen {
  write(line: string): void;
  /** Takes note of work in progress. */
  track?(event: EngineEvent): void;
  /** Writes what is pending and leaves the screen free for others. */
  flush(): void;
}

const GATHER_MS = 20;

/** Gathers lines for a moment, as a write for each of thousands of tasks would show in a run's time. */
export function createPlainScreen(output: Output): Screen {
  let pending = "";
  let timer: NodeJS.Timeout | undefined;
  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (pending !== "") output.write(pending);
    pending = "";
  }
  return {
    write(line) {
      pending += `${line}\n`;
      timer ??= setTimeout(flush, GATHER_MS);
    },
    flush,
  };
}
