import type { Target } from "../database/target.ts";
import type { ProjectNode } from "./nodes.ts";

/** A project's files as typed data, whether they came from `manifest.yml` or `dbt_project.yml`. */
export interface Project {
  readonly name: string;
  /** Absolute. */
  readonly dir: string;
  readonly format: "manifest.yml" | "dbt_project.yml";
  /** Absolute: where artifacts go. */
  readonly targetDir: string;
  readonly target: Target;
  /** The enabled nodes, by unique id. */
  readonly nodes: ReadonlyMap<string, ProjectNode>;
}
