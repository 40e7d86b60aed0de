import { createHash } from "node:crypto";
import type { Dispatcher } from "undici";
import * as z from "zod";
import { TsdbtError } from "../../errors/error.ts";
import type { Secrets } from "../../errors/secrets.ts";
import type { Environment } from "../../invocation.ts";
import { exchange, type Answer } from "./exchange.ts";
import { HttpStatusError, TransientError, type Download, type DownloadRequest } from "./http.ts";
import type { Http, HttpRequest, HttpResponse } from "./http.ts";
import { DEFAULT_RETRIES, retryAfterMs, withRetries, type RetryOptions } from "./retry.ts";

export const DEFAULT_TIMEOUT_SECONDS = 120;
const MEBIBYTE = 2 ** 20;
const MAX_BODY_BYTES = 256 * MEBIBYTE;
const MAX_DOWNLOAD_BYTES = 128 * 1024 * MEBIBYTE;

export interface HttpOptions extends Pick<RetryOptions, "signal" | "onRetry"> {
  readonly secrets: Secrets;
  readonly retries?: number;
  /** The longest silence, before or within an answer. */
  readonly timeoutSeconds?: number;
  /** For `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
  readonly env?: Environment;
  /** Keeps the publisher's words out of errors, where they could hold excluded values. */
  readonly discreet?: boolean;
  /** For an answer that is held in memory, after decompression. */
  readonly maxBodyBytes?: number;
}

export interface HttpClient extends Http {
  close(): Promise<void>;
}

export function createHttp(options: HttpOptions): HttpClient {
  const { secrets, retries = DEFAULT_RETRIES, onRetry, maxBodyBytes = MAX_BODY_BYTES } = options;
  const timeoutMs = (options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
  let connecting: Promise<Dispatcher> | undefined;

  async function send<T>(request: HttpRequest, consume: (answer: Answer) => Promise<T>): Promise<T> {
    // Loaded here, since a local file needs no undici.
    connecting ??= import("./dispatcher.ts").then(({ createDispatcher }) => createDispatcher(options.env ?? {}));
    const dispatcher = await connecting;
    const signal = request.signal ? AbortSignal.any([options.signal, request.signal]) : options.signal;
    return withRetries({ retries, signal, onRetry }, async () => {
      const answer = await exchange(request, { dispatcher, secrets, signal, timeoutMs });
      if (answer.status === 200 || request.acceptStatuses?.includes(answer.status)) return consume(answer);
      const reason = reasonIn(await textOf(answer, maxBodyBytes).catch(() => ""), options.discreet);
      throw statusError(request, answer, secrets.redact(reason).slice(0, 300));
    });
  }

  function readText<T>(request: HttpRequest, read: (body: string, answer: Answer) => T): Promise<T> {
    return send(request, async (answer) => {
      const body = await textOf(answer, maxBodyBytes);
      try {
        return await read(body, answer);
      } catch (error) {
        if (!(error instanceof z.ZodError)) throw error;
        const details = error.issues.slice(0, 3).map((issue) => `${issue.path.join(".") || "body"}: ${issue.message}`);
        throw new TransientError(`${answer.address} sent an answer of the wrong shape`, { details });
      }
    });
  }

  return {
    text: (request, read) => readText(request, (body, answer) => read(body, responseOf(answer))),
    json: (request, read) => readText(request, (body, answer) => read(jsonOf(body, answer), responseOf(answer))),
    download(request) {
      const condition = request.ifNoneMatch === undefined ? undefined : { "if-none-match": request.ifNoneMatch };
      const acceptStatuses = [...(request.acceptStatuses ?? []), ...(condition ? [304] : [])];
      const headers = { ...request.headers, ...condition };
      return send({ ...request, headers, acceptStatuses }, (answer) => save(request, answer));
    },
    async close() {
      await (await connecting)?.destroy();
    },
  };
}

function responseOf({ status, headers }: Answer): HttpResponse {
  return { status, headers };
}

async function* within(answer: Answer, maxBytes: number): AsyncIterable<Buffer> {
  const announced = Number(answer.headers["content-length"] ?? 0);
  let received = 0;
  for await (const chunk of answer.body) {
    received += chunk.length;
    if (Math.max(announced, received) > maxBytes) {
      throw new TsdbtError("publisher", `The answer from ${answer.address} is over ${maxBytes / MEBIBYTE} MiB.`, {
        hint: "Ask for less at a time, for instance with a smaller `page_size`.",
      });
    }
    yield chunk;
  }
}

async function textOf(answer: Answer, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const chunk of within(answer, maxBytes)) chunks.push(chunk);
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function jsonOf(body: string, answer: Answer): unknown {
  return body === "" && answer.status !== 200 ? undefined : parseJson(body, answer.address);
}

/** For a `read` callback that must see the text first. What is not JSON is asked for again. */
export function parseJson(body: string, address: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    // The parser's own message quotes the text, which may hold excluded values.
    const what = /^\s*</.test(body) ? "an HTML page instead of JSON" : "JSON that is cut off or malformed";
    throw new TransientError(`${address} sent ${what}`);
  }
}

async function save(request: DownloadRequest, answer: Answer): Promise<Download> {
  const response = responseOf(answer);
  const { etag } = answer.headers;
  if (answer.status === 304)
    return { ...response, unchanged: true, etag: etag ?? request.ifNoneMatch, sha256: undefined };
  const hash = createHash("sha256");
  await request.to.truncate();
  for await (const chunk of within(answer, MAX_DOWNLOAD_BYTES)) {
    hash.update(chunk);
    await request.to.appendFile(chunk);
  }
  await request.verify?.(response);
  return { ...response, unchanged: false, etag, sha256: hash.digest("hex") };
}

const errorBody = z.object({ message: z.string() }).or(z.object({ error: z.string() }));

/** What an error's body says, if it says it briefly. */
function reasonIn(body: string, discreet = false): string {
  if (discreet || /^\s*</.test(body)) return "";
  try {
    const parsed = errorBody.safeParse(JSON.parse(body)).data;
    if (parsed === undefined) return "";
    return "message" in parsed ? parsed.message : parsed.error;
  } catch {
    return body.trim().split("\n", 1)[0] ?? "";
  }
}

function statusError(request: HttpRequest, answer: Answer, reason: string): TsdbtError {
  const { status } = answer;
  const message = `${answer.address} answered ${status}${reason && `: ${reason}`}`;
  const waitMs = retryAfterMs(answer.headers["retry-after"]);
  if (status === 202 || status === 429) return new TransientError(message, { waitMs: waitMs ?? 0 });
  const passing = status === 408 || (status >= 500 && status !== 501) || request.retryStatuses?.includes(status);
  return passing ? new TransientError(message, { waitMs }) : new HttpStatusError(status, message);
}
