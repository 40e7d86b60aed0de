import { parse } from "pg-connection-string";
import * as z from "zod";
import { LOCAL_DATABASE, type ServerSettings, type Target } from "../../database/target.ts";
import type { SourceLocation } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import { anyShape, wholeNumberShape } from "../check-shape.ts";
import { projectError } from "../problems.ts";

const text = z.union([z.string(), z.number().transform(String)], { error: "must be text" }).nullish();
const count = wholeNumberShape.nullish();

/** One output of `profiles.yml`. */
export const outputShape = z.strictObject({
  type: z.string().optional(),
  host: text,
  port: count,
  user: text,
  password: text,
  pass: text,
  dbname: text,
  database: text,
  schema: text,
  threads: count,
  role: text,
  search_path: text,
  connect_timeout: count,
  keepalives_idle: count,
  retries: count,
  application_name: text,
  sslmode: z.enum(["disable", "allow", "prefer", "require", "verify-ca", "verify-full"]).nullish(),
  sslcert: text,
  sslkey: text,
  sslrootcert: text,
  autocommit: anyShape,
});

/** One of `manifest.yml`'s `targets`. */
export const targetShape = outputShape.extend({ url: text, schema_prefix: text, default: z.boolean().optional() });

export type TargetSpec = z.infer<typeof targetShape>;

export function namesServer(spec: TargetSpec): boolean {
  return Boolean(spec.url ?? spec.host ?? spec.port ?? spec.dbname ?? spec.database);
}

export function serverOf(spec: TargetSpec): ServerSettings {
  const settings = {
    url: spec.url,
    host: spec.host,
    port: spec.port,
    user: spec.user,
    password: spec.password ?? spec.pass,
    database: spec.dbname ?? spec.database,
    role: spec.role,
    searchPath: spec.search_path,
    connectTimeoutSeconds: spec.connect_timeout,
    keepalivesIdleSeconds: spec.keepalives_idle,
    retries: spec.retries,
    applicationName: spec.application_name,
    sslmode: spec.sslmode,
    sslcert: spec.sslcert,
    sslkey: spec.sslkey,
    sslrootcert: spec.sslrootcert,
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => (value ?? "") !== ""));
}

export interface Address extends Pick<Target, "database" | "user"> {
  readonly host: string;
  readonly port: number;
}

/** Where `server` points once libpq's variables fill the gaps. Registers its password as a secret. */
export function addressOf(server: ServerSettings, invocation: Invocation, location?: SourceLocation): Address {
  const { env, secrets } = invocation;
  const url = server.url === undefined ? undefined : parseUrl(server.url, location);
  const user = server.user || url?.user || env.PGUSER || env.USER || LOCAL_DATABASE.user;
  const database = server.database || url?.database || env.PGDATABASE || user;
  for (const password of [server.password, url?.password, env.PGPASSWORD]) {
    // Hiding a password that is also a name would break that name everywhere, and give the password away.
    if (password !== undefined && password !== user && password !== database) secrets.add(password);
  }
  const host = server.host || url?.host || env.PGHOST || "localhost";
  const port = server.port ?? Number(url?.port || env.PGPORT || 5432);
  return { host: ["127.0.0.1", "[::1]", "::1"].includes(host) ? "localhost" : host, port, database, user };
}

function parseUrl(url: string, location: SourceLocation | undefined): ReturnType<typeof parse> {
  // No message quotes the URL: its password could not be told from the rest.
  const invalid = projectError(
    `${location === undefined ? "DATABASE_URL" : "The target's url"} is not a Postgres URL.`,
    location,
    "Write postgres://user:password@host:5432/database, with any of @ : / ? # in the password percent-encoded.",
  );
  if (!/^postgres(ql)?:\/\//i.test(url)) throw invalid;
  try {
    // The parser would open the certificates and warn of the SSL mode, which is for connecting to do.
    return parse(url.replace(/(?<=[?&])ssl\w*=[^&]*/g, ""));
  } catch {
    throw invalid;
  }
}
