import type { ExportJob } from "../job.ts";
import { dataOf } from "../output/bytes.ts";
import { explainShapeError } from "./shapes.ts";

const SIGNATURE_BYTES = 19;

/** Streams `copy (query) to stdout`. `take` gets each piece and gives the number of rows that ended in it. */
export async function copyOut(
  job: ExportJob,
  query: string,
  options: string,
  take: (bytes: Buffer) => number,
): Promise<number> {
  let rows = 0;
  try {
    for await (const chunk of job.connection.copyTo(`copy (${query}) to stdout (${options})`)) {
      job.signal.throwIfAborted();
      const before = rows;
      rows += take(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
      if (rows >> 13 !== before >> 13) job.progress(rows);
    }
  } catch (error) {
    throw explainShapeError(error);
  }
  return rows;
}

/** Where each value of a row stands in `bytes`, in Postgres's binary form. A null has the length -1. */
export interface Row {
  bytes: Buffer;
  data: DataView;
  readonly starts: Int32Array;
  readonly lengths: Int32Array;
}

/** Calls `visit` with the values of each row, and gives their count. The row is reused, but its `bytes` never change. */
export function readRows(job: ExportJob, values: readonly string[], visit: (row: Row) => void): Promise<number> {
  const row: Row = {
    bytes: Buffer.alloc(0),
    data: dataOf(Buffer.alloc(0)),
    starts: new Int32Array(values.length),
    lengths: new Int32Array(values.length),
  };
  const { starts, lengths } = row;
  let pending: Buffer[] = [];
  let skip = SIGNATURE_BYTES;
  // Pieces are joined only once the value that they were cut in is whole, so a huge value is copied once.
  let missing = SIGNATURE_BYTES;

  return copyOut(job, `select ${values.join(", ")} from ${job.from} as source`, "format binary", (piece) => {
    pending.push(piece);
    missing -= piece.length;
    if (missing > 0) return 0;
    const bytes = (row.bytes = pending.length === 1 ? piece : Buffer.concat(pending));
    const data = (row.data = dataOf(bytes));
    for (let count = 0, start = skip; ; count++) {
      let at = start + 2;
      let field = 0;
      for (; field < values.length && at + 4 <= bytes.length; field++) {
        const length = data.getInt32(at);
        starts[field] = at + 4;
        lengths[field] = length;
        at += 4 + Math.max(length, 0);
      }
      // The two bytes that end the data stay behind as a row that is never completed.
      if (field < values.length || at > bytes.length) {
        pending = [bytes.subarray(start)];
        missing = at - bytes.length;
        skip = 0;
        return count;
      }
      visit(row);
      start = at;
    }
  });
}
