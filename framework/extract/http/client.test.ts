import { readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Secrets } from "../../errors/secrets.ts";
import { cleanUpLater, createFolder, serveHttp } from "../../testing/index.ts";
import { jsonReply, serveLoopback } from "../../testing/publishers/index.ts";
import { createHttp } from "./client.ts";

const same = (body) => body;

function client(options = {}) {
  const http = createHttp({ secrets: new Secrets(), signal: new AbortController().signal, retries: 1, ...options });
  cleanUpLater(() => http.close());
  return http;
}

async function serve(publisher) {
  const server = await serveLoopback(publisher);
  cleanUpLater(() => server.close());
  return server;
}

test("sends tokens to their own origin only, even when a redirect echoes them", async () => {
  const elsewhere = await serve(() => jsonReply("here"));
  const home = await serve(({ path, parameters }) => ({
    status: 302,
    headers: { location: path === "/a" ? "/b" : `${elsewhere.url}/c?${parameters}` },
  }));
  const url = home.url.replace("//", "//me:pa55@") + "/a";
  expect(await client().json({ url, secretHeaders: { "x-token": "t0ken" }, secretQuery: { key: "k3y" } }, same)).toBe(
    "here",
  );
  const { headers, parameters } = home.requests[1];
  expect([headers["x-token"], headers.authorization, parameters.get("key")]).toEqual([
    "t0ken",
    `Basic ${btoa("me:pa55")}`,
    "k3y",
  ]);
  expect(JSON.stringify([elsewhere.requests[0].headers, String(elsewhere.requests[0].parameters)])).not.toMatch(
    /t0ken|k3y|Basic/,
  );
});

test("gives up within bounds, naming the cause and no query", async () => {
  const server = await serve(
    ({ path }) =>
      ({
        "/down": { status: 503 },
        "/loop": { status: 302, headers: { location: "/loop" } },
        "/later": { status: 429, headers: { "retry-after": "86400" } },
        "/cut": { body: '[{"owner": "PRIVATE' },
      })[path],
  );
  const failure = (path) =>
    client()
      .json({ url: `${server.url}${path}?key=k3y` }, same)
      .catch((error) => error.message);
  expect(await failure("/down")).toBe(`${server.url}/down answered 503 (tried 2 times)`);
  expect(await failure("/gone")).toBe(`${server.url}/gone answered 404`);
  expect(await failure("/loop")).toContain("redirects more than 10 times");
  expect(await failure("/later")).toContain("asks us to wait 86400 s");
  expect(await failure("/cut")).toBe(`${server.url}/cut sent JSON that is cut off or malformed (tried 2 times)`);
  expect(server.requests.filter(({ path }) => path === "/gone")).toHaveLength(1);
});

test("waits as long as a 429 asks, until it is interrupted", async () => {
  const server = await serve(() => ({ status: 429, headers: { "retry-after": "30" } }));
  const interrupt = new AbortController();
  const waits = [];
  const http = client({
    signal: interrupt.signal,
    onRetry: (_reason, waitMs) => (waits.push(waitMs), interrupt.abort()),
  });
  await expect(http.json({ url: server.url }, same)).rejects.toThrow("aborted");
  expect(waits).toEqual([30_000]);
});

test("decompresses, and limits the size after decompression", async () => {
  const text = JSON.stringify("x".repeat(2 ** 21));
  const server = await serve(({ path }) => ({
    headers: { "content-encoding": path.slice(1) },
    body: path === "/br" ? brotliCompressSync('"small"') : gzipSync(text),
  }));
  expect(await client().json({ url: `${server.url}/br` }, same)).toBe("small");
  expect(await client().text({ url: `${server.url}/gzip` }, same)).toBe(text);
  await expect(client({ maxBodyBytes: 2 ** 20 }).text({ url: `${server.url}/gzip` }, same)).rejects.toThrow(
    "over 1 MiB",
  );
});

test("gives up on a server that stays silent", async () => {
  const { url } = await serveHttp(() => {});
  await expect(client({ retries: 0, timeoutSeconds: 0.1 }).text({ url }, same)).rejects.toThrow(/Timeout/i);
});

test("downloads again after a break, and not at all for a known ETag", async () => {
  let tries = 0;
  const server = await serve(({ headers }) =>
    headers["if-none-match"] === '"1"'
      ? { status: 304 }
      : { body: "whole file", headers: { etag: '"1"' }, hangUp: ++tries === 1 },
  );
  const path = join(createFolder().dir, "file");
  const to = await open(path, "a+");
  cleanUpLater(() => to.close());
  const { etag } = await client().download({ url: server.url, to });
  expect(readFileSync(path, "utf8")).toBe("whole file");
  expect(await client().download({ url: server.url, to, ifNoneMatch: etag })).toMatchObject({ unchanged: true });
});
