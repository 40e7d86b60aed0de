import type { SnapshotColumn } from "../snapshot.ts";
import { reconcileType, sqlType } from "./column-type.ts";

/** Every column that a table has ever been offered, as last accepted. A removed one keeps its raw name for itself. */
export type Ledger = readonly (SnapshotColumn & { readonly removed?: boolean })[];

/** A change of a loaded column that nobody has accepted yet. */
export interface Drift {
  readonly rawName: string;
  /** Such as `was removed`. */
  readonly change: string;
}

export function driftBetween(ledger: Ledger, published: readonly SnapshotColumn[]): Drift[] {
  const byRawName = new Map(published.map((column) => [column.rawName, column]));
  return ledger.flatMap((known) => {
    if (known.status !== "loaded" || known.removed) return [];
    const { rawName } = known;
    const column = byRawName.get(rawName);
    if (column === undefined) return [{ rawName, change: "was removed" }];
    if (column.status !== "loaded" || reconcileType(column, known)) return [];
    return [{ rawName, change: `changed from ${typeWords(known)} to ${typeWords(column)}` }];
  });
}

function typeWords(column: SnapshotColumn): string {
  return column.geometryType === "mixed" ? `geometry in SRID ${column.srid}` : sqlType(column);
}

/** The ledger with what is published now, except that the entries of `pending` columns stay as they were. */
export function updateLedger(ledger: Ledger, published: readonly SnapshotColumn[], pending: readonly Drift[]): Ledger {
  const entries = new Map<string, Ledger[number]>();
  for (const known of ledger) entries.set(known.rawName, { ...known, removed: true });
  for (const column of published) entries.set(column.rawName, column);
  for (const known of ledger) {
    if (pending.some((drift) => drift.rawName === known.rawName)) entries.set(known.rawName, known);
  }
  return [...entries.values()];
}

export function describeDrift(drift: readonly Drift[]): string {
  return drift.map(({ rawName, change }) => `column ${rawName} ${change}`).join(", ");
}

export function acceptHint(tableName: string): string {
  return `Update the models that read it, then run: tsdbt accept ${tableName}`;
}
