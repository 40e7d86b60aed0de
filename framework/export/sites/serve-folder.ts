import { once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import send from "send";
import { TsdbtError } from "../../errors/error.ts";
import { isInside } from "../../manifest/files.ts";
import { contentTypeOf } from "./content-type.ts";

/** Any other name is a foreign page that has pointed its own domain at this machine. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|\[::1\]|([\w-]+\.)*localhost)(:\d+)?$/i;

const HIDDEN = /(^|[/\\])\.(?!well-known\/)/;

export interface FolderServer {
  /** With a trailing slash. */
  readonly url: string;
  close(): void;
}

function refuse(response: ServerResponse, status: number): void {
  response.writeHead(status, { "content-type": "text/plain", allow: "GET, HEAD" }).end(`${STATUS_CODES[status]}\n`);
}

/** `send` keeps a path within the folder, but follows links. */
function leadsOut(dir: string, path: string): boolean {
  const file = join(dir, decodeURIComponent(path));
  return [file, join(file, "index.html")].some(
    (each) => existsSync(each) && !isInside(realpathSync(dir), realpathSync(each)),
  );
}

function respond(dir: string, request: IncomingMessage, response: ServerResponse): void {
  const [path = "/"] = (request.url ?? "/").split("?");
  if (request.method !== "GET" && request.method !== "HEAD") return refuse(response, 405);
  if (!LOOPBACK_HOST.test(request.headers.host ?? "")) return refuse(response, 403);
  try {
    if (leadsOut(dir, path)) return refuse(response, 403);
  } catch {
    return refuse(response, 400);
  }
  send(request, path, { root: dir, dotfiles: HIDDEN.test(decodeURIComponent(path)) ? "ignore" : "allow" })
    .on("headers", (_response, file: string) => {
      response.setHeader("content-type", contentTypeOf(file));
      response.setHeader("cache-control", "no-cache");
      response.setHeader("x-content-type-options", "nosniff");
    })
    .pipe(response);
}

/** Serves a folder's files, with ranges, to this machine alone. Port 0 takes any free one. */
export async function serveFolder(dir: string, port: number): Promise<FolderServer> {
  const server = createServer((request, response) => respond(dir, request, response));
  await once(server.listen(port, "127.0.0.1"), "listening").catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === "EADDRINUSE" ? "is in use" : `cannot be opened (${cause.code})`;
    throw new TsdbtError("usage", `Port ${port} ${why}.`, { hint: "Choose another with --port; 0 takes any.", cause });
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () => server.close().closeAllConnections(),
  };
}
