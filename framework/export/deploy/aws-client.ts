import { createHash } from "node:crypto";
import { setMaxListeners } from "node:events";
import { AwsV4Signer } from "aws4fetch";
import type { Dispatcher } from "undici";
import { TsdbtError } from "../../errors/error.ts";
import { decode } from "../../extract/formats/xlsx/xml.ts";
import { DEFAULT_TIMEOUT_SECONDS } from "../../extract/http/client.ts";
import { createDispatcher } from "../../extract/http/dispatcher.ts";
import { addressOf, networkError } from "../../extract/http/exchange.ts";
import { TransientError } from "../../extract/http/http.ts";
import { retryAfterMs, withRetries } from "../../extract/http/retry.ts";
import type { Invocation } from "../../invocation.ts";
import type { Bucket } from "./settings.ts";

const PASSING_CODES = /^(RequestTimeout|Throttling|SlowDown|InternalError|TooManyInvalidationsInProgress|BadDigest)$/;
const AGAIN = "Check the endpoint, or deploy again later. `retries:` allows more tries.";
const HINTS: Readonly<Record<string, string>> = {
  AccessDenied: "Check that the keys may list the bucket and get, put and delete its objects.",
  InvalidAccessKeyId: "Check the access key.",
  NoSuchBucket: "Create the bucket, or correct its name.",
  RequestTimeTooSkewed: "Set this machine's clock.",
  SignatureDoesNotMatch: "Check the secret key and the region.",
};

export interface AwsRequest {
  readonly service?: "s3" | "cloudfront";
  readonly method: "GET" | "HEAD" | "PUT" | "POST" | "DELETE";
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Buffer | string;
  /** A missing key is an answer and not a failure. */
  readonly mayBeMissing?: boolean;
}

export interface AwsAnswer {
  readonly status: number;
  readonly headers: Dispatcher.ResponseData["headers"];
  readonly text: string;
}

/** What each element of that name holds. These APIs' answers are flat, and escape every `<` in their text. */
export function elements(xml: string, tag: string): string[] {
  return Array.from(xml.matchAll(new RegExp(`<${tag}>([^]*?)</${tag}>`, "g")), ([, inner = ""]) => inner);
}

export function elementText(xml: string, tag: string): string {
  return decode(elements(xml, tag)[0] ?? "");
}

/** Signs requests, and sends each again while its failure may pass. */
export class AwsClient {
  readonly #bucket: Bucket;
  readonly #invocation: Invocation;
  readonly #dispatcher: Dispatcher;
  readonly #signingKeys = new Map<string, ArrayBuffer>();

  constructor(bucket: Bucket, invocation: Invocation) {
    this.#bucket = bucket;
    this.#invocation = invocation;
    this.#dispatcher = createDispatcher(invocation.env);
    // Each request under way listens for Ctrl-C, and Node takes more than ten listeners for a leak.
    setMaxListeners(0, invocation.signal);
  }

  send(request: AwsRequest): Promise<AwsAnswer> {
    const { signal, emit } = this.#invocation;
    const onRetry = (reason: string): void => emit({ kind: "log", level: "debug", message: `${reason}; trying again` });
    return withRetries({ retries: this.#bucket.retries, signal, onRetry }, async () =>
      this.#check(request, await this.#exchange(request)),
    );
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  async #exchange({ service = "s3", method, url, headers, body }: AwsRequest): Promise<AwsAnswer> {
    const { credentials, region, location } = this.#bucket;
    // With the body's hash under the signature, the server refuses bytes that were changed on the way.
    const hash = createHash("sha256").update(body ?? "");
    const signed = await new AwsV4Signer({
      ...credentials,
      service,
      region: service === "s3" ? region : "us-east-1",
      method,
      url,
      headers: { ...headers, "x-amz-content-sha256": hash.digest("hex") },
      cache: this.#signingKeys,
    }).sign();
    const { origin, pathname, search } = new URL(url);
    try {
      const response = await this.#dispatcher.request({
        origin,
        path: pathname + search,
        method,
        headers: Object.fromEntries(signed.headers),
        body,
        signal: this.#invocation.signal,
        headersTimeout: DEFAULT_TIMEOUT_SECONDS * 1000,
        bodyTimeout: DEFAULT_TIMEOUT_SECONDS * 1000,
      });
      return { status: response.statusCode, headers: response.headers, text: await response.body.text() };
    } catch (cause) {
      const error = networkError(`Cannot reach ${origin}`, cause);
      throw error instanceof TransientError ? new TransientError(error.message, { hint: AGAIN, location }) : error;
    }
  }

  #check({ method, url, mayBeMissing }: AwsRequest, answer: AwsAnswer): AwsAnswer {
    const { status, headers, text } = answer;
    // Joining an upload's parts can fail after its status line has been sent.
    const isError = status >= 300 || (method === "POST" && text.includes("<Error>"));
    if (!isError) return answer;
    const code = elementText(text, "Code");
    if (status === 404 && mayBeMissing && code !== "NoSuchBucket") return answer;
    const reason = this.#invocation.secrets.redact(`${code} ${elementText(text, "Message")}`.trim()).slice(0, 300);
    const message = `${method} ${addressOf(url)} answered ${status}${reason && `: ${reason}`}`;
    const { location, region } = this.#bucket;
    if (status === 408 || status === 429 || (status >= 500 && status !== 501) || PASSING_CODES.test(code)) {
      const waitMs = retryAfterMs(headers["retry-after"]?.toString());
      throw new TransientError(message, { hint: AGAIN, location, waitMs });
    }
    const actual = headers["x-amz-bucket-region"]?.toString() ?? region;
    const hint = actual === region ? HINTS[code] : `Set \`region: ${actual}\`.`;
    throw new TsdbtError("publisher", message, { hint, location });
  }
}
