import { quoteLiteral, quoteRelation, type RelationName } from "../../database/quote.ts";
import { hasType, sqlType } from "../columns/column-type.ts";
import { driftBetween, updateLedger } from "../columns/ledger.ts";
import { OUR_COLUMNS } from "../columns/raw-name.ts";
import { hashOf } from "../hash.ts";
import { saveRawState } from "../store/raw-table.ts";
import { appendRows } from "./append.ts";
import { warnOfPending } from "./drift.ts";
import { mergeHistory } from "./history.ts";
import { findKeyFaults } from "./keys.ts";
import type { Change, Landing } from "./landing.ts";
import { publishTable } from "./publish-table.ts";
import { columnsHash, type Read } from "./read-source.ts";
import { hashedColumns, recordHash } from "./record-hash.ts";
import { replaceTable } from "./replace.ts";
import { fitsAsItIs, reshape } from "./reshape.ts";
import type { Stage } from "./stage.ts";
import { dataColumns, warnOfExcluded } from "./stored-columns.ts";
import { applyRules, readRules } from "./table-rules.ts";

interface Published extends Change {
  readonly copy?: RelationName;
  readonly keyFaults?: readonly string[];
}

/** Whether the table holds rows that a load must add to rather than replace. */
export function accumulates({ raw }: Landing): boolean {
  return raw.relkind !== undefined && raw.state?.partial === false && raw.state.mode !== "replace";
}

/** Publishes the stage and records the new state, all in the stage's open transaction. */
export async function publishRead(landing: Landing, stage: Stage, read: Read, partial: boolean): Promise<Change> {
  const { connection, state, table, raw, report } = landing;
  const { loaded, key, snapshot } = read.layout;
  const hashSignature = table.mode === "history" ? hashOf(recordHash(hashedColumns(loaded, key))) : undefined;
  const [clock] = await connection.execute("select clock_timestamp()");
  const loadedAt = `${quoteLiteral(clock?.rows[0]?.[0] ?? null)}::timestamptz`;

  const published: Published = accumulates(landing)
    ? await addToTable(landing, stage, read, loadedAt, hashSignature !== raw.state?.hashSignature)
    : {
        keyFaults: key.length > 0 ? await findKeyFaults(landing, stage.name, key) : [],
        ...(await replaceTable(landing, stage, loaded, loadedAt)),
      };
  const { keyFaults = [], copy } = published;
  const ledger = raw.state?.ledger ?? [];
  const drift = raw.relkind === undefined ? [] : driftBetween(ledger, snapshot.columns);
  const proof = {
    configHash: table.configHash,
    columnsHash: columnsHash(loaded),
    rowCount: published.total,
    editedAt: read.version?.editedAt?.toISOString(),
    tag: read.version?.tag,
    // Changed rows can be matched to stored ones only by a sound key.
    watermark: keyFaults.length === 0 ? read.watermark : undefined,
  };
  await saveRawState(connection, state, table, {
    mode: table.mode,
    partial,
    ledger: updateLedger(ledger, snapshot.columns, drift),
    snapshot,
    hashSignature,
    copies: [...(raw.state?.copies ?? []), ...(copy ? [copy] : [])],
    purged: raw.state?.purged?.filter((name) => !loaded.some(({ rawName }) => rawName === name)),
    proof: partial ? undefined : proof,
  });

  for (const fault of keyFaults) report.warn(fault);
  reportNewColumns(landing, read);
  warnOfPending(landing, snapshot, drift);
  warnOfExcluded(landing);
  return published;
}

async function addToTable(
  landing: Landing,
  stage: Stage,
  read: Read,
  loadedAt: string,
  needsRehash: boolean,
): Promise<Published> {
  const { connection, table, raw } = landing;
  const { loaded, key } = read.layout;
  const target = quoteRelation(table.relation);
  // Readers go on. Other writers wait, or their rows could be lost or left out of the count.
  await connection.execute(`lock table ${target} in share row exclusive mode; analyze ${stage.name}`);
  const stored = dataColumns(landing);
  const ours = OUR_COLUMNS.filter((name) => raw.columns.some((column) => column.name === name));
  const draft = fitsAsItIs(stored, loaded) ? undefined : await reshape(landing, { stored, loaded, ours });
  // Before the merge, whose rows they are for.
  if (draft) await applyRules(landing, draft, await readRules(landing, draft));
  const merge = {
    into: draft ? quoteRelation(draft) : target,
    stage,
    loaded,
    key,
    loadedAt,
    increment: read.increment,
  };
  const change =
    table.mode === "history"
      ? await mergeHistory(landing, merge, needsRehash || draft !== undefined)
      : await appendRows(landing, merge, read.isIncrementalSource);
  await stage.drop();
  if (draft) await publishTable(landing, draft);
  else if (change.added + change.removed > 0) await connection.execute(`analyze ${target}`);
  return change;
}

function reportNewColumns({ raw, report }: Landing, { layout }: Read): void {
  const stored = new Map(raw.columns.map((column) => [column.name, column]));
  const fresh = layout.loaded.filter(({ rawName }) => !stored.has(rawName));
  if (stored.size > 0 && fresh.length > 0)
    report.note(`New columns: ${fresh.map(({ rawName }) => rawName).join(", ")}.`);
  for (const column of layout.renamed.filter((each) => fresh.includes(each))) {
    report.note(`Column '${column.name}' is stored as ${column.rawName}, since its own name is taken or too long.`);
  }
  for (const column of layout.loaded) {
    const before = stored.get(column.rawName);
    if (before && !hasType(before, column))
      report.note(`Column ${before.name} is now ${sqlType(column)}, not ${before.type}.`);
  }
}
