import type { EngineEvent } from "../../events.ts";
import type { Host } from "../host.ts";
import { formatError } from "./format-error.ts";
import { formatEvidence, formatOutcome } from "./format-outcome.ts";
import { formatProgress, ProgressPace } from "./format-progress.ts";
import { plainLine, plainText, type Paint, withoutColours } from "./plain-text.ts";
import { LEVEL_OF_STATUS, type Level, type Reporter, type Run } from "./reporter.ts";
import type { Screen } from "./screen.ts";

export function createTextReporter(
  host: Host,
  screen: Screen,
  run: Run,
  shows: (level: Level) => boolean,
  paint: Paint,
): Reporter {
  const { secrets, tally } = run;
  const pace = new ProgressPace();
  const write = (lines: readonly string[]): void => lines.forEach((line) => screen.write(line));

  function print(text: string): void {
    screen.flush();
    host.stdout.write(`${plainText(text, secrets)}\n`);
  }

  function report(event: EngineEvent): void {
    screen.track?.(event);
    if (event.kind === "print") print(withoutColours(event.message));
    else if (event.kind === "log" && shows(event.level))
      screen.write(plainText(withoutColours(event.message), secrets));
    else if (event.kind === "warning" && shows("warn")) write(formatError(event.problem, "Warning", run, paint));
    else if (event.kind === "database" && shows("info")) screen.write(plainLine(`Using ${event.description}`, secrets));
    else if (event.kind === "progress" && !screen.track && shows("info") && pace.isDue(event)) {
      screen.write(`... ${plainLine(formatProgress(event), secrets)}`);
    } else if (event.kind === "finished") {
      const level = LEVEL_OF_STATUS[event.outcome.status];
      // Failures are shown in full at the end, which is all that a quiet run shows.
      if (!shows(level) || (level === "error" && !shows("info"))) return;
      const total = String(tally.total);
      const position = paint("dim", `${String(tally.finished).padStart(total.length)}/${total}`);
      screen.write(`${position} ${formatOutcome(event, run, paint)}`);
      if (level !== "error") write(formatEvidence(event.outcome, run, paint));
    }
  }

  return {
    report,
    print,
    close({ errors, interrupted }) {
      for (const failure of shows("error") ? tally.failures : []) {
        write(["", formatOutcome(failure, run, paint), ...formatEvidence(failure.outcome, run, paint)]);
      }
      if (tally.finished > 0 && shows("info")) write(["", paint("bold", tally.summary(interrupted))]);
      screen.flush();
      const blocks = errors.map((error) => formatError(error, "Error", run, paint).join("\n"));
      if (errors.length > 1) blocks.push(`Found ${errors.length} errors.`);
      if (interrupted) blocks.push("Interrupted.");
      if (blocks.length > 0) host.stderr.write(`${blocks.join("\n\n")}\n`);
    },
  };
}
