import type { Connection } from "../../database/connection.ts";
import type { LockWaitOptions } from "../../database/publish/options.ts";
import type { State } from "../../database/state/open-state.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import type { Report } from "../open-source.ts";
import type { ExtractTable } from "../settings.ts";
import type { LoadEntry } from "../store/load-log.ts";
import type { RawTable } from "../store/raw-table.ts";

/** One run's hold on one raw table: its lock is taken and its log entry is open. */
export interface Landing {
  readonly invocation: Invocation;
  readonly connection: Connection;
  readonly state: State;
  readonly table: ExtractTable;
  /** As it was when the lock was taken. */
  readonly raw: RawTable;
  readonly entry: LoadEntry;
  readonly report: Report;
}

/** What publishing did to the current rows. */
export interface Change {
  readonly added: number;
  readonly removed: number;
  /** All rows now in the table, history included. */
  readonly total: number;
}

/** An incremental read turned out not to be enough. */
export class NeedsFullRead extends Error {}

export function lockWaitOf({ invocation, report }: Landing): LockWaitOptions {
  return { signal: invocation.signal, onWait: (note) => report.progress({ note }) };
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function guardShrinking({ invocation, table }: Landing, removed: number, current: number): void {
  if (removed * 2 <= current || invocation.flags.force) return;
  const loss = `${removed.toLocaleString("en-US")} of its ${counted(current, "current row")}`;
  throw new TsdbtError("data", `This load of ${table.name} would remove ${loss}, so it was not published.`, {
    hint: `If the publisher means it, run: tsdbt extract --select source:${table.name} --force`,
  });
}
