import { describeDrift, driftBetween, updateLedger } from "./columns/ledger.ts";
import { matchesAny } from "./columns/globs.ts";
import type { Landing } from "./landing/landing.ts";
import type { TableResult } from "./run-tables.ts";
import type { SnapshotColumn } from "./snapshot.ts";
import { updateRawState } from "./store/raw-table.ts";

/** Accepts the changes that the last extract reported, and none that the user has not seen. */
export async function acceptChanges({ connection, state, table, raw, entry }: Landing): Promise<TableResult> {
  entry.scope = "accept";
  const { ledger = [], snapshot } = raw.state ?? {};
  const drift = driftBetween(ledger, snapshot?.columns ?? []);
  const admitted =
    snapshot?.columns.filter((column) => column.status === "held" && !matchesAny(table.exclude, column)) ?? [];
  if (raw.state === undefined || drift.length + admitted.length === 0) {
    await entry.finish("unchanged");
    return { message: "nothing to accept", isUnchanged: true };
  }
  const columns = raw.state.snapshot.columns.map((column): SnapshotColumn =>
    admitted.includes(column) ? { ...column, status: "loaded" } : column,
  );
  await updateRawState(connection, state, table.relation, {
    ...raw.state,
    ledger: updateLedger(ledger, columns, []),
    snapshot: { ...snapshot, columns },
    proof: admitted.length > 0 ? undefined : raw.state.proof,
  });
  await entry.finish("success");
  const changes = [describeDrift(drift), ...admitted.map(({ rawName }) => `the next extract fetches ${rawName}`)];
  return { message: changes.filter(Boolean).join(", ") };
}
