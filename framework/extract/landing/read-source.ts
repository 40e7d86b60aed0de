import { Layout } from "../columns/layout.ts";
import { SourceChangedError } from "../http/http.ts";
import { askVersion, isSameVersion } from "../open-source.ts";
import { hashOf } from "../hash.ts";
import type { SnapshotColumn } from "../snapshot.ts";
import type { Source, Version } from "../source.ts";
import type { RawState } from "../store/raw-table.ts";
import { sqlType } from "../columns/column-type.ts";
import { refuseDriftUnderViews } from "./drift.ts";
import { fillStage } from "./fill-stage.ts";
import { counted, type Landing } from "./landing.ts";
import { hashedColumns, recordHash } from "./record-hash.ts";
import type { Stage } from "./stage.ts";

export interface ReadOptions {
  readonly version: Version | undefined;
  /** For a partial load: how many rows to keep. */
  readonly limit: number | undefined;
  /** The load that an incremental read may build on. */
  readonly base: RawState["proof"];
}

/** A complete read, waiting in the stage. */
export interface Read {
  readonly layout: Layout;
  readonly version: Version | undefined;
  readonly watermark: string | undefined;
  readonly isIncrementalSource: boolean;
  /** Given if only changed rows were read. */
  readonly increment: { readonly publisherRows: number | undefined } | undefined;
}

export function columnsHash(columns: readonly SnapshotColumn[]): string {
  return hashOf(columns.map((column) => [column.rawName, sqlType(column)]));
}

/** Reads a source into the stage, and throws unless the read is provably whole. */
export async function readSource(landing: Landing, source: Source, stage: Stage, options: ReadOptions): Promise<Read> {
  const { invocation, table, raw, entry, report } = landing;
  const { version, limit, base } = options;
  const description = await source.describe();
  const isOpenEnded = description.openEnded === true;
  const layout = new Layout(description, table, raw.state?.ledger);
  if (!isOpenEnded) await checkColumns(landing, layout);
  else if (layout.hasUnmatchedExclusion) {
    // The column may yet turn up. If it is misspelled instead, no row may have reached the database by then.
    const trial = new Layout(description, table, raw.state?.ledger);
    for await (const _batch of source.read(trial.request)) invocation.signal.throwIfAborted();
    await checkColumns(landing, trial);
  }

  const hash = (): string | undefined => {
    if (table.mode !== "history") return undefined;
    // The key matters only if it may be volatile, and until then it need not have turned up.
    return recordHash(hashedColumns(layout.loaded, layout.loaded.some((column) => column.volatile) ? layout.key : []));
  };
  const columns = columnsHash(layout.loaded);
  const canBuildOn = source.incremental && table.mode !== "replace" && base?.columnsHash === columns;
  if (source.incremental && table.mode === "replace")
    report.note("Read in full: `incremental` needs a `key` or `mode: append`.");
  const since = canBuildOn ? base.watermark : undefined;
  entry.scope = limit === undefined ? (since === undefined ? "full" : "incremental") : limit ? "sample" : "schema-only";

  const canResume = version !== undefined && limit === undefined;
  const fingerprint = canResume ? hashOf([table.configHash, columns, version, since]) : undefined;
  const checkpoint = fingerprint === undefined ? undefined : await stage.resume(fingerprint, layout.loaded, hash());
  if (checkpoint) report.note(`Resumed after ${counted(checkpoint.rows, "row")} of an earlier run.`);

  const request = { ...layout.request, since, cursor: checkpoint?.cursor, limit: isOpenEnded ? undefined : limit };
  const expectedRows = limit === undefined ? await source.count?.(request) : undefined;
  const increment = since === undefined ? undefined : { publisherRows: await source.count?.(layout.request) };
  const watermark = await fillStage({
    stage,
    layout,
    batches: source.read(request),
    hash,
    fingerprint,
    watermark: checkpoint?.watermark ?? since,
    expectedRows,
    limit: limit ?? Infinity,
    readsAll: isOpenEnded,
    report,
    signal: invocation.signal,
  });
  entry.rowsRead = stage.rows;
  if (isOpenEnded) await checkColumns(landing, layout);

  const after = version && limit === undefined ? await askVersion(source, version) : undefined;
  if (version && after && !isSameVersion(version, after)) {
    throw new SourceChangedError(`The publisher changed ${table.name} during the read`);
  }
  if (expectedRows !== undefined && expectedRows !== stage.rows) {
    const sent = stage.rows.toLocaleString("en-US");
    throw new SourceChangedError(
      `The publisher counts ${counted(expectedRows, "row")} in ${table.name} but sent ${sent}`,
    );
  }
  return { layout, version: after, watermark, increment, isIncrementalSource: source.incremental === true };
}

async function checkColumns(landing: Landing, layout: Layout): Promise<void> {
  if (!layout.mayNameValues) landing.entry.snapshot = layout.snapshot;
  layout.check();
  await refuseDriftUnderViews(landing, layout.snapshot);
}
