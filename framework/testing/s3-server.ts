import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { AwsClient } from "aws4fetch";
import { inject } from "vitest";
import { cleanUpLater } from "./cleanup.ts";
import { eventually } from "./test-command.ts";

/** Where .ci/run installs it. */
const INSTALL_DIR = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tsdbt/seaweedfs/bin");
const PROGRAM = [...(process.env.PATH ?? "").split(delimiter), INSTALL_DIR]
  .map((dir) => join(dir, "weed"))
  .find((path) => existsSync(path));
const PARTS = ["master", "volume", "filer", "s3"];
const PORT_FLAGS = PARTS.flatMap((part) => [`-${part}.port`, `-${part}.port.grpc`]);

/** In CI, a missing server is a failure and not a reason to skip. */
export const testsS3 = PROGRAM !== undefined || Boolean(process.env.CI);

export interface S3Server {
  readonly url: string;
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  /** A signed request for `/bucket/key`. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
}

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** SeaweedFS with one empty bucket. By default it would listen on the machine's public address. */
export async function startS3(bucket: string): Promise<S3Server> {
  if (PROGRAM === undefined) throw new Error("These tests need SeaweedFS's `weed` on PATH. .ci/run installs it.");
  const dir = mkdtempSync(join(inject("scratchDir"), "s3-"));
  const keys = { accessKeyId: "TESTACCESSKEY", secretAccessKey: `test/${crypto.randomUUID()}+key` };
  const credentials = [{ accessKey: keys.accessKeyId, secretKey: keys.secretAccessKey }];
  const identities = [{ name: "test", credentials, actions: ["Admin", "Read", "List", "Write"] }];
  writeFileSync(join(dir, "keys.json"), JSON.stringify({ identities }));
  const ports = await freePorts(PORT_FLAGS.length);
  const flags = [
    "-ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none",
    "-s3 -s3.config=keys.json -s3.iam=false -s3.port.iceberg=0 -s3.localSocket=s3.sock -filer.localSocket=filer.sock",
    "-dir=. -master.volumeSizeLimitMB=256 -volume.max=32 -volume.minFreeSpace=0 -volume.preStopSeconds=0",
    ...PORT_FLAGS.map((flag, index) => `${flag}=${ports[index]}`),
  ].flatMap((line) => line.split(" "));
  const child = spawn(PROGRAM, ["-logtostderr", "server", ...flags], { cwd: dir, env: { HOME: dir, TMPDIR: dir } });
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log = (log + text).slice(-4000)));
  const ended = once(child, "close");
  const portOf = (flag: string): number | undefined => ports[PORT_FLAGS.indexOf(flag)];
  cleanUpLater(async () => {
    child.kill("SIGKILL");
    await ended;
    // No flag moves these sockets.
    for (const part of PARTS)
      rmSync(`/tmp/seaweedfs-${part}-grpc-${portOf(`-${part}.port.grpc`)}.sock`, { force: true });
  });

  const url = `http://127.0.0.1:${portOf("-s3.port")}`;
  const client = new AwsClient({ ...keys, service: "s3", region: "us-east-1", retries: 0 });
  const server: S3Server = { url, ...keys, fetch: (path, init) => client.fetch(url + path, init) };
  await eventually(async () => {
    if (child.exitCode !== null) throw new Error(`SeaweedFS ended:\n${log}`);
    return (await server.fetch(`/${bucket}`, { method: "PUT" }).catch(() => undefined))?.ok;
  });
  return server;
}
