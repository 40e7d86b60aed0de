import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { TsdbtError } from "../errors/error.ts";
import type { Invocation } from "../invocation.ts";
import type { ServerAddress } from "./server-address.ts";

/** The ways to connect that the `sslmode` allows, in the order to try them. Each mode means what it does to psql. */
export function sslChoices(address: ServerAddress, { env, projectDir }: Invocation): (ConnectionOptions | false)[] {
  const { sslmode } = address;
  if (sslmode === "disable" || address.host.startsWith("/")) return [false];

  function read(key: "sslcert" | "sslkey" | "sslrootcert", usualName: string): Buffer | undefined {
    const given = address[key]?.replace(/^~(?=\/)/, env.HOME ?? "~");
    const path = given ? resolve(projectDir, given) : env.HOME && join(env.HOME, ".postgresql", usualName);
    if (path && existsSync(path)) return readFileSync(path);
    if (given) throw new TsdbtError("project", `The file that ${key} names does not exist: ${path}`);
    return undefined;
  }

  const trustsSystem = address.sslrootcert === "system";
  const ca = trustsSystem ? undefined : read("sslrootcert", "root.crt");
  const checksName = sslmode === "verify-full" || trustsSystem;
  if (sslmode === "verify-ca" && !ca && !trustsSystem) {
    throw new TsdbtError("project", "sslmode verify-ca needs the certificate of an authority.", {
      hint: "Name its file with sslrootcert, or use verify-full with a publicly trusted server.",
    });
  }
  const ssl: ConnectionOptions = {
    // Loading the system's authorities is slow, and of no use when nothing is verified.
    ca: ca ?? (checksName ? undefined : []),
    cert: read("sslcert", "postgresql.crt"),
    key: read("sslkey", "postgresql.key"),
    rejectUnauthorized: checksName || ca !== undefined,
    ...(checksName ? {} : { checkServerIdentity: () => undefined }),
  };
  if (sslmode === "allow") return [false, ssl];
  return (sslmode ?? "prefer") === "prefer" && !trustsSystem ? [ssl, false] : [ssl];
}
