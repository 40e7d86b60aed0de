import { storedRelation } from "../../database/stored-name.ts";
import type { NodeRelation } from "../nodes.ts";
import type { ProjectSettings } from "../project.ts";

/** dbt joins a custom schema to the target's. A `manifest.yml` project uses it as written, after `schema_prefix`. */
export function defaultSchemaName({ format, target }: ProjectSettings, custom: string | null): string {
  if (custom === null) return target.schema;
  return (format === "manifest.yml" ? target.schemaPrefix : `${target.schema}_`) + custom;
}

export function defaultAlias(name: string, version: string | number | undefined): string {
  return version === undefined ? name : `${name}_v${String(version).replaceAll(".", "_")}`;
}

/** `relation` with each part that is printed without quotes spelled as Postgres will store it. */
export function foldRelation(relation: NodeRelation): NodeRelation {
  const { quoting } = relation;
  if (quoting.schema && quoting.identifier) return relation;
  return { ...relation, ...storedRelation(relation) };
}
