import { once } from "node:events";
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import pg from "pg";
import { TsdbtError } from "../errors/error.ts";
import type { Connection, Field, Result, TextRow } from "./connection.ts";
import { QueryError } from "./query-error.ts";
import { TextQuery } from "./text-query.ts";

const MAX_PREPARED_STATEMENTS = 200;
const STATUSES = { I: "idle", T: "open", E: "failed" } as const;
/** SQL that may leave something in the session for the next borrower to trip on. */
const LASTING = /\b(?:temp|temporary|pg_temp|set_config)\b/i;
const LASTING_SET = /\b(?:re)?set\s+(?!local\b)/i;

type CopyData = Parameters<Connection["copyFrom"]>[1];

/** A `Connection` on a pg client. */
export class Session implements Connection {
  readonly client: pg.Client;
  /** Why the session can no longer be used. */
  lost: TsdbtError | undefined;
  /** Settings or temporary tables may differ from a new session's. */
  altered = false;
  /** When the running call began. */
  busySinceMs: number | undefined;
  readonly #statementNames = new Map<string, string>();
  #lastTurn: Promise<void> = Promise.resolve();
  #ready = true;
  #onReady: (() => void) | undefined;

  constructor(client: pg.Client) {
    this.client = client;
    client.on("drain", () => this.#becomeReady());
    client.on("error", (error) => this.#lose(error));
    client.on("end", () => this.#lose(new Error("it was closed")));
  }

  get transactionStatus(): Connection["transactionStatus"] {
    // The server rolls back what a lost session left open.
    return this.lost ? "idle" : STATUSES[this.client.getTransactionStatus() ?? "I"];
  }

  query<Row>(sql: string, parameters: readonly unknown[] = []): Promise<Result<Row>> {
    return this.call(sql, async () => {
      const name = parameters.length > 0 ? this.#statementName(sql) : undefined;
      const answer = await this.client.query({ text: sql, values: [...parameters], name });
      // pg answers several statements with a list.
      const result = [answer].flat().at(-1) ?? answer;
      const fields: Field[] = result.fields.map((field) => ({ name: field.name, typeOid: field.dataTypeID }));
      return { rows: result.rows as Row[], fields, command: result.command, rowCount: result.rowCount ?? 0 };
    });
  }

  execute(sql: string): Promise<Result<TextRow>[]> {
    const onCommand = (command: string): void => {
      if (command === "DISCARD" || command === "DEALLOCATE") this.#statementNames.clear();
      if (command === "DISCARD" || (command.endsWith("SET") && LASTING_SET.test(sql))) this.altered = true;
    };
    return this.call(
      sql,
      () => new Promise((resolve, reject) => this.client.query(new TextQuery(sql, onCommand, resolve, reject))),
    );
  }

  copyFrom(sql: string, data: CopyData): Promise<number> {
    let dataFailure: { error: unknown } | undefined;
    async function* chunks(): AsyncIterable<Uint8Array | string> {
      try {
        for await (const chunk of data) if (chunk.length > 0) yield chunk;
      } catch (error) {
        dataFailure = { error };
        throw error;
      }
    }
    return this.call(sql, async () => {
      const { from } = (await import("pg-copy-streams")).default;
      const stream = this.client.query(from(sql));
      await pipeline(chunks, stream);
      return stream.rowCount;
    }).catch((error: unknown) => {
      throw dataFailure ? dataFailure.error : error;
    });
  }

  async *copyTo(sql: string): AsyncIterable<Uint8Array> {
    const { to } = (await import("pg-copy-streams")).default;
    const output = new PassThrough();
    const copied = this.call(sql, async () => {
      // After the reader leaves, the rest is read and dropped, which keeps the session usable.
      for await (const chunk of this.client.query(to(sql))) {
        if (output.destroyed || output.write(chunk)) continue;
        await once(output, "drain").catch(() => {});
      }
    }).then(
      () => output.end(),
      (error: Error) => output.destroy(error),
    );
    try {
      yield* output;
    } finally {
      await copied;
    }
  }

  /** Settles when every call made so far has. */
  settled(): Promise<void> {
    return this.#lastTurn;
  }

  /** Runs one exchange with the server when its turn comes. */
  protected call<T>(sql: string, exchange: () => Promise<T>): Promise<T> {
    const result = this.#lastTurn.then(async () => {
      if (this.lost) throw this.lost;
      this.altered ||= LASTING.test(sql);
      this.#ready = false;
      this.busySinceMs = performance.now();
      try {
        return await exchange();
      } catch (error) {
        throw await this.#explain(sql, error);
      } finally {
        this.busySinceMs = undefined;
      }
    });
    this.#lastTurn = result.then(ignore, ignore);
    return result;
  }

  async #explain(sql: string, error: unknown): Promise<unknown> {
    const refusal = error instanceof pg.DatabaseError ? error : undefined;
    if (refusal?.severity === "FATAL" || refusal?.severity === "PANIC") this.#lose(refusal);
    // pg reports an error before the message that tells the state of the transaction.
    if (!this.#ready && !this.lost) await new Promise<void>((resolve) => (this.#onReady = resolve));
    return this.lost ?? (refusal ? new QueryError(sql, refusal) : error);
  }

  #statementName(sql: string): string | undefined {
    if (!this.#statementNames.has(sql) && this.#statementNames.size < MAX_PREPARED_STATEMENTS) {
      this.#statementNames.set(sql, `tsdbt_${crypto.randomUUID()}`);
    }
    return this.#statementNames.get(sql);
  }

  #becomeReady(): void {
    this.#ready = true;
    this.#onReady?.();
  }

  #lose(cause: Error): void {
    this.lost ??=
      cause instanceof TsdbtError
        ? cause
        : new TsdbtError("connection", `Lost the connection to the database: ${cause.message}`, {
            hint: "Postgres rolls back unfinished work. Check that the server is up, then run the command again.",
            cause,
          });
    this.#becomeReady();
  }
}

function ignore(): void {}
