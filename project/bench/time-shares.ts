import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

/** Where a command's wall time went. The three add up to 1. */
export interface Shares {
  /** The project's own SQL: its tables, indexes and tests, and waiting for the disk to take those tables. */
  readonly project: number;
  readonly analyze: number;
  /** All else: proofs, catalog queries, swaps, and any moment at which Postgres had nothing to do. */
  readonly tsdbt: number;
}

const INTERVAL_MS = 100;

const ACTIVITY = String.raw`select case
    when pid in (select pid from pg_stat_progress_analyze) then 'analyze'
    when wait_event in ('DataFileSync', 'DataFileImmediateSync') then 'project'
    when query ~ '^create (table|view|(unique )?index) |^select count\(\*\)(, count| filter)' then 'project'
    else 'tsdbt' end as work
  from pg_stat_activity
  where datname = current_database() and state = 'active' and pid <> pg_backend_pid()
    and backend_type in ('client backend', 'parallel worker')`;

/** Looks at what Postgres is running while `work` lasts. Each look is split evenly among the busy processes. */
export async function withShares<Result>(url: string, work: () => Promise<Result>): Promise<[Result, Shares]> {
  const client = new pg.Client(url);
  await client.connect();
  const looks: (keyof Shares)[][] = [];
  let isRunning = true;
  async function watch(): Promise<void> {
    while (isRunning) {
      const { rows } = await client.query<{ work: keyof Shares }>({ name: "activity", text: ACTIVITY });
      looks.push(rows.length > 0 ? rows.map((row) => row.work) : ["tsdbt"]);
      await sleep(INTERVAL_MS);
    }
  }
  const [result] = await Promise.all([work().finally(() => (isRunning = false)), watch()]).finally(() => client.end());
  const shareOf = (kind: keyof Shares): number =>
    looks.reduce((sum, busy) => sum + busy.filter((each) => each === kind).length / busy.length, 0) / looks.length;
  return [result, { project: shareOf("project"), analyze: shareOf("analyze"), tsdbt: shareOf("tsdbt") }];
}
