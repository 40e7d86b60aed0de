export interface Step {
  /** Among equals in the order of levels, the lowest goes first. */
  readonly id?: string;
  /** The steps that must succeed first. */
  readonly after: Step[];
  /** Absent for a step that only passes order along, such as a node that was not selected. */
  readonly work?: {
    /** Resolves to whether the steps after it may go on. */
    run(): Promise<boolean>;
    skip(): void;
  };
}

interface Progress {
  readonly step: Step;
  readonly next: Progress[];
  waitingFor: number;
  blocked: boolean;
  /** The most work that lies on any path from here. */
  pathLength: number;
  /** The most work that lies on any path to here, among the steps that have ended. */
  level: number;
}

function link(steps: readonly Step[]): Progress[] {
  const byStep = new Map<Step, Progress>(
    steps.map((step) => [
      step,
      { step, next: [], waitingFor: step.after.length, blocked: false, pathLength: 0, level: 0 },
    ]),
  );
  for (const progress of byStep.values())
    for (const before of progress.step.after) byStep.get(before)?.next.push(progress);

  const unmeasured = new Map([...byStep.values()].map((progress) => [progress, progress.next.length]));
  const measured = [...byStep.values()].filter((progress) => progress.next.length === 0);
  for (const progress of measured) {
    if (progress.step.work) progress.pathLength++;
    for (const step of progress.step.after) {
      const before = byStep.get(step) as Progress;
      before.pathLength = Math.max(before.pathLength, progress.pathLength);
      const left = (unmeasured.get(before) as number) - 1;
      unmeasured.set(before, left);
      if (left === 0) measured.push(before);
    }
  }
  if (measured.length < steps.length) throw new Error("The steps of a run form a cycle.");
  return [...byStep.values()];
}

/** Which of the steps that are ready goes first. */
export type Order = "longest path" | "levels";

/**
 * Runs steps concurrently. A failure skips only what comes after it.
 * Once `signal` fires, what has not started is skipped.
 */
export async function schedule(
  steps: readonly Step[],
  concurrency: number,
  signal: AbortSignal,
  order: Order = "longest path",
): Promise<void> {
  // A queue for each path length, which keeps ties in the order given, or for each level.
  const ready: Progress[][] = [];
  const running = new Set<Promise<void>>();
  let crash: { error: unknown } | undefined;

  function release(first: readonly Progress[]): void {
    const freed = [...first];
    for (const progress of freed) {
      const { work } = progress.step;
      if (work && !progress.blocked) {
        enqueue(progress);
        continue;
      }
      work?.skip();
      for (const next of freedBy(progress)) freed.push(next);
    }
  }

  function enqueue(progress: Progress): void {
    const queue = (ready[order === "levels" ? progress.level : progress.pathLength] ??= []);
    const { id = "" } = progress.step;
    const last = queue.findLastIndex(({ step }) => order !== "levels" || (step.id ?? "") <= id);
    queue.splice(last + 1, 0, progress);
  }

  function freedBy(progress: Progress): Progress[] {
    return progress.next.filter((next) => {
      next.blocked ||= progress.blocked;
      next.level = Math.max(next.level, progress.level + (progress.step.work ? 1 : 0));
      return --next.waitingFor === 0;
    });
  }

  function takeNext(): Progress | undefined {
    if (order === "levels") return ready.find((queue) => queue?.length > 0)?.shift();
    while (ready.length > 0 && !ready.at(-1)?.length) ready.pop();
    return ready.at(-1)?.shift();
  }

  async function run(progress: Progress): Promise<void> {
    if (signal.aborted) progress.step.work?.skip();
    progress.blocked = signal.aborted || !(await progress.step.work?.run());
    release(freedBy(progress));
  }

  release(link(steps).filter((progress) => progress.waitingFor === 0));
  for (;;) {
    const next = running.size < concurrency && !crash ? takeNext() : undefined;
    if (next !== undefined) {
      const task: Promise<void> = run(next)
        .catch((error: unknown) => void (crash ??= { error }))
        .finally(() => running.delete(task));
      running.add(task);
    } else if (running.size > 0) await Promise.race(running);
    else break;
  }
  if (crash) throw crash.error;
}
