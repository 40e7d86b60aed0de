import { withRelationLock } from "../database/advisory-lock.ts";
import { ensureSchema } from "../database/catalog.ts";
import type { Connection, Database } from "../database/connection.ts";
import { openState, type StateOwner } from "../database/state/open-state.ts";
import { TsdbtError } from "../errors/error.ts";
import { treatmentOf } from "../errors/warnings.ts";
import type { Outcome, Task } from "../events.ts";
import type { Invocation } from "../invocation.ts";
import type { Landing } from "./landing/landing.ts";
import type { Report } from "./open-source.ts";
import type { ExtractTable } from "./settings.ts";
import { LoadEntry } from "./store/load-log.ts";
import { readRawTable } from "./store/raw-table.ts";

export interface TableResult {
  readonly message: string;
  readonly isUnchanged?: boolean;
}

export interface TablesRun {
  readonly invocation: Invocation;
  readonly project: StateOwner;
  readonly database: Database;
  readonly tables: readonly ExtractTable[];
}

/** Hashes and conversions must not depend on the server's defaults, and no policy may hide rows from a merge. */
const SESSION_SETTINGS = `set timezone = 'UTC'; set datestyle = 'ISO, MDY'; set extra_float_digits = 1; set jit = off;
  set row_security = off; set default_transaction_isolation = 'read committed'`;

/** Does `work` for each table, a few at a time, as tasks. One that fails does not stop the others. */
export async function runTables(
  { invocation, database, tables }: TablesRun,
  label: string,
  work: (table: ExtractTable, report: Report) => Promise<TableResult>,
): Promise<Map<string, Outcome>> {
  const { emit, flags, signal } = invocation;
  const outcomes = new Map<string, Outcome>();
  const waiting = [...tables];
  // A database that cannot be reached is one error, not one for each table.
  if (tables.length > 0) await database.withConnection(async () => {});
  emit({ kind: "planned", taskCount: tables.length });

  async function runOne(table: ExtractTable, task: Task): Promise<Omit<Outcome, "durationMs">> {
    if (flags.failFast && [...outcomes.values()].some(({ status }) => status === "error")) {
      return { status: "skipped", message: "an earlier table failed" };
    }
    const notes = new Set<string>();
    let hasWarned = false;
    emit({ kind: "started", task });
    try {
      const { message, isUnchanged } = await work(table, {
        progress: (progress) => emit({ kind: "progress", task, ...progress }),
        note: (note) => notes.add(note),
        warn(note) {
          hasWarned = true;
          notes.add(note);
        },
      });
      if (hasWarned) return { status: treatmentOf(flags) === "error" ? "fail" : "warn", message, notes: [...notes] };
      return { status: "success", message, qualifier: isUnchanged ? "unchanged" : undefined, notes: [...notes] };
    } catch (thrown) {
      if (signal.aborted) return { status: "skipped", message: "interrupted" };
      const error = asFailure(thrown);
      return { status: "error", message: error.message, error };
    }
  }

  async function drain(): Promise<void> {
    for (let table = waiting.shift(); table && !signal.aborted; table = waiting.shift()) {
      const task = { id: table.id, name: table.name, label };
      const startedMs = performance.now();
      const outcome = { ...(await runOne(table, task)), durationMs: performance.now() - startedMs };
      outcomes.set(table.id, outcome);
      emit({ kind: "finished", task, outcome });
    }
  }
  await Promise.all(Array.from({ length: Math.min(database.maxConnections, tables.length) }, drain));
  return outcomes;
}

function asFailure(thrown: unknown): TsdbtError {
  if (thrown instanceof TsdbtError) return thrown;
  return new TsdbtError("data", thrown instanceof Error ? thrown.message : String(thrown), { cause: thrown });
}

/** As `runTables`, for work that writes: each table is locked, and a failure is logged after its rollback. */
export function writeTables(
  run: TablesRun,
  label: string,
  work: (landing: Landing) => Promise<TableResult>,
): Promise<Map<string, Outcome>> {
  const { invocation, project, database } = run;

  async function land(connection: Connection, table: ExtractTable, report: Report): Promise<TableResult> {
    await connection.execute(SESSION_SETTINGS);
    const state = await openState(connection, project);
    const entry = await LoadEntry.start(connection, state, table, invocation.id);
    try {
      await ensureSchema(connection, table.relation.schema);
      const raw = await readRawTable(connection, state, table.relation);
      return await work({ invocation, connection, state, table, raw, entry, report });
    } catch (error) {
      const message = invocation.secrets.redact(asFailure(error).message);
      const logFailure = async (): Promise<void> => {
        if (connection.transactionStatus !== "idle") await connection.execute("rollback");
        await (invocation.signal.aborted ? entry.finish("interrupted") : entry.finish("error", { error: message }));
      };
      // With the connection gone this fails too, and the first error is the one that explains.
      await logFailure().catch(() => {});
      throw error;
    }
  }

  return runTables(run, label, (table, report) =>
    database.withConnection((connection) =>
      withRelationLock(
        connection,
        table.relation,
        () => land(connection, table, report),
        (note) => report.progress({ note }),
      ),
    ),
  );
}
