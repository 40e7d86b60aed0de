import { MAX_IDENTIFIER_BYTES } from "../../database/quote.ts";
import { didYouMean } from "../../errors/suggest.ts";
import { locateConfig, type Resolved } from "../config/layer.ts";
import type { SnapshotNode, SqlNode } from "../nodes.ts";
import { projectError, type Severity } from "../problems.ts";
import { isRelationNode } from "../resolve.ts";
import type { PackageSource } from "../settings/workspace.ts";
import type { Parsing } from "./parsing.ts";

const MATERIALIZATIONS = ["view", "table", "incremental", "ephemeral", "materialized_view"];

/** Reports config that is well formed and yet cannot be built. */
export function checkConfig(parsing: Parsing, node: SqlNode, resolved: Resolved, pkg: PackageSource): void {
  if (!isRelationNode(node)) return;
  const { problems, settings, templates } = parsing;
  const report = (key: string, message: string, hint?: string, severity: Severity = "error"): void =>
    problems.report(severity, projectError(message, locateConfig(resolved, key) ?? node.location, hint));
  const { materialized } = node.config;

  if (node.resourceType === "model" && !MATERIALIZATIONS.includes(materialized)) {
    const prefix = `materialization_${materialized}_`;
    if (!templates.macros.all().some(({ name }) => name.startsWith(prefix))) {
      const hint = didYouMean(materialized, MATERIALIZATIONS) ?? `Use one of ${MATERIALIZATIONS.join(", ")}.`;
      // dbt lets the rest of the project run, and fails the model only when it is selected.
      report("materialized", `There is no materialization '${materialized}'.`, hint, pkg.file.strictness);
    }
  }
  if (node.resourceType === "snapshot") {
    for (const key of missingSnapshotKeys(node)) report(key, `The snapshot '${node.name}' needs the config '${key}'.`);
  }
  if (materialized === "ephemeral") return;

  const { database, schema, identifier } = node.relation;
  for (const [key, name] of [
    ["schema", schema],
    ["alias", identifier],
  ] as const) {
    const bytes = Buffer.byteLength(name);
    if (bytes === 0) report(key, `The ${key} of '${node.name}' is empty.`, `Check what generate_${key}_name returns.`);
    if (bytes > MAX_IDENTIFIER_BYTES) {
      const message = `The name '${name}' has ${bytes} bytes, and Postgres would cut it at ${MAX_IDENTIFIER_BYTES}.`;
      report(key, message, `Set a shorter '${key}'.`);
    }
  }
  if (database.replaceAll('"', "").toLowerCase() !== settings.target.database.toLowerCase()) {
    const message = `'${node.name}' is set to be built in the database '${database}', but the target is '${settings.target.database}'.`;
    const key = node.config.target_database ? "target_database" : "database";
    report(key, message, `Postgres cannot write across databases: remove '${key}'.`);
  }
}

function missingSnapshotKeys({ config }: SnapshotNode): string[] {
  const byStrategy =
    config.strategy === "check" ? ["check_cols"] : config.strategy === "timestamp" ? ["updated_at"] : [];
  return ["strategy", "unique_key", ...byStrategy].filter((key) => !config[key]);
}
