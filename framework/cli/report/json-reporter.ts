import type { EngineEvent, Task } from "../../events.ts";
import { formatError } from "./format-error.ts";
import { formatEvidence, formatOutcome } from "./format-outcome.ts";
import { formatProgress, ProgressPace } from "./format-progress.ts";
import { noPaint } from "./plain-text.ts";
import { LEVEL_OF_STATUS, type Level, type Reporter, type Run } from "./reporter.ts";
import type { Screen } from "./screen.ts";
import type { Finished } from "./tally.ts";

/** dbt's names and codes for the events that have a counterpart here. */
const CODES: Readonly<Record<string, string>> = {
  CommandCompleted: "Q039",
  CompiledNode: "Q042",
  ListCmdOut: "Z049",
  LogFreshnessResult: "Q018",
  LogModelResult: "Q012",
  LogSeedResult: "Q016",
  LogSnapshotResult: "Q015",
  LogStartLine: "Q011",
  LogTestResult: "Q007",
  MainEncounteredError: "Z002",
  MainKeyboardInterrupt: "Z001",
  NodeFinished: "Q025",
  Note: "Z050",
  PrintEvent: "Z052",
  RunResultError: "Z024",
  ShowNode: "Q041",
  SkippingDetails: "Q034",
  StatsLine: "Z023",
};

const RESULT_EVENTS: Readonly<Record<string, string>> = {
  test: "LogTestResult",
  unit_test: "LogTestResult",
  seed: "LogSeedResult",
  snapshot: "LogSnapshotResult",
  source: "LogFreshnessResult",
};

function resourceType(task: Task): string {
  return task.id.slice(0, task.id.indexOf("."));
}

function nodeInfo(task: Task, status: string): object {
  return { unique_id: task.id, node_name: task.name, resource_type: resourceType(task), node_status: status };
}

/** One JSON object a line, with dbt's `info` and `data`. */
export function createJsonReporter(screen: Screen, run: Run, shows: (level: Level) => boolean): Reporter {
  const { secrets, tally } = run;
  const pace = new ProgressPace();
  const startTimes = new Map<string, string>();

  function write(level: Level, name: string, msg: string, data: object = { msg }): void {
    const info = {
      category: "",
      code: CODES[name] ?? "",
      extra: {},
      invocation_id: run.invocationId,
      level,
      msg,
      name,
      pid: process.pid,
      thread: "MainThread",
      ts: new Date().toISOString(),
    };
    // Value by value, so that a secret such as `1` cannot break the JSON around it.
    screen.write(
      JSON.stringify({ data, info }, (_, value) => (typeof value === "string" ? secrets.redact(value) : value)),
    );
  }

  function log(...line: Parameters<typeof write>): void {
    if (shows(line[0])) write(...line);
  }

  function logFinished(finished: Finished): void {
    const { task, outcome } = finished;
    const { status, message, qualifier, sample, notes } = outcome;
    const node_info = {
      ...nodeInfo(task, status),
      node_started_at: startTimes.get(task.id) ?? "",
      node_finished_at: new Date().toISOString(),
    };
    startTimes.delete(task.id);
    const result = { status, message, execution_time: outcome.durationMs / 1000 };
    const name = status === "skipped" ? "SkippingDetails" : (RESULT_EVENTS[resourceType(task)] ?? "LogModelResult");
    const data = { node_info, ...result, index: tally.finished, total: tally.total, qualifier, sample, notes };
    log(LEVEL_OF_STATUS[status], name, formatOutcome(finished, run, noPaint), data);
    log("debug", "NodeFinished", `Finished ${task.id}`, { node_info, run_result: result });
  }

  function report(event: EngineEvent): void {
    if (event.kind === "log") log(event.level, "Note", event.message);
    else if (event.kind === "print") write("info", "PrintEvent", event.message);
    else if (event.kind === "database") log("info", "Note", `Using ${event.description}`);
    else if (event.kind === "warning")
      log("warn", "Note", formatError(event.problem, "Warning", run, noPaint).join("\n"));
    else if (event.kind === "progress" && pace.isDue(event)) log("info", "Note", formatProgress(event));
    else if (event.kind === "finished") logFinished(event);
    else if (event.kind === "started") {
      const description = formatProgress(event);
      const node_started_at = new Date().toISOString();
      startTimes.set(event.task.id, node_started_at);
      const node_info = { ...nodeInfo(event.task, "started"), node_started_at };
      log("info", "LogStartLine", `START ${description}`, { description, node_info, total: tally.total });
    }
  }

  return {
    report,
    print: (text, event) => write("info", event?.name ?? "PrintEvent", text, event?.data),
    close({ errors, interrupted, succeeded }) {
      for (const failure of tally.failures) {
        const msg = [formatOutcome(failure, run, noPaint), ...formatEvidence(failure.outcome, run, noPaint)].join("\n");
        log("error", "RunResultError", msg, { msg, node_info: nodeInfo(failure.task, failure.outcome.status) });
      }
      for (const error of errors) {
        const exc = formatError(error, "Error", run, noPaint).join("\n");
        write("error", "MainEncounteredError", exc, { exc });
      }
      if (interrupted) log("info", "MainKeyboardInterrupt", "Interrupted.", {});
      if (tally.finished > 0) {
        const { warn, skipped: skip } = tally.counts;
        const [error, total] = [tally.failures.length, tally.finished];
        const stats = { pass: total - warn - error - skip, warn, error, skip, noop: 0, total };
        log("info", "StatsLine", tally.summary(interrupted), { stats });
      }
      log("debug", "CommandCompleted", succeeded ? "Succeeded" : "Failed", { success: succeeded });
      screen.flush();
    },
  };
}
