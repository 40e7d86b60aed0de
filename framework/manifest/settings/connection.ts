import * as z from "zod";
import { resolveServer } from "../../database/server-address.ts";
import type { ServerSettings, Target } from "../../database/target.ts";
import type { SourceLocation } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import { anyShape, wholeNumberShape } from "../check-shape.ts";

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
  const { host, port, database, user } = resolveServer(server, invocation, location);
  return { host: ["127.0.0.1", "::1"].includes(host) ? "localhost" : host, port, database, user };
}
