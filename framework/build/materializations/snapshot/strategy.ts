import { quoteIdentifier } from "../../../database/quote.ts";
import { didYouMean } from "../../../errors/suggest.ts";
import type { SnapshotNode } from "../../../manifest/nodes.ts";
import { versionIdSql } from "../../../template/macros/built-in/snapshots.ts";
import { columnNamed, type TableColumn } from "../columns/table-columns.ts";
import type { Job } from "../materialization.ts";
import { refusal } from "../steps.ts";
import { keyExpressions } from "../unique-key.ts";
import { evaluate, isOverridden } from "../user-macros.ts";
import { metaColumnsOf } from "./meta-columns.ts";

/** The aliases under which a strategy sees a current version and its row in the source. */
export const OLD = "snapshotted_data";
export const NEW = "source_data";

/** How a snapshot tells versions apart. Everything is SQL. */
export interface SnapshotStrategy {
  readonly key: readonly string[];
  readonly updatedAt: string;
  readonly scdId: string;
  readonly rowChanged: string;
  readonly hardDeletes: "ignore" | "invalidate" | "new_record";
}

export interface Shapes {
  /** The temporary table that holds the query's rows. */
  readonly sourceTable: string;
  readonly source: readonly TableColumn[];
  /** Empty on the first run. */
  readonly history: readonly TableColumn[];
}

/** Types with no `=`, or with one that compares only areas or boxes. */
const COMPARED_AS_TEXT = /^(?:.*\.)?(?:json|xml|point|polygon|box|box2d|box3d|path|circle|line|lseg|raster)(?:\[\])?$/;

export async function snapshotTime(job: Job): Promise<string> {
  const replaced = isOverridden(job, "snapshot_get_time") || isOverridden(job, "current_timestamp");
  return replaced ? (await evaluate(job, "snapshot_get_time()")).sql : "now()::timestamp without time zone";
}

export async function versionId(job: Job, parts: readonly string[]): Promise<string> {
  if (isOverridden(job, "snapshot_hash_arguments")) {
    return (await evaluate(job, "snapshot_hash_arguments(parts)", { parts })).sql;
  }
  return versionIdSql(parts);
}

async function checkedColumnsDiffer(job: Job<SnapshotNode>, { sourceTable, source, history }: Shapes): Promise<string> {
  const setting = job.node.config.check_cols;
  if (setting !== "all" && !(Array.isArray(setting) && setting.length > 0)) {
    throw refusal(job, "project", `The snapshot '${job.node.name}' uses the check strategy without check_cols.`, {
      hint: "Set check_cols to a list of columns, or to 'all'.",
    });
  }
  const names =
    setting === "all"
      ? source.map(({ name }) => name)
      : ((await job.run(`select ${setting.join(", ")} from ${sourceTable} limit 0`))[0]?.fields ?? []).map(
          ({ name }) => name,
        );
  const differences = names.map((name) => {
    const column = columnNamed(history, name);
    // A checked column that is new gives every row a new version.
    if (column === undefined) return "true";
    const value = quoteIdentifier(name) + (COMPARED_AS_TEXT.test(column.type) ? "::text" : "");
    return `${OLD}.${value} is distinct from ${NEW}.${value}`;
  });
  return differences.join(" or ");
}

function hardDeletesOf(job: Job<SnapshotNode>): SnapshotStrategy["hardDeletes"] {
  const { hard_deletes: mode, invalidate_hard_deletes: invalidate } = job.node.config;
  if (mode && typeof invalidate === "boolean") {
    throw refusal(job, "project", "A snapshot cannot set both hard_deletes and invalidate_hard_deletes.", {
      hint: "Keep hard_deletes.",
    });
  }
  return invalidate ? "invalidate" : (mode ?? "ignore");
}

async function userStrategy(job: Job<SnapshotNode>, macro: string, exists: boolean): Promise<SnapshotStrategy> {
  const call = `${macro}(model, '${OLD}', '${NEW}', model['config'], ${exists})`;
  const returned: unknown = JSON.parse((await evaluate(job, `tojson(${call})`)).sql);
  const fields = { ...(returned as Record<string, unknown>) };
  const { updated_at: updatedAt, scd_id: scdId, row_changed: rowChanged, hard_deletes: mode } = fields;
  const key = keyExpressions({ ...job.node.config, unique_key: (fields.unique_key ?? null) as string | null });
  if (
    key.length === 0 ||
    typeof updatedAt !== "string" ||
    typeof scdId !== "string" ||
    typeof rowChanged !== "string"
  ) {
    throw refusal(job, "template", `The macro ${macro} must return unique_key, updated_at, row_changed and scd_id.`);
  }
  const legacyMode = fields.invalidate_hard_deletes ? "invalidate" : "ignore";
  const hardDeletes = mode === "invalidate" || mode === "new_record" ? mode : legacyMode;
  return { key, updatedAt, scdId, rowChanged, hardDeletes };
}

export async function strategyOf(job: Job<SnapshotNode>, shapes: Shapes): Promise<SnapshotStrategy> {
  const { name, config } = job.node;
  const macro = config.strategy.replace(/[^.]*$/, "snapshot_$&_strategy");
  if (job.renderer.hasUserMacro(macro, job.node)) return userStrategy(job, macro, shapes.history.length > 0);
  if (config.strategy !== "timestamp" && config.strategy !== "check") {
    throw refusal(job, "project", `There is no snapshot strategy '${config.strategy}'.`, {
      hint:
        didYouMean(config.strategy, ["timestamp", "check"]) ?? `Use timestamp or check, or define the macro ${macro}.`,
    });
  }
  const key = keyExpressions(config);
  if (key.length === 0) throw refusal(job, "project", `The snapshot '${name}' has no unique_key.`);
  if (config.strategy === "timestamp" && !config.updated_at) {
    throw refusal(job, "project", `The snapshot '${name}' uses the timestamp strategy without updated_at.`);
  }
  const updatedAt = config.updated_at || (await snapshotTime(job));
  const rowChanged =
    config.strategy === "check"
      ? await checkedColumnsDiffer(job, shapes)
      : `${OLD}.${metaColumnsOf(config).validFrom} < ${NEW}.tsdbt_updated_at`;
  const scdId = await versionId(job, [...key, updatedAt]);
  return { key, updatedAt, scdId, rowChanged, hardDeletes: hardDeletesOf(job) };
}
