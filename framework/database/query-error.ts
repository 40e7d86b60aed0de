import { TsdbtError } from "../errors/error.ts";

/** The fields of a Postgres error response. */
export interface PostgresFields {
  readonly message: string;
  readonly code?: string;
  readonly detail?: string;
  readonly hint?: string;
  readonly where?: string;
  readonly position?: string;
}

/** A statement that Postgres refused. */
export class QueryError extends TsdbtError {
  readonly sql: string;
  readonly sqlState: string | undefined;
  /** Index into `sql` of the text that Postgres points at. */
  readonly offset: number | undefined;

  constructor(sql: string, fields: PostgresFields) {
    super("database", fields.message, {
      hint: fields.hint,
      details: [fields.detail, fields.where].filter((line) => line !== undefined),
    });
    this.sql = sql;
    this.sqlState = fields.code;
    // Postgres counts code points from 1; JavaScript counts UTF-16 units from 0.
    this.offset =
      fields.position === undefined
        ? undefined
        : Array.from(sql)
            .slice(0, Number(fields.position) - 1)
            .join("").length;
  }
}
