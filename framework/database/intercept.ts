import type { Connection } from "./connection.ts";

export interface Interceptor {
  /** May do other work on the connection first, and returns the SQL to run. */
  before(sql: string, parameters?: readonly unknown[]): Promise<string>;
  /** Told the command word of each statement that ran. */
  after?(command: string): void;
}

/** The same session, with the SQL of `query` and `execute` passing through `interceptor`. */
export function intercept(connection: Connection, interceptor: Interceptor): Connection {
  return {
    async query<Row>(sql: string, parameters?: readonly unknown[]) {
      const result = await connection.query<Row>(await interceptor.before(sql, parameters), parameters);
      interceptor.after?.(result.command);
      return result;
    },
    async execute(sql) {
      const results = await connection.execute(await interceptor.before(sql));
      for (const result of results) interceptor.after?.(result.command);
      return results;
    },
    copyFrom: (sql, data) => connection.copyFrom(sql, data),
    copyTo: (sql) => connection.copyTo(sql),
    get transactionStatus() {
      return connection.transactionStatus;
    },
  };
}
