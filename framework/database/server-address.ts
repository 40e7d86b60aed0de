import { userInfo } from "node:os";
import { parse } from "pg-connection-string";
import { TsdbtError, type SourceLocation } from "../errors/error.ts";
import type { Invocation } from "../invocation.ts";
import type { ServerSettings } from "./target.ts";

/** Settings with the URL, the `PG*` variables and the defaults worked in. */
export interface ServerAddress extends Omit<ServerSettings, "url"> {
  readonly host: string;
  readonly port: number;
  readonly user: string;
  readonly database: string;
  /** Command-line options for the server's session, such as `-c work_mem=1GB`. */
  readonly options?: string;
}

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] as const;

function parseUrl(url: string, location: SourceLocation | undefined): Readonly<Record<string, string | undefined>> {
  try {
    if (!/^postgres(ql)?:\/\//i.test(url)) throw new Error("another scheme");
    // The parser would act on SSL parameters in its own way, so it sees none.
    const [base = "", query] = url.split(/\?(.*)/s);
    // An unescaped / or # in a password would make the rest of it pass for the database's name.
    if (/\/\/[^/#]*[/#].*@/.test(base)) throw new Error("an unescaped password");
    const { host, port, user, password, database } = parse(base);
    const parameters = Object.fromEntries(new URLSearchParams(query));
    const sslmode = parameters.ssl === "true" ? "require" : undefined;
    const dbname = database ?? undefined;
    return { host: host ?? undefined, port: port ?? undefined, user, password, dbname, sslmode, ...parameters };
  } catch {
    // The URL stays out of the message: a password in it could not be told from the rest.
    throw new TsdbtError("project", `${location ? "The target's url" : "DATABASE_URL"} is not a Postgres URL.`, {
      location,
      hint: "Write it as postgres://user:password@host:5432/database, with # / ? @ % in a password percent-encoded.",
    });
  }
}

/** As in psql, a field wins over the URL, and the URL over the variables. `location` is that of the target, if a file has it. */
export function resolveServer(
  settings: ServerSettings,
  { env, secrets }: Invocation,
  location?: SourceLocation,
): ServerAddress {
  const url = settings.url === undefined ? {} : parseUrl(settings.url.trim(), location);
  const read = (key: string, variable = `PG${key.toUpperCase()}`): string | undefined =>
    url[key] || env[variable] || undefined;
  const password = settings.password || read("password");

  const givenMode = settings.sslmode ?? read("sslmode") ?? "prefer";
  const sslmode = SSL_MODES.find((mode) => mode === givenMode);
  if (sslmode === undefined) {
    throw new TsdbtError("project", `There is no sslmode '${givenMode}'.`, {
      location,
      hint: `Use ${SSL_MODES.join(", ")}.`,
    });
  }
  const port = settings.port ?? Number(read("port") ?? 5432);
  if (!Number.isInteger(port) || port < 1 || port > 65_535) {
    throw new TsdbtError("project", "The database's port must be a number from 1 to 65535.", { location });
  }
  const user = settings.user || (read("user") ?? (env.USER || userInfo().username));
  const database = settings.database || (read("dbname", "PGDATABASE") ?? user);
  for (const each of [settings.password, url.password, env.PGPASSWORD])
    secrets.addPassword(each ?? "", [user, database]);
  return {
    ...settings,
    host: settings.host || (read("host") ?? "localhost"),
    port,
    user,
    password,
    database,
    options: read("options"),
    applicationName: settings.applicationName ?? read("application_name", "PGAPPNAME"),
    connectTimeoutSeconds: settings.connectTimeoutSeconds ?? Number(read("connect_timeout") ?? 10),
    sslmode,
    sslcert: settings.sslcert ?? read("sslcert"),
    sslkey: settings.sslkey ?? read("sslkey"),
    sslrootcert: settings.sslrootcert ?? read("sslrootcert"),
  };
}

export function describeServer({ database, host, port, user }: ServerAddress): string {
  return `database ${database} on ${host}:${port} as ${user}`;
}
