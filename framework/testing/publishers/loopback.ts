import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export interface LoopbackRequest {
  readonly method: string;
  readonly path: string;
  /** The query string's parameters, and those of a posted form. */
  readonly parameters: URLSearchParams;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

export interface Reply {
  readonly status?: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  /** Drops the connection after half of the body. */
  readonly hangUp?: boolean;
}

/** Answers the requests of one protocol, or returns nothing for a path that is not its own. */
export type Publisher = (request: LoopbackRequest) => Reply | undefined | Promise<Reply | undefined>;

/** Sees each request with the right answer to it, and may return another. */
export type Fault = (request: LoopbackRequest, reply: Reply) => Reply | undefined;

export interface Loopback {
  /** Such as `http://127.0.0.1:40123`. */
  readonly url: string;
  readonly requests: LoopbackRequest[];
  /** The most requests that were open at one time. */
  readonly peakConcurrency: number;
  fault: Fault | undefined;
  close(): Promise<void>;
}

export function jsonReply(value: unknown, init: Omit<Reply, "body"> = {}): Reply {
  const headers = { "content-type": "application/json; charset=utf-8", ...init.headers };
  return { ...init, headers, body: JSON.stringify(value) };
}

export function htmlReply(title: string, init: Omit<Reply, "body"> = {}): Reply {
  const headers = { "content-type": "text/html", ...init.headers };
  return { ...init, headers, body: `<html><head><title>${title}</title></head><body>${title}</body></html>` };
}

/** Applies `fault` to the first `times` requests that `matches` accepts. */
export function faultFor(times: number, matches: (request: LoopbackRequest) => boolean, fault: Fault): Fault {
  let remaining = times;
  return (request, reply) => (matches(request) && remaining-- > 0 ? fault(request, reply) : undefined);
}

/** Serves publishers on a free port of 127.0.0.1. The first that knows a path answers it. */
export async function serveLoopback(
  publishers: Publisher | readonly Publisher[],
  options: { readonly latencyMs?: number; readonly fault?: Fault } = {},
): Promise<Loopback> {
  let open = 0;

  async function answer(incoming: IncomingMessage): Promise<Reply> {
    const request = await readRequest(incoming);
    loopback.requests.push(request);
    if (options.latencyMs) await sleep(options.latencyMs);
    let reply: Reply | undefined;
    for (const publisher of [publishers].flat()) reply ??= await publisher(request);
    reply ??= htmlReply("Not Found", { status: 404 });
    return loopback.fault?.(request, reply) ?? reply;
  }

  const server = createServer((incoming, response) => {
    loopback.peakConcurrency = Math.max(loopback.peakConcurrency, ++open);
    void answer(incoming)
      .catch((error: unknown) => ({ status: 500, body: String(error) }))
      .then((reply) => {
        open--;
        send(response, reply);
      });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const loopback = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [] as LoopbackRequest[],
    peakConcurrency: 0,
    fault: options.fault,
    async close(): Promise<void> {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
  return loopback;
}

async function readRequest(incoming: IncomingMessage): Promise<LoopbackRequest> {
  const { pathname, searchParams: parameters } = new URL(incoming.url ?? "/", "http://127.0.0.1");
  const body = await text(incoming);
  if (incoming.headers["content-type"]?.startsWith("application/x-www-form-urlencoded")) {
    for (const [name, value] of new URLSearchParams(body)) parameters.append(name, value);
  }
  return { method: incoming.method ?? "GET", path: pathname, parameters, headers: incoming.headers, body };
}

function send(response: ServerResponse, reply: Reply): void {
  const body = Buffer.from(reply.body ?? "");
  response.writeHead(reply.status ?? 200, { "content-length": body.length, ...reply.headers });
  if (reply.hangUp) response.write(body.subarray(0, body.length / 2), () => response.destroy());
  else response.end(body);
}
