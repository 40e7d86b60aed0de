import { TsdbtError } from "../errors/error.ts";
import { driftBetween } from "./columns/ledger.ts";
import { SourceChangedError } from "./http/http.ts";
import { warnOfPending } from "./landing/drift.ts";
import { counted, NeedsFullRead, type Change, type Landing } from "./landing/landing.ts";
import { accumulates, publishRead } from "./landing/publish-read.ts";
import { readSource } from "./landing/read-source.ts";
import { Stage } from "./landing/stage.ts";
import { warnOfExcluded } from "./landing/stored-columns.ts";
import { askVersion, isSameVersion, withSource } from "./open-source.ts";
import type { TableResult } from "./run-tables.ts";
import type { Source } from "./source.ts";
import { nameOf, refuseForeign, standingProof } from "./store/raw-table.ts";

const MAX_READS = 3;

export interface LoadOptions {
  /** Makes a partial load of at most this many rows. 0 creates the table only. */
  readonly limit?: number;
}

type Proof = Awaited<ReturnType<typeof standingProof>>;

/** Brings one raw table up to date, or leaves it exactly as it was. */
export async function loadTable(landing: Landing, options: LoadOptions): Promise<TableResult> {
  const { invocation, connection, table, raw, report } = landing;
  refuseForeign(table, raw);
  refuseLoss(landing, options);
  let proof = invocation.flags.fullRefresh ? undefined : await standingProof(connection, table, raw);
  for (let reads = 1; ; reads++) {
    const stage = new Stage(connection, table.relation);
    try {
      return await withSource(invocation, table, report, (source) => load(landing, source, stage, proof, options));
    } catch (error) {
      if (!(error instanceof SourceChangedError || error instanceof NeedsFullRead)) throw error;
      if (connection.transactionStatus !== "idle") await connection.execute("rollback");
      await stage.drop();
      if (error instanceof NeedsFullRead) {
        report.note(`Read in full, because ${error.message}.`);
        proof = undefined;
      } else if (reads >= Math.min(MAX_READS, 1 + (table.retries ?? MAX_READS))) {
        const message = `${error.message.replace(/\.$/, "")} (${counted(reads, "read")}), so nothing was published.`;
        throw new TsdbtError("publisher", message, {
          hint: error.hint ?? "It may be publishing now. Try again later.",
        });
      } else {
        report.progress({ note: `${error.message}; reading again` });
      }
    }
  }
}

function refuseLoss(landing: Landing, { limit }: LoadOptions): void {
  const { invocation, table, raw } = landing;
  if (raw.relkind === undefined || raw.state === undefined) return;
  const name = nameOf(table.relation);
  const refusal = (message: string, hint: string): TsdbtError =>
    new TsdbtError("data", message, { hint, location: table.locate([]) });
  if (raw.sourceId !== table.id && !invocation.flags.force) {
    throw refusal(
      `${name} was loaded by ${raw.sourceId}, not by ${table.id}.`,
      "Give one of them another `identifier` or schema. If this is the same source renamed, run once with --force.",
    );
  }
  if (limit !== undefined && !raw.state.partial) {
    throw refusal(
      `${name} holds a full load, which --sample and --schema-only never replace.`,
      "Use them on a scratch database.",
    );
  }
  if (accumulates(landing) && raw.state.mode !== table.mode) {
    throw refusal(
      `${name} was loaded in ${raw.state.mode} mode. Loading it in ${table.mode} mode would lose what it has gathered.`,
      "Restore `key` and `mode`. To start afresh, rename or drop the table first.",
    );
  }
}

async function load(
  landing: Landing,
  source: Source,
  stage: Stage,
  proof: Proof,
  { limit }: LoadOptions,
): Promise<TableResult> {
  const { invocation, connection, raw, entry } = landing;
  const previous = invocation.flags.force ? undefined : proof?.version;
  const version = await askVersion(source, previous);
  entry.editedAt = version?.editedAt;
  if (raw.state && version && previous && isSameVersion(version, previous)) {
    warnOfPending(landing, raw.state.snapshot, driftBetween(raw.state.ledger, raw.state.snapshot.columns));
    warnOfExcluded(landing);
    await stage.drop();
    await entry.finish("unchanged");
    return { message: "the publisher has nothing new", isUnchanged: true };
  }
  const read = await readSource(landing, source, stage, { version, limit, base: proof });
  const change = await publishRead(landing, stage, read, limit !== undefined);
  await entry.finish("success", { change });
  await connection.execute("commit");
  return { message: summarize(landing, stage.rows, change) };
}

function summarize(landing: Landing, rowsRead: number, { added, removed }: Change): string {
  const { scope } = landing.entry;
  if (scope === "schema-only") return "columns only (partial)";
  const read = counted(rowsRead, scope === "incremental" ? "recent row" : "row");
  if (scope === "sample") return `${read} (partial)`;
  if (!accumulates(landing)) return read;
  if (landing.table.mode === "append") return `${read}, ${added.toLocaleString("en-US")} appended`;
  return `${read}, ${counted(added, "new version")}, ${removed.toLocaleString("en-US")} closed`;
}
