import type { ModelNode } from "../../../manifest/nodes.ts";
import type { RenderScope } from "../../../template/renderer.ts";
import type { Job, Written } from "../materialization.ts";
import { refusal } from "../steps.ts";
import { createTable } from "../table.ts";
import { addRows } from "./add-rows.ts";
import { type BatchRange, batchesOf, parseEventTime } from "./batches.ts";
import type { ChosenStrategy } from "./choose-strategy.ts";

function rangeOf(job: Job<ModelNode>, keepsTable: boolean): BatchRange {
  const { batch_size: size, begin, event_time: eventTime, lookback } = job.node.config;
  const { eventTimeStart, eventTimeEnd } = job.invocation.flags;
  if (!size || !begin || !eventTime) {
    throw refusal(job, "project", `The microbatch model '${job.node.name}' needs event_time, begin and batch_size.`, {
      hint: "For example: event_time='created_at', begin='2024-01-01', batch_size='day'.",
    });
  }
  const timeOf = (text: string, setting: string): Date => {
    const time = parseEventTime(text);
    if (time !== undefined) return time;
    throw refusal(job, "project", `${setting} is not a date or time: '${text}'.`, {
      hint: "Write it as 2024-01-31 or 2024-01-31 18:00:00.",
    });
  };
  if (eventTimeStart === undefined && eventTimeEnd === undefined) {
    return { size, from: keepsTable ? { lookback } : timeOf(begin, "begin"), until: job.invocation.startedAt };
  }
  if (eventTimeStart !== undefined && eventTimeEnd !== undefined) {
    const [from, until] = [timeOf(eventTimeStart, "--event-time-start"), timeOf(eventTimeEnd, "--event-time-end")];
    if (from < until) return { size, from, until };
  }
  throw refusal(job, "usage", "--event-time-start and --event-time-end go together, and the start must come first.");
}

/** Once the rows are in the draft, later batches must see it as `this`. */
function scopeAt({ scope, node, draft }: Job, place: Written["place"] | undefined): RenderScope {
  if (place !== "draft") return scope;
  const own = { relation: { ...node.relation, ...draft }, isDraft: true };
  return { ...scope, redirect: (uniqueId) => (uniqueId === node.uniqueId ? own : scope.redirect?.(uniqueId)) };
}

/** Renders and merges one window of time after another. They share the transaction, so all are published or none. */
export async function runBatches(job: Job<ModelNode>, strategy: ChosenStrategy, keepsTable: boolean): Promise<Written> {
  const batches = batchesOf(rangeOf(job, keepsTable));
  const results: Written[] = [];
  let place: Written["place"] | undefined = keepsTable ? "target" : undefined;
  for (const batch of batches) {
    job.invocation.signal.throwIfAborted();
    const scope: RenderScope = { ...scopeAt(job, place), batch, isIncremental: place !== undefined };
    const query = await job.renderer.compile(job.node, scope);
    const written: Written = await (place === undefined
      ? createTable(job, query)
      : addRows(job, strategy, query, place));
    results.push(written);
    place = written.place;
  }
  const rowsAffected = results.reduce((sum, written) => sum + (written.rowsAffected ?? 0), 0);
  return {
    place: place ?? "draft",
    kind: "table",
    message: `${rowsAffected} rows in ${batches.length} ${batches.length === 1 ? "batch" : "batches"}`,
    rowsAffected,
    notes: results.flatMap(({ notes = [] }) => notes),
  };
}
