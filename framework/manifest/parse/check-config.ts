import { MAX_IDENTIFIER_BYTES } from "../../database/quote.ts";
import { didYouMean } from "../../errors/suggest.ts";
import { locateConfig, type Resolved } from "../config/layer.ts";
import type { SnapshotNode, SqlNode } from "../nodes.ts";
import { projectError, type Severity } from "../problems.ts";
import { isRelationNode } from "../resolve.ts";
import type { PackageSource } from "../settings/workspace.ts";
import type { Parsing } from "./parsing.ts";

const MATERIALIZATIONS = ["view", "table", "incremental", "ephemeral", "materialized_view"];
const BATCH_SIZES = ["hour", "day", "month", "year"];

/** Reports config that is well formed and yet cannot be built. */
export function checkConfig(parsing: Parsing, node: SqlNode, resolved: Resolved, pkg: PackageSource): void {
  if (!isRelationNode(node)) return;
  const { problems, settings, templates } = parsing;
  const report = (key: string, message: string, hint?: string, severity: Severity = "error"): void =>
    problems.report(severity, projectError(message, locateConfig(resolved, key) ?? node.location, hint));
  const refuse = (key: string, message: string, hint: string): void => {
    const refusal = projectError(message, locateConfig(resolved, key) ?? node.location, hint);
    problems.report(settings.format === "manifest.yml" ? "error" : pkg.file.strictness, refusal);
    Object.assign(node, { refusal });
  };
  const { materialized } = node.config;

  if (node.path.toLowerCase().endsWith(".py")) {
    const hint = "Rewrite it in SQL, disable it, or list it in .dbtignore.";
    refuse("language", `'${node.name}' is a Python model, which tsdbt does not support.`, hint);
  }
  if (node.resourceType === "model" && node.config.incremental_strategy === "microbatch") {
    const size = node.config.batch_size;
    if (size && !BATCH_SIZES.includes(size))
      report("batch_size", `'batch_size' must be one of ${BATCH_SIZES.join(", ")}.`);
  }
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
      refuse(key, message, `Set a shorter '${key}'.`);
    }
  }
  if (database.replaceAll('"', "").toLowerCase() !== settings.target.database.toLowerCase()) {
    const message = `'${node.name}' is set to be built in the database '${database}', but the target is '${settings.target.database}'.`;
    const key = node.config.target_database ? "target_database" : "database";
    refuse(key, message, `Postgres cannot write across databases: remove '${key}'.`);
  }
}

function missingSnapshotKeys({ config }: SnapshotNode): string[] {
  const byStrategy =
    config.strategy === "check" ? ["check_cols"] : config.strategy === "timestamp" ? ["updated_at"] : [];
  return ["strategy", "unique_key", ...byStrategy].filter((key) => !config[key]);
}
