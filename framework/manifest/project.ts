import type { Target } from "../database/target.ts";
import type { SourceLocation } from "../errors/error.ts";
import type { ExportNode, NodeRelation, ProjectNode, SourceNode } from "./nodes.ts";

export type Dict = Readonly<Record<string, unknown>>;

/** Where a key or item of a YAML value stands, or the nearest thing that holds it. */
export type Locate = (path: readonly PropertyKey[], part?: "key") => SourceLocation;

/** The root project or an installed package. */
export interface Package {
  readonly name: string;
  readonly version: string | null;
  /** Absolute. */
  readonly dir: string;
  /** What `var()` sees in this package: its own vars, under the root project's, under `--vars`. Not yet rendered. */
  readonly vars: Dict;
}

/** A file of `{% macro %}`, `{% test %}` and `{% materialization %}` blocks. */
export interface MacroFile {
  readonly packageName: string;
  /** Relative to its package. */
  readonly originalFilePath: string;
  /** Relative to the project folder. */
  readonly file: string;
  readonly source: string;
}

export interface MacroEntry extends Dict {
  readonly name: string;
  readonly macro_sql: string;
  readonly depends_on: { readonly macros: readonly string[] };
}

/** What is known from `manifest.yml`, or from `dbt_project.yml` and `profiles.yml`, before any model is read. */
export interface ProjectSettings {
  readonly name: string;
  /** Absolute. */
  readonly dir: string;
  readonly format: "manifest.yml" | "dbt_project.yml";
  /** Absolute: where artifacts go. */
  readonly targetDir: string;
  readonly target: Target;
  /** By name, the root project first. */
  readonly packages: ReadonlyMap<string, Package>;
  /** The search order for each macro namespace. */
  readonly dispatch: ReadonlyMap<string, readonly string[]>;
  readonly quoting: NodeRelation["quoting"];
  /** The project's `flags:`. */
  readonly flags: Dict;
  readonly macroFiles: readonly MacroFile[];
}

/** A project with its sources and without its models: enough to extract. */
export interface SourcesProject extends ProjectSettings {
  /** The enabled source tables. */
  readonly sources: readonly SourceNode[];
  /** Absolute: the root project's model folders. */
  readonly modelDirs: readonly string[];
}

/** A file or folder that goes into a site. */
export interface SitePart {
  /** Relative to the project folder. */
  readonly from: string;
  /** Relative to the site; empty for its root. */
  readonly to: string;
  readonly location: SourceLocation;
}

/** Pages and the exports that they read, which together make one static folder. */
export interface Site {
  readonly name: string;
  readonly location: SourceLocation;
  readonly pages: readonly SitePart[];
  readonly exports: readonly (SitePart & { readonly node: ExportNode })[];
  /** Its folder in a bucket, under the target's prefix. */
  readonly prefix: string;
  /** `Cache-Control` values by pattern. The last match wins. */
  readonly cacheControl: Readonly<Record<string, string>>;
}

/** A project's files as typed data, whether they came from `manifest.yml` or `dbt_project.yml`. */
export interface Project extends SourcesProject {
  /** The enabled nodes, by unique id. */
  readonly nodes: ReadonlyMap<string, ProjectNode>;
  /** Several of these may share a unique id. */
  readonly disabled: readonly ProjectNode[];
  /** Macros, groups and doc blocks as `manifest.json` holds them, by unique id. */
  readonly macros: () => Readonly<Record<string, MacroEntry>>;
  readonly groups: Readonly<Record<string, Dict>>;
  readonly docs: Readonly<Record<string, Dict>>;
  /** `selectors.yml` with its Jinja rendered, not yet validated. */
  readonly selectors: { readonly value: unknown; readonly locate: Locate } | undefined;
  readonly sites: readonly Site[];
}
