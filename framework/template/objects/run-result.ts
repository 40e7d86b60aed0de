import type { PlainData } from "../context/context.ts";
import { NativeFunction } from "../values/native.ts";
import { fromPlain } from "../values/plain.ts";

interface Timing {
  readonly name: string;
  readonly started_at: string;
  readonly completed_at: string;
}

/** An entry of `run_results.json` as `on-run-end` sees it: its times are datetimes, and `to_dict()` gives it back as it was. */
export function resultObject(entry: PlainData): PlainData {
  const timing = (entry.timing as readonly Timing[]).map(({ name, started_at, completed_at }) => ({
    name,
    started_at: new Date(started_at),
    completed_at: new Date(completed_at),
  }));
  return { ...entry, timing, to_dict: new NativeFunction("to_dict", () => fromPlain(entry)) };
}
