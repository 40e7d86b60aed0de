import type { Connection } from "../database/connection.ts";
import { intercept } from "../database/intercept.ts";
import { loadSqlParser } from "../database/query-tree.ts";

interface ParsedStatement {
  readonly stmt: Readonly<Record<string, { readonly kind?: string; readonly concurrent?: boolean } | undefined>>;
  readonly stmt_location?: number;
  readonly stmt_len?: number;
}

const MAY_LEAVE_TRANSACTION = /\b(?:begin|start|commit|end|vacuum|concurrently)\b/i;
const BOUNDARIES = new Set(["TRANS_STMT_BEGIN", "TRANS_STMT_START", "TRANS_STMT_COMMIT"]);

function needsNoTransaction({ stmt }: ParsedStatement, text: string): boolean {
  if (stmt.VacuumStmt) return /\bvacuum\b/i.test(text);
  return Boolean(
    stmt.IndexStmt?.concurrent ?? stmt.DropStmt?.concurrent ?? (stmt.ReindexStmt && /\bconcurrently\b/i.test(text)),
  );
}

/** Users' `begin` and `commit` would publish untested work, so they become blanks, which keeps error positions. */
async function withoutBoundaries(sql: string): Promise<{ sql: string; needsNoTransaction: boolean }> {
  let statements: readonly ParsedStatement[] = [];
  if (MAY_LEAVE_TRANSACTION.test(sql)) {
    const parse = await loadSqlParser();
    try {
      statements = (parse(sql) as { stmts?: ParsedStatement[] }).stmts ?? [];
    } catch {
      // The server explains a syntax error better.
    }
  }
  const boundaries = statements.filter(({ stmt }) => BOUNDARIES.has(stmt.TransactionStmt?.kind ?? ""));
  const bytes = Buffer.from(sql);
  for (const { stmt_location: start = 0, stmt_len: length } of boundaries)
    bytes.fill(" ", start, length ? start + length : undefined);
  return {
    sql: bytes.toString(),
    needsNoTransaction: statements.some((statement) => needsNoTransaction(statement, sql)),
  };
}

export interface TemplateGuard {
  /** Called before SQL that Postgres will not run inside a transaction. By default, what was done so far is committed. */
  readonly leaveTransaction?: () => Promise<void>;
  /** Called before any other SQL, which it may change. */
  readonly prepare?: (sql: string) => Promise<string>;
}

/** The connection as templates and hooks get it: their SQL joins the node's transaction, which begins when needed. */
export class TemplateConnection {
  readonly connection: Connection;
  readonly #session: Connection;
  #used = false;
  #changedSomething = false;

  constructor(session: Connection, guard: TemplateGuard = {}) {
    this.#session = session;
    this.connection = intercept(session, {
      before: async (original, parameters) => {
        this.#used = true;
        this.#changedSomething ||= /\bset_config\b/i.test(original);
        const { sql, needsNoTransaction: outside } = await withoutBoundaries(original);
        if (outside && guard.leaveTransaction) await guard.leaveTransaction();
        if (outside && session.transactionStatus !== "idle") await session.execute("commit");
        if (!outside && session.transactionStatus === "idle") await session.execute("begin");
        // A query with parameters is our own look at the catalog.
        return parameters === undefined ? (guard.prepare?.(sql) ?? sql) : sql;
      },
      after: (command) => {
        this.#changedSomething ||= command !== "SELECT" && command !== "SHOW";
      },
    });
  }

  /** Ends the transaction if all that happened in it was reading, and tells whether that was so. */
  async endIfOnlyRead(): Promise<boolean> {
    if (this.#changedSomething) return false;
    if (!this.#used || this.#session.transactionStatus === "idle") return true;
    const [wrote] = await this.#session.execute("select txid_current_if_assigned() is not null");
    this.#changedSomething = wrote?.rows[0]?.[0] === "t";
    if (!this.#changedSomething) await this.#session.execute("commit");
    return !this.#changedSomething;
  }
}
