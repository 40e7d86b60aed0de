import type { ModelConfig } from "../../../manifest/node-config.ts";
import type { RelationNode } from "../../../manifest/nodes.ts";
import type { RenderScope } from "../../../template/renderer.ts";

export type BatchSize = NonNullable<ModelConfig["batch_size"]>;
export type Batch = NonNullable<RenderScope["batch"]>;

/** How much of an ISO timestamp names a batch. */
const NAME_LENGTH: Readonly<Record<BatchSize, number>> = { year: 4, month: 7, day: 10, hour: 13 };

/** The start of the batch that is `count` batches after the one holding `time`, in UTC. */
function boundary(time: Date, size: BatchSize, count = 0): Date {
  const [year, month, day] = [time.getUTCFullYear(), time.getUTCMonth(), time.getUTCDate()];
  switch (size) {
    case "year":
      return new Date(Date.UTC(year + count, 0));
    case "month":
      return new Date(Date.UTC(year, month + count));
    case "day":
      return new Date(Date.UTC(year, month, day + count));
    case "hour":
      return new Date(Date.UTC(year, month, day, time.getUTCHours() + count));
  }
}

export interface BatchRange {
  readonly size: BatchSize;
  /** Where to start, or how many batches before the last one. */
  readonly from: Date | { readonly lookback: number };
  readonly until: Date;
}

export function batchesOf({ size, from, until }: BatchRange): Batch[] {
  const end = boundary(until, size, boundary(until, size) < until ? 1 : 0);
  let start = from instanceof Date ? boundary(from, size) : boundary(end, size, -from.lookback - 1);
  const batches: Batch[] = [];
  // A start in the future still gives one batch, an empty one, so that the table comes to exist.
  do {
    const next = boundary(start, size, 1);
    const id = start.toISOString().slice(0, NAME_LENGTH[size]).replaceAll("-", "");
    batches.push({ id, start, end: next < end ? next : end });
    start = next;
  } while (start < end);
  return batches;
}

/** Reads a date with an optional time, as UTC unless it names an offset. */
export function parseEventTime(text: string): Date | undefined {
  const match = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/.exec(text.trim());
  if (match === null) return undefined;
  const [, day = "", time = "00:00", offset = "Z"] = match;
  const parsed = new Date(`${day}T${time}${offset}`);
  // Date rolls 30 February over into March.
  return !Number.isNaN(parsed.getTime()) && new Date(day).toISOString().startsWith(day) ? parsed : undefined;
}

/** The batch that holds `time`, for rendering a microbatch model outside its run. Any other node has none. */
export function batchAt({ config }: RelationNode, time: Date): Batch | undefined {
  const { incremental_strategy: strategy, batch_size: size } = config as Partial<ModelConfig>;
  if (config.materialized !== "incremental" || strategy !== "microbatch" || !size) return undefined;
  return batchesOf({ size, from: { lookback: 0 }, until: time })[0];
}
