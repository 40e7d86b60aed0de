import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { cleanUpLater } from "./cleanup.ts";

export interface TestServer {
  /** Without a trailing slash. */
  readonly url: string;
  /** Every address asked for so far. */
  readonly requests: URL[];
}

/** An HTTP server on a free loopback port, closed after the test. */
export async function serveHttp(
  respond: (request: IncomingMessage, response: ServerResponse, url: URL) => unknown,
): Promise<TestServer> {
  const requests: URL[] = [];
  const server = createServer((request, response) => {
    const asked = new URL(request.url ?? "/", `http://${request.headers.host}`);
    requests.push(asked);
    respond(request, response, asked);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUpLater(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}
