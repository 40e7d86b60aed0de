import type { Table } from "../../formats/table.ts";
import type { Batch, ReadRequest } from "../../source.ts";

/** Rows that are kept for a later run load more slowly, so a short read keeps none. */
const CHECKPOINT_EVERY_MS = 20_000;

/** Reads a file with its row count as the cursor. To resume, it is decoded from the top and those rows passed over. */
export async function* readResumably(table: Table, request: ReadRequest): AsyncIterable<Batch> {
  const staged = Number(request.cursor ?? 0);
  let count = 0;
  let savedMs = performance.now();
  for await (const { rows } of table.read(request)) {
    const passed = staged - count;
    count += rows.length;
    if (passed >= rows.length) continue;
    const isDue = performance.now() - savedMs >= CHECKPOINT_EVERY_MS;
    if (isDue) savedMs = performance.now();
    yield { rows: passed > 0 ? rows.slice(passed) : rows, cursor: isDue ? String(count) : undefined };
  }
}
