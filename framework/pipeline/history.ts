import type { Connection } from "../database/connection.ts";
import { openDatabase } from "../database/open-database.ts";
import { findState, type State } from "../database/state/open-state.ts";
import { RUNS } from "../database/state/tables/builds.ts";
import { LOADS } from "../database/state/tables/extracts.ts";
import { TsdbtError } from "../errors/error.ts";
import type { Invocation } from "../invocation.ts";
import { loadSources } from "../manifest/load-sources.ts";

export interface PastLoad {
  readonly table: string;
  readonly status: string;
  readonly scope: string | null;
  readonly rows_read: number | null;
  readonly rows_added: number | null;
  readonly rows_removed: number | null;
  readonly duration_ms: number | null;
  readonly error: string | null;
}

export interface PastRun {
  readonly id: string;
  readonly command: string;
  readonly status: "running" | "interrupted" | "error" | "success";
  /** ISO 8601, in UTC. */
  readonly started_at: string;
  readonly duration_ms: number | null;
  /** Tasks, by how they ended. */
  readonly counts: Readonly<Record<string, number>>;
  readonly failures: readonly { readonly node_id: string; readonly message: string }[];
  readonly loads: readonly PastLoad[];
}

export interface HistoryOptions {
  /** The start of a run's id. */
  readonly run?: string;
  /** Only runs that asked for this source, or `source.table`. */
  readonly source?: string;
  readonly failed?: boolean;
  readonly limit: number;
}

/** A pipeline's row covers that of its build. An extract alone has no row, and is made up from its loads. */
function historySql(state: State): string {
  return `
    with loads as (
      select *, source_name || '.' || table_name as name from ${state.table(LOADS)} where (project, target) = ($1, $2)
    ), logged as (
      select distinct on (invocation_id) invocation_id, command,
        coalesce(status, case when failures = '[]' then 'success' else 'error' end) as status,
        started_at, finished_at, counts, failures
      from ${state.table(RUNS)} as run where (project, target) = ($1, $2) order by invocation_id, run.status is null
    ), extracts as (
      select invocation_id, coalesce(min(scope) filter (where scope in ('adopt', 'accept', 'purge')), 'extract'),
        coalesce(max(status) filter (where status in ('running', 'interrupted', 'error')), 'success'),
        min(started_at), max(started_at + duration_ms * interval '1 ms'),
        jsonb_build_object(
          'success', count(*) filter (where status = 'success'),
          'unchanged', count(*) filter (where status = 'unchanged'),
          'error', count(*) filter (where status = 'error')),
        coalesce(
          jsonb_agg(jsonb_build_object('node_id', 'source.' || project || '.' || name, 'message', error))
            filter (where status = 'error'),
          '[]')
      from loads where not exists (select from logged where logged.invocation_id = loads.invocation_id)
      group by invocation_id
    ), chosen as (
      select * from (table logged union all table extracts) as runs
      where starts_with(invocation_id, $3) and (status in ('error', 'interrupted') or not $5)
        and ($4::text is null or invocation_id in (select invocation_id from loads where $4 in (source_name, name)))
      order by started_at desc limit $6
    ), details as (
      select invocation_id, json_agg(json_build_object('table', name, 'status', status, 'scope', scope,
        'rows_read', rows_read, 'rows_added', rows_added, 'rows_removed', rows_removed,
        'duration_ms', duration_ms, 'error', error) order by name) as loads
      from loads where invocation_id in (select invocation_id from chosen) group by invocation_id
    )
    select invocation_id as id, command, status,
      to_char(started_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"') as started_at,
      round(1000 * extract(epoch from finished_at - started_at))::float8 as duration_ms,
      counts, failures, coalesce(details.loads, '[]') as loads
    from chosen left join details using (invocation_id) order by chosen.started_at desc`;
}

/** The past runs of this project and target, newest first. */
export async function readHistory(invocation: Invocation, options: HistoryOptions): Promise<PastRun[]> {
  const { run = "", source = null, failed = false, limit } = options;
  const project = await loadSources(invocation);
  async function read(connection: Connection): Promise<PastRun[]> {
    const state = await findState(connection, project);
    if (state === undefined) return [];
    const parameters = [state.project, state.target, run, source, failed, limit];
    return (await connection.query<PastRun>(historySql(state), parameters)).rows;
  }
  const database = openDatabase(project.target, invocation);
  const runs = await database.withConnection(read).finally(() => database.close());
  if (run === "" || runs.length > 0) return runs;
  throw new TsdbtError("usage", `No run's id starts with '${run}'.`, { hint: "`tsdbt history` lists them." });
}
