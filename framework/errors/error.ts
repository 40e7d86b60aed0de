/** A place in one of the user's files. Lines and columns count from 1. */
export interface SourceLocation {
  /** Relative to the project folder. */
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
}

/** `usage`, `project` and `template` are mistakes found before any work; the rest are work that failed. */
export type ErrorCode = "usage" | "project" | "template" | "database" | "connection" | "data" | "publisher";

export interface ErrorFields {
  readonly location?: SourceLocation;
  /** What to try. */
  readonly hint?: string;
  /** Further lines, such as Postgres's detail or the chain of macro calls. */
  readonly details?: readonly string[];
  readonly cause?: unknown;
}

/** A failure that the user can act on. Anything else that is thrown is a bug of ours. */
export class TsdbtError extends Error {
  readonly code: ErrorCode;
  readonly location: SourceLocation | undefined;
  readonly hint: string | undefined;
  readonly details: readonly string[];

  constructor(code: ErrorCode, message: string, fields: ErrorFields = {}) {
    super(message, { cause: fields.cause });
    this.name = "TsdbtError";
    this.code = code;
    this.location = fields.location;
    this.hint = fields.hint;
    this.details = fields.details ?? [];
  }
}

/** Every mistake that one pass over a project found. */
export class ProjectErrors extends Error {
  readonly errors: readonly TsdbtError[];

  constructor(errors: readonly TsdbtError[]) {
    super(errors.map((error) => error.message).join("\n"));
    this.name = "ProjectErrors";
    this.errors = errors;
  }
}
