import type { Layout } from "../columns/layout.ts";
import type { Report } from "../open-source.ts";
import type { Batch } from "../source.ts";
import { BINARY_HEADER, BINARY_TRAILER, BinaryCopyEncoder } from "./copy/binary-encoder.ts";
import { TextCopyEncoder } from "./copy/text-encoder.ts";
import type { Stage } from "./stage.ts";

const PROGRESS_EVERY_MS = 500;

export interface Filling {
  readonly stage: Stage;
  readonly layout: Layout;
  readonly batches: AsyncIterable<Batch>;
  /** The hash for the columns known so far, in history mode. */
  readonly hash: () => string | undefined;
  /** Given if the rows may be kept for a later run to resume from. */
  readonly fingerprint: string | undefined;
  readonly watermark: string | undefined;
  readonly expectedRows: number | undefined;
  /** Rows past this many are not stored. */
  readonly limit: number;
  /** Read on past the limit, because only the whole source tells its columns. */
  readonly readsAll: boolean;
  readonly report: Report;
  readonly signal: AbortSignal;
}

/** Streams batches into the stage, leaving its transaction open. Returns the last watermark. */
export async function fillStage(filling: Filling): Promise<string | undefined> {
  const { stage, layout, fingerprint, limit, report, signal } = filling;
  const batches = filling.batches[Symbol.asyncIterator]();
  const text = new TextCopyEncoder();
  /** Dropped at the first batch that it cannot write, as the rest will be much the same. */
  let binary: BinaryCopyEncoder | undefined = new BinaryCopyEncoder();
  const showProgress = progressMeter(filling);
  const described = layout.loaded;
  let { watermark } = filling;
  let rows = stage.rows;
  let batch: Batch | undefined;
  let cursor: string | undefined;

  async function nextBatch(): Promise<Batch | undefined> {
    signal.throwIfAborted();
    if (rows >= limit && !filling.readsAll) return undefined;
    const next = await batches.next();
    return next.done ? undefined : next.value;
  }

  /** One COPY: up to a checkpoint, a change of columns or of format, or the end. */
  async function* chunks(columns: Layout["loaded"]): AsyncIterable<Uint8Array> {
    const types = columns.map(({ type }) => type);
    cursor = undefined;
    if (binary) yield BINARY_HEADER;
    const trailer = binary ? [BINARY_TRAILER] : [];
    while (batch !== undefined && layout.loaded === columns) {
      const kept = batch.rows.length > limit - rows ? batch.rows.slice(0, limit - rows) : batch.rows;
      const bytes = binary?.encode(types, kept);
      if (binary && !bytes) {
        binary = undefined;
        break;
      }
      yield* bytes ? [bytes] : text.encode(types, kept);
      rows += kept.length;
      watermark = batch.watermark ?? watermark;
      showProgress(rows);
      // A later run starts from the described columns, so rows of widened ones are of no use to it.
      cursor = fingerprint === undefined || columns !== described ? undefined : batch.cursor;
      if (cursor !== undefined) break;
      batch = await nextBatch();
    }
    yield* trailer;
  }

  try {
    batch = await nextBatch();
    const firstRows = stage.rows;
    while (batch !== undefined) {
      // Each new hash rewrites the rows so far, so after a late column it waits for the end.
      const isSettled = stage.rows === firstRows || layout.loaded === described;
      const columns = layout.loaded;
      await stage.conform(columns, isSettled ? filling.hash() : undefined);
      if (binary) await stage.copy(chunks(columns), "binary");
      if (!binary) await stage.copy(chunks(columns), "text");
      if (fingerprint !== undefined && cursor !== undefined) {
        await stage.saveCheckpoint({ fingerprint, cursor, watermark });
        batch = await nextBatch();
      }
    }
  } finally {
    await batches.return?.();
  }
  await stage.conform(layout.loaded, filling.hash());
  if (text.hasReplacedNul)
    report.warn("Some text held NUL characters, which Postgres cannot store. Each is now U+FFFD.");
  return watermark;
}

function progressMeter({ stage, report, expectedRows }: Filling): (rows: number) => void {
  const [startedMs, firstRows] = [performance.now(), stage.rows];
  let shownMs = startedMs;
  return (rows) => {
    const nowMs = performance.now();
    if (nowMs - shownMs < PROGRESS_EVERY_MS) return;
    shownMs = nowMs;
    const rate = Math.round(((rows - firstRows) * 1000) / (nowMs - startedMs));
    report.progress({ rows, totalRows: expectedRows, note: `${rate.toLocaleString("en-US")} rows/s` });
  };
}
