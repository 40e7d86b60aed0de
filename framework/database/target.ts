/** How to reach a server: a URL, separate fields, or both (the fields win). */
export interface ServerSettings {
  readonly url?: string;
  readonly host?: string;
  readonly port?: number;
  readonly user?: string;
  readonly password?: string;
  readonly database?: string;
  readonly role?: string;
  readonly searchPath?: string;
  readonly connectTimeoutSeconds?: number;
  readonly keepalivesIdleSeconds?: number;
  readonly retries?: number;
  readonly applicationName?: string;
  readonly sslmode?: "disable" | "allow" | "prefer" | "require" | "verify-ca" | "verify-full";
  readonly sslcert?: string;
  readonly sslkey?: string;
  readonly sslrootcert?: string;
}

/** The local database's name and owner, known without opening it. */
export const LOCAL_DATABASE = { database: "tsdbt", user: "postgres" } as const;

/** Where a run builds. */
export interface Target {
  readonly name: string;
  readonly profileName: string;
  readonly origin: "manifest.yml" | "profiles.yml" | "DATABASE_URL" | "local";
  /** Absent for the local database. */
  readonly server: ServerSettings | undefined;
  readonly database: string;
  readonly user: string;
  readonly schema: string;
  readonly schemaPrefix: string;
  readonly threads: number;
}
