import type { FileHandle } from "node:fs/promises";
import { TsdbtError, type ErrorFields } from "../../errors/error.ts";

export interface HttpRequest {
  readonly url: string;
  /** Added to the URL's own query. */
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly headers?: Readonly<Record<string, string>>;
  /** Sent by POST, as a form. */
  readonly form?: Readonly<Record<string, string>>;
  /** Sent by POST, as JSON. */
  readonly json?: unknown;
  /** Tokens and keys. They are hidden in all output and sent to the URL's own origin only. */
  readonly secretHeaders?: Readonly<Record<string, string | undefined>>;
  readonly secretQuery?: Readonly<Record<string, string | undefined>>;
  /** Statuses other than 200 that the caller will read itself, such as 204 or 400. */
  readonly acceptStatuses?: readonly number[];
  /** Statuses to try again besides 202, 408, 429 and 5xx. */
  readonly retryStatuses?: readonly number[];
  /** Abandons this request, for instance one made ahead of need. */
  readonly signal?: AbortSignal;
}

export interface HttpResponse {
  readonly status: number;
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string | undefined>>;
}

export interface DownloadRequest extends HttpRequest {
  /** A file open for appending, whose content is replaced. It need not have a name. */
  readonly to: FileHandle;
  /** If the server still has this ETag, nothing is downloaded. */
  readonly ifNoneMatch?: string;
  /** Looks at the finished file. Throw `TransientError` to download it again. */
  readonly verify?: (response: HttpResponse) => void | Promise<void>;
}

export interface Download extends HttpResponse {
  /** The server answered 304, and no file was written. */
  readonly unchanged: boolean;
  readonly etag: string | undefined;
  /** Of the file's content, in hex. Absent if `unchanged`. */
  readonly sha256: string | undefined;
}

/**
 * Requests that are tried again, within bounds, after network errors, time-outs, throttling and server errors.
 * `read` runs inside that loop: a `TransientError` or a failed zod parse in it asks again, and any other error is final.
 */
export interface Http {
  /** HTML or cut-off JSON is asked for again. An empty body under an accepted status is `undefined`. */
  json<T>(request: HttpRequest, read: (body: unknown, response: HttpResponse) => T): Promise<T>;
  text<T>(request: HttpRequest, read: (body: string, response: HttpResponse) => T): Promise<T>;
  /** Streams to a file. */
  download(request: DownloadRequest): Promise<Download>;
}

/** A failure that may pass if the request is made again. */
export class TransientError extends TsdbtError {
  /** How long the publisher asked us to wait. */
  readonly waitMs: number | undefined;

  constructor(message: string, fields: ErrorFields & { readonly waitMs?: number } = {}) {
    super("publisher", message, fields);
    this.waitMs = fields.waitMs;
  }
}

/** A status that asking again will not change. */
export class HttpStatusError extends TsdbtError {
  readonly status: number;

  constructor(status: number, message: string, fields: ErrorFields = {}) {
    super("publisher", message, fields);
    this.status = status;
  }
}

/** The data changed under a read. Thrown from `Source.read`, it starts the whole read again, a bounded number of times. */
export class SourceChangedError extends TsdbtError {
  constructor(message: string, fields: ErrorFields = {}) {
    super("publisher", message, fields);
  }
}
