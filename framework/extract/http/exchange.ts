import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import type { Dispatcher } from "undici";
import { TsdbtError } from "../../errors/error.ts";
import type { Secrets } from "../../errors/secrets.ts";
import { TransientError, type HttpRequest, type HttpResponse } from "./http.ts";

const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const DECODERS: Readonly<Record<string, () => Transform>> = {
  gzip: createUnzip,
  "x-gzip": createUnzip,
  deflate: createUnzip,
  br: createBrotliDecompress,
};

export interface Answer extends HttpResponse {
  /** The address as errors show it. */
  readonly address: string;
  /** Decompressed. */
  readonly body: AsyncIterable<Buffer>;
}

export interface Transport {
  readonly dispatcher: Dispatcher;
  readonly secrets: Secrets;
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
}

/** Without the query and the password, either of which may be secret. */
export function addressOf(url: string | URL): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

/** One try at a request, following its redirects. */
export async function exchange(request: HttpRequest, transport: Transport): Promise<Answer> {
  const home = webUrl(request.url);
  for (const [name, value] of definedEntries(request.query)) home.searchParams.set(name, value);
  const secretQuery = definedEntries(request.secretQuery);
  const secretHeaders = [...basicAuthorization(home, transport.secrets), ...definedEntries(request.secretHeaders)];
  for (const [, secret] of [...secretQuery, ...secretHeaders]) transport.secrets.add(secret);
  const openHeaders = definedEntries(request.headers).map(([name, value]) => [name.toLowerCase(), value] as const);

  let url = new URL(home);
  let payload = payloadOf(request);
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const trusted = isSameService(url, home);
    for (const [name, secret] of secretQuery) {
      // A redirect may echo our query, so the secret is taken out as well as not put in.
      if (trusted) url.searchParams.set(name, secret);
      else if (url.searchParams.get(name) === secret) url.searchParams.delete(name);
    }
    const headers = {
      "user-agent": "tsdbt",
      "accept-encoding": "gzip, br",
      ...(payload && { "content-type": payload.type }),
      ...Object.fromEntries(openHeaders.filter(([name]) => trusted || !["authorization", "cookie"].includes(name))),
      ...(trusted && Object.fromEntries(secretHeaders)),
    };
    const address = addressOf(url);
    const response = await transport.dispatcher
      .request({
        origin: url.origin,
        path: url.pathname + url.search,
        method: payload ? "POST" : "GET",
        body: payload?.text,
        headers,
        signal: transport.signal,
        headersTimeout: transport.timeoutMs,
        bodyTimeout: transport.timeoutMs,
      })
      .catch((error: unknown) => {
        throw networkError(`Cannot reach ${address}`, error);
      });
    const received = Object.fromEntries(Object.entries(response.headers).map(([name, value]) => [name, String(value)]));
    if (!REDIRECT_STATUSES.has(response.statusCode) || received.location === undefined) {
      const body = decode(response.body, received["content-encoding"], address);
      return { status: response.statusCode, headers: received, address, body };
    }
    await response.body.dump();
    url = webUrl(received.location, url);
    if (response.statusCode === 303) payload = undefined;
  }
  throw new TsdbtError("publisher", `${addressOf(home)} redirects more than ${MAX_REDIRECTS} times.`);
}

/** The same origin, or the same host after a move from http to https. */
function isSameService(url: URL, home: URL): boolean {
  return url.origin === home.origin || (url.protocol === "https:" && url.host === home.host);
}

function webUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  const subject = base ? `${addressOf(base)} redirects to an address that` : `'${text.replace(/\?.*|[^/]*@/gs, "")}'`;
  throw new TsdbtError("publisher", `${subject} is not an http or https URL.`);
}

function definedEntries(values: HttpRequest["query"] = {}): [string, string][] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
}

function basicAuthorization(url: URL, secrets: Secrets): [string, string][] {
  if (url.username === "" && url.password === "") return [];
  const password = decodeURIComponent(url.password);
  secrets.add(password);
  return [
    ["authorization", `Basic ${Buffer.from(`${decodeURIComponent(url.username)}:${password}`).toString("base64")}`],
  ];
}

function payloadOf(request: HttpRequest): { type: string; text: string } | undefined {
  if (request.json !== undefined) return { type: "application/json", text: JSON.stringify(request.json) };
  if (request.form === undefined) return undefined;
  return { type: "application/x-www-form-urlencoded", text: new URLSearchParams(request.form).toString() };
}

async function* decode(body: Readable, encoding: string | undefined, address: string): AsyncIterable<Buffer> {
  const decoder = DECODERS[encoding?.toLowerCase() ?? ""];
  try {
    // The pipeline's failure also ends the iteration, which reports it.
    yield* decoder ? pipeline(body, decoder(), () => {}) : body;
  } catch (error) {
    throw networkError(`The answer from ${address} broke off`, error);
  }
}

export function networkError(what: string, error: unknown): TsdbtError {
  const { code = "", message } = error as NodeJS.ErrnoException;
  const text = `${what}: ${message || code}`;
  const lasting = /CERT|SSL|SELF_SIGNED|UNABLE_TO_VERIFY|INVALID_ARG/.test(String(code));
  return lasting ? new TsdbtError("publisher", text) : new TransientError(text);
}
