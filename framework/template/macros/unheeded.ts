import { ProjectErrors, TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import type { ProjectNode } from "../../manifest/nodes.ts";
import type { ProjectSettings } from "../../manifest/project.ts";
import { macrosOf } from "./registry.ts";

/** Macros that dbt's own materializations call, for work that tsdbt does without them. */
interface Group {
  readonly macros: string;
  readonly work: string;
  readonly concerns: (node: ProjectNode) => boolean;
  /** Set if a replacement changes only how the work is done, and not the rows, statuses or access that result. */
  readonly isMechanics?: true;
}

const isType = (type: string) => (node: ProjectNode) => node.resourceType === type;
const isSeed = isType("seed");
const isSnapshot = isType("snapshot");
const isStored = (node: ProjectNode): boolean => isSeed(node) || isSnapshot(node) || node.resourceType === "model";
const sets = (key: string) => (node: ProjectNode) => isStored(node) && Object.keys(node.config[key] ?? {}).length > 0;

const GROUPS: readonly Group[] = [
  { macros: "should_store_failures", work: "decides which failures to store", concerns: isType("test") },
  { macros: "create_csv_table load_csv_rows reset_csv_table", work: "loads seeds", concerns: isSeed },
  {
    macros: "build_snapshot_table build_snapshot_staging_table snapshot_staging_table snapshot_merge_sql post_snapshot",
    work: "writes snapshots",
    concerns: isSnapshot,
  },
  {
    macros: "should_full_refresh",
    work: "decides on full refreshes",
    concerns: (node) => node.config.materialized === "incremental",
  },
  {
    macros: "get_create_materialized_view_as_sql refresh_materialized_view",
    work: "builds materialized views",
    concerns: (node) => node.config.materialized === "materialized_view",
  },
  { macros: "apply_grants get_grant_sql get_revoke_sql", work: "applies grants", concerns: sets("grants") },
  { macros: "collect_freshness collect_freshness_custom_sql", work: "measures freshness", concerns: isType("source") },
  {
    macros: "create_indexes get_create_index_sql",
    work: "creates indexes",
    concerns: sets("indexes"),
    isMechanics: true,
  },
  {
    macros: "persist_docs alter_relation_comment alter_column_comment",
    work: "writes comments",
    concerns: sets("persist_docs"),
    isMechanics: true,
  },
  {
    macros: "create_schema drop_relation rename_relation run_hooks",
    work: "publishes relations",
    concerns: isStored,
    isMechanics: true,
  },
];

/** Refuses, or warns of, a project's replacement for a built-in macro that running these nodes would pass over. */
export function checkUnheededMacros(
  project: ProjectSettings,
  invocation: Invocation,
  nodes: readonly ProjectNode[],
): void {
  const registry = macrosOf(project);
  const hasOwnMaterialization = ({ resourceType, config: { materialized } }: ProjectNode): boolean =>
    resourceType !== "test" &&
    typeof materialized === "string" &&
    registry.findMaterialization(materialized) !== undefined;
  const errors: TsdbtError[] = [];
  for (const { macros, work, concerns, isMechanics } of GROUPS) {
    for (const name of macros.split(" ")) {
      const replacement = registry.replacementOf(name, project.name);
      if (!replacement || !nodes.some((node) => concerns(node) && !hasOwnMaterialization(node))) continue;
      const message = `Replacing dbt's macro ${name} ${isMechanics ? "has no effect" : "is not supported"}: tsdbt ${work} without it.`;
      const hint = `Remove or rename ${replacement.name}. A hook or a materialization of your own can do its work.`;
      const problem = new TsdbtError("project", message, { location: replacement.location, hint });
      if (isMechanics) invocation.emit({ kind: "warning", problem });
      else errors.push(problem);
    }
  }
  if (errors.length > 0) throw new ProjectErrors(errors);
}
