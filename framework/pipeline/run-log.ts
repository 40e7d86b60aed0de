import { runTotals } from "../build/ledger.ts";
import { isFailure } from "../build/result.ts";
import type { Connection, Database } from "../database/connection.ts";
import { openState } from "../database/state/open-state.ts";
import { RUNS } from "../database/state/tables/builds.ts";
import type { Outcome } from "../events.ts";
import { ignoreRefusal } from "../export/run-exports.ts";
import type { Invocation } from "../invocation.ts";
import type { Project } from "../manifest/project.ts";

export interface LoggedRun {
  readonly project: Project;
  readonly invocation: Invocation;
  readonly database: Database;
  /** Of each task that has finished, by its id. */
  readonly outcomes: ReadonlyMap<string, Outcome>;
}

/** Keeps a row in the run log for `work`. Use it under the run's locks: any row still running was killed. */
export async function withRunLog(run: LoggedRun, work: () => Promise<void>): Promise<void> {
  const { project, invocation, database, outcomes } = run;
  async function start(connection: Connection): Promise<string> {
    const state = await openState(connection, project);
    await connection.query(
      `with killed as (
         update ${state.table(RUNS)} set status = 'interrupted' where (project, target, status) = ($2, $3, 'running'))
       insert into ${state.table(RUNS)} values ($1, $2, $3, $4, $5::text::timestamptz, null, '{}', '[]', 'running')`,
      [invocation.id, state.project, state.target, invocation.command, invocation.startedAt.toISOString()],
    );
    return state.table(RUNS);
  }
  const runs = await database.withConnection(start).catch(ignoreRefusal);
  if (runs === undefined) return work();
  async function finish(ended: readonly (readonly [string, Outcome])[]): Promise<void> {
    const hasFailed = ended.some(([, outcome]) => isFailure(outcome));
    const status = invocation.signal.aborted ? "interrupted" : hasFailed ? "error" : "success";
    await database.withConnection((connection) =>
      connection.query(
        `update ${runs} set (finished_at, status, counts, failures) = (now(), $2, ${runTotals(invocation, ended)})
         where invocation_id = $1 and status is not null`,
        [invocation.id, status],
      ),
    );
  }
  try {
    await work();
  } catch (error) {
    const failure: Outcome = { status: "error", message: (error as Error).message, durationMs: 0 };
    // With the connection gone this fails too, and the first error is the one that explains.
    await finish([...outcomes, [invocation.command, failure]]).catch(() => {});
    throw error;
  }
  await finish([...outcomes]);
}
