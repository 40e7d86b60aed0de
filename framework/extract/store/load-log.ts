import type { Connection } from "../../database/connection.ts";
import type { State } from "../../database/state/open-state.ts";
import { LOADS, SCHEMA_SNAPSHOTS } from "../../database/state/tables/extracts.ts";
import { sqlType } from "../columns/column-type.ts";
import type { ExtractTable } from "../settings.ts";
import type { SchemaSnapshot } from "../snapshot.ts";

export type LoadScope = "full" | "incremental" | "sample" | "schema-only" | "adopt" | "accept" | "purge";

interface Ending {
  /** With its secrets hidden. */
  readonly error?: string;
  readonly change?: { readonly added: number; readonly removed: number };
}

/** One run on one table, filled in as it goes. Use it under the table's lock. */
export class LoadEntry {
  scope: LoadScope | undefined;
  rowsRead: number | undefined;
  editedAt: Date | undefined;
  snapshot: SchemaSnapshot | undefined;
  readonly id: string;
  readonly #connection: Connection;
  readonly #state: State;

  private constructor(connection: Connection, state: State, id: string) {
    this.#connection = connection;
    this.#state = state;
    this.id = id;
  }

  /** Logged before any work, so that a run that is killed leaves a trace. The next run then marks it. */
  static async start(
    connection: Connection,
    state: State,
    table: ExtractTable,
    invocationId: string,
  ): Promise<LoadEntry> {
    const { rows } = await connection.query<{ id: string }>(
      `with killed as (
         update ${state.table(LOADS)} set status = 'interrupted'
         where (project, target, source_name, table_name, status) = ($1, $2, $3, $4, 'running'))
       insert into ${state.table(LOADS)} (project, target, source_name, table_name, invocation_id, mode, status)
       values ($1, $2, $3, $4, $5, $6, 'running') returning load_id::text as id`,
      [state.project, state.target, table.node.sourceName, table.node.name, invocationId, table.mode],
    );
    return new LoadEntry(connection, state, (rows as [{ id: string }])[0].id);
  }

  /** An earlier failure may have quoted a value of one of these columns. */
  async eraseErrorsAbout(columns: readonly string[]): Promise<void> {
    const loads = this.#state.table(LOADS);
    await this.#connection.query(
      `update ${loads} set error = 'Erased by a purge.'
       where (project, source_name, table_name) = (select project, source_name, table_name from ${loads} where load_id = $1::text::bigint)
         and exists (select from unnest($2::text[]) as name where strpos(error, name) > 0)`,
      [this.id, columns],
    );
  }

  async finish(
    status: "success" | "unchanged" | "error" | "interrupted",
    { error, change }: Ending = {},
  ): Promise<void> {
    const columns = this.snapshot?.columns.map((column) => ({
      name: column.name,
      raw_name: column.rawName,
      type: sqlType(column),
      status: column.status,
      description: column.description,
      coded_values: column.codedValues,
    }));
    const values = [this.scope, error, this.rowsRead, change?.added, change?.removed, this.editedAt?.toISOString()];
    await this.#connection.query(
      `with entry as (
         update ${this.#state.table(LOADS)}
         set status = $2, scope = $4, error = $5, rows_read = $6, rows_added = $7, rows_removed = $8,
           publisher_edited_at = $9::text::timestamptz,
           duration_ms = 1000 * extract(epoch from clock_timestamp() - started_at)
         where load_id = $1::text::bigint returning *)
       insert into ${this.#state.table(SCHEMA_SNAPSHOTS)} (load_id, project, target, source_name, table_name, columns)
       select load_id, project, target, source_name, table_name, $3::text::jsonb from entry where $3::text is not null`,
      [this.id, status, columns ? JSON.stringify(columns) : null, ...values.map((value) => value ?? null)],
    );
  }
}
