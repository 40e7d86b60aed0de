import { setTimeout as sleep } from "node:timers/promises";
import type { Invocation } from "../invocation.ts";
import type { PipelineSelection } from "./choose-work.ts";
import type { Job, Schedule } from "./schedule-settings.ts";

/** Timers stand still while a machine sleeps, so the clock is read this often. */
const LONGEST_NAP_MS = 30_000;

export interface Clock {
  now(): Date;
  /** Ends early on Ctrl-C. */
  wait(durationMs: number, signal: AbortSignal): Promise<void>;
}

const REAL_CLOCK: Clock = {
  now: () => new Date(),
  wait: (durationMs, signal) => sleep(durationMs, undefined, { signal }).catch(() => {}),
};

export interface ScheduleOptions {
  /** Runs the pipeline once, and gives its exit code. */
  readonly launch: (selection: PipelineSelection) => Promise<number>;
  /** Starts with a run of the whole pipeline. */
  readonly startsNow?: boolean;
  readonly clock?: Clock;
}

export function describeJob({ kind, source }: Job): string {
  return source === undefined ? kind : `${kind} of ${source}`;
}

export function formatTime(time: Date, timeZone: string): string {
  // Swedish writes dates as ISO 8601 does.
  return `${time.toLocaleString("sv-SE", { timeZone })} ${timeZone}`;
}

/** The one run that does all the jobs that are due. */
function selectionFor(due: readonly Job[], all: readonly Job[]): PipelineSelection {
  const tablesOf = (jobs: readonly Job[], kind?: Job["kind"]): string[] => [
    ...new Set(jobs.filter((job) => job.kind === (kind ?? job.kind)).flatMap((job) => job.tables)),
  ];
  const [asked, refresh] = [tablesOf(due), tablesOf(due, "full refresh")];
  return due.some(({ kind }) => kind === "pipeline")
    ? { refresh, skipExtract: tablesOf(all, "extract").filter((table) => !asked.includes(table)) }
    : { refresh, select: asked.map((table) => `${table}+`) };
}

/** Runs jobs at their times until Ctrl-C, one run at a time. Times that pass during a run make one run after it. */
export async function runSchedule(
  { emit, signal }: Invocation,
  { jobs, timezone }: Schedule,
  { launch, startsNow, clock = REAL_CLOCK }: ScheduleOptions,
): Promise<void> {
  const say = (message: string): void => emit({ kind: "log", level: "info", message });
  async function run(what: string, selection: PipelineSelection): Promise<void> {
    say(`Starting at ${formatTime(clock.now(), timezone)}: ${what}`);
    const code = await launch(selection);
    if (code !== 0 && !signal.aborted) say(`That run failed with exit code ${code}. The schedule goes on.`);
  }

  let since = clock.now();
  if (startsNow) await run("pipeline, for every source", {});
  while (!signal.aborted) {
    const timeOf = (job: Job): number => job.next(since)?.getTime() ?? Infinity;
    const dueBy = (timeMs: number): Job[] => jobs.filter((job) => timeOf(job) <= timeMs);
    const nextMs = Math.min(...jobs.map(timeOf));
    if (nextMs === Infinity) return say("No scheduled time is left.");
    say(`Next at ${formatTime(new Date(nextMs), timezone)}: ${dueBy(nextMs).map(describeJob).join(", ")}`);
    while (!signal.aborted && clock.now().getTime() < nextMs)
      await clock.wait(Math.min(nextMs - clock.now().getTime(), LONGEST_NAP_MS), signal);
    if (signal.aborted) return;
    const now = clock.now();
    const due = dueBy(now.getTime());
    since = now;
    await run(due.map(describeJob).join(", "), selectionFor(due, jobs));
  }
}
