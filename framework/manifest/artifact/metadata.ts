import type { Invocation } from "../../invocation.ts";
import { DBT_VERSION } from "../dbt-version.ts";
import type { Dict } from "../project.ts";

const SCHEMA_PATHS = { manifest: "manifest/v12", "run-results": "run-results/v6", sources: "sources/v3" } as const;

const CUSTOM_ENV_PREFIX = "DBT_ENV_CUSTOM_ENV_";

export interface ArtifactMetadata extends Dict {
  readonly env: Readonly<Record<string, string>>;
}

/** The `metadata` that dbt's artifacts share. */
export function artifactMetadata(kind: keyof typeof SCHEMA_PATHS, invocation: Invocation): ArtifactMetadata {
  const custom = Object.entries(invocation.env).filter(([name]) => name.startsWith(CUSTOM_ENV_PREFIX));
  return {
    dbt_schema_version: `https://schemas.getdbt.com/dbt/${SCHEMA_PATHS[kind]}.json`,
    dbt_version: DBT_VERSION,
    generated_at: new Date().toISOString(),
    invocation_id: invocation.id,
    invocation_started_at: invocation.startedAt.toISOString(),
    env: Object.fromEntries(
      custom.map(([name, value = ""]) => [name.slice(CUSTOM_ENV_PREFIX.length), invocation.secrets.redact(value)]),
    ),
  };
}
