export interface Field {
  readonly name: string;
  readonly typeOid: number;
}

export interface Result<Row> {
  readonly rows: Row[];
  readonly fields: readonly Field[];
  /** Postgres's command word, such as `INSERT`. */
  readonly command: string;
  readonly rowCount: number;
}

/** Values as Postgres prints them, in column order. */
export type TextRow = (string | null)[];

/**
 * One session, on a server or on PGlite. Calls run in the order made.
 * A statement that Postgres refuses rejects with a `QueryError`.
 */
export interface Connection {
  /** One statement of our own. Rows are objects; booleans, small numbers, arrays and JSON are decoded. */
  query<Row>(sql: string, parameters?: readonly unknown[]): Promise<Result<Row>>;
  /** Any number of statements in one round trip, with one result each and no value decoded. */
  execute(sql: string): Promise<Result<TextRow>[]>;
  /** Feeds a `copy ... from stdin` statement and returns its row count. */
  copyFrom(sql: string, data: Iterable<Uint8Array | string> | AsyncIterable<Uint8Array | string>): Promise<number>;
  /** Streams the output of a `copy ... to stdout` statement. */
  copyTo(sql: string): AsyncIterable<Uint8Array>;
  /** As of the last finished call. */
  readonly transactionStatus: "idle" | "open" | "failed";
}

/** A pool that connects on first use. It may hold a single connection, so never wait for a second while holding one. */
export interface Database {
  readonly kind: "server" | "native" | "pglite";
  /** Which database this is, for people. Holds no password. */
  readonly description: string;
  readonly maxConnections: number;
  /** Lends a connection, and rolls back any transaction that `work` leaves open. */
  withConnection<T>(work: (connection: Connection) => Promise<T>): Promise<T>;
  /** Cancels every running statement. */
  cancel(): Promise<void>;
  close(): Promise<void>;
}
