import { quoteIdentifier } from "../../database/quote.ts";
import type { SnapshotColumn } from "../snapshot.ts";
import { countRows } from "../store/raw-table.ts";
import { findKeyFaults } from "./keys.ts";
import { guardShrinking, NeedsFullRead, type Change, type Landing } from "./landing.ts";
import { hashedColumns, recordHash } from "./record-hash.ts";
import { columnList, type Stage } from "./stage.ts";

export interface Merge {
  /** The quoted name of the raw table, or of its draft. */
  readonly into: string;
  readonly stage: Stage;
  readonly loaded: readonly SnapshotColumn[];
  readonly key: readonly SnapshotColumn[];
  /** SQL. */
  readonly loadedAt: string;
  /** Given if the stage holds only changed rows. `publisherRows` is the count of all the publisher's rows. */
  readonly increment: { readonly publisherRows: number | undefined } | undefined;
}

export function planRehash(table: string, hash: string, rows: "current" | "all"): string {
  const scope = rows === "current" ? "_valid_to is null and " : "";
  return `update ${table} set _record_hash = ${hash} where ${scope}_record_hash is distinct from ${hash}`;
}

/**
 * Pairs current and staged rows that have the same hash, the nth with the nth, so null and repeated keys need no
 * special case. What finds no partner is closed or added. A pair only takes on the new volatile values.
 */
function planMerge({ into, stage, loaded, key, loadedAt, increment }: Merge): string {
  const hashed = hashedColumns(loaded, key);
  const volatile = loaded.filter((column) => !hashed.includes(column));
  const marks = `row(${columnList(volatile)})::text`;
  const numbered = `select ctid as place, _record_hash as hash, ${marks} collate "C" as marks,
    row_number() over (partition by _record_hash collate "C" order by ${marks} collate "C") as nth`;
  const scope = increment ? `and (${columnList(key)}) in (select ${columnList(key)} from ${stage.name})` : "";
  const assignments = volatile.map(({ rawName }) => `${quoteIdentifier(rawName)} = staged.${quoteIdentifier(rawName)}`);
  const renumbered = `renumbered as (
    update ${into} as stored set ${assignments.join(", ")} from differences, ${stage.name} as staged
    where stored.ctid = differences.stored_place and staged.ctid = differences.staged_place),`;
  return `
    with differences as materialized (
      select stored.place as stored_place, staged.place as staged_place
      from (${numbered} from ${into} where _valid_to is null ${scope}) as stored
      full join (${numbered} from ${stage.name}) as staged using (hash, nth)
      where stored.marks is distinct from staged.marks),
    ${volatile.length > 0 ? renumbered : ""}
    closed as (
      update ${into} as stored set _valid_to = ${loadedAt} from differences
      where stored.ctid = differences.stored_place and differences.staged_place is null
      returning 1),
    added as (
      insert into ${into} (${columnList(loaded)}, _record_hash, _loaded_at, _valid_from)
      select ${columnList(loaded, "staged.")}, staged._record_hash, ${loadedAt}, ${loadedAt}
      from differences join ${stage.name} as staged on staged.ctid = differences.staged_place
      where differences.stored_place is null
      returning 1)
    select (select count(*) from closed), (select count(*) from added)`;
}

/** Brings the current rows in line with the stage, closing versions and adding new ones. */
export async function mergeHistory(
  landing: Landing,
  merge: Merge,
  needsRehash: boolean,
): Promise<Change & { readonly keyFaults: readonly string[] }> {
  const { connection } = landing;
  const { into, loaded, key, loadedAt, increment } = merge;
  const currentRows = `${into} where _valid_to is null`;
  if (needsRehash) await connection.execute(planRehash(into, recordHash(hashedColumns(loaded, key)), "current"));
  const [merged] = await connection.execute(planMerge(merge));
  const [removed = 0, added = 0] = merged?.rows[0]?.map(Number) ?? [];
  const [counts] = await connection.execute(`select count(*), count(*) - count(_valid_to) from ${into}`);
  const [total = 0, current = 0] = counts?.rows[0]?.map(Number) ?? [];
  const keyFaults = await findKeyFaults(landing, currentRows, key);

  if (increment && keyFaults.length > 0) throw new NeedsFullRead("the key does not tell the changed rows apart");
  if (increment && current !== (increment.publisherRows ?? current)) {
    throw new NeedsFullRead("the publisher's count shows that rows were deleted");
  }
  const before = current - added + removed;
  if (removed * 2 > before) {
    // A changed row is not a removed one. Keys that the publisher renumbers say nothing, so then only the net counts.
    const keys = `select ${columnList(key)} from ${into} where`;
    const vanished = key.some((column) => column.volatile)
      ? removed - added
      : await countRows(
          connection,
          `(${keys} _valid_to = ${loadedAt} except all ${keys} _valid_from = ${loadedAt}) as gone`,
        );
    guardShrinking(landing, vanished, before);
  }
  return { added, removed, total, keyFaults };
}
