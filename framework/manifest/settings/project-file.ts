import { existsSync } from "node:fs";
import { join, posix, relative } from "node:path";
import * as z from "zod";
import { TsdbtError } from "../../errors/error.ts";
import { anyShape, checkShape, dictShape, textsShape } from "../check-shape.ts";
import { readText } from "../files.ts";
import { isDict } from "../plain-data.ts";
import { projectError, type Problems, type Severity } from "../problems.ts";
import type { Dict, ProjectSettings } from "../project.ts";
import { isHookKey, renderYaml, type YamlScope } from "../render-yaml.ts";
import { parseYaml, type Located } from "../yaml.ts";

/** A `manifest.yml` or `dbt_project.yml` as it is written. */
export interface ProjectFile extends Located<Dict> {
  readonly format: ProjectSettings["format"];
  /** Absolute. */
  readonly dir: string;
  /** Its folder, relative to the root project's: empty, or ending in `/`. */
  readonly prefix: string;
  readonly text: string;
  /** How to treat what dbt lets pass, such as an unknown key. */
  readonly strictness: Severity;
}

const FORMATS = ["manifest.yml", "dbt_project.yml"] as const;

export function projectFormatIn(dir: string): ProjectFile["format"] | undefined {
  return FORMATS.find((name) => existsSync(join(dir, name)));
}

/** Reads the project file in `dir`, which is the root project's folder or a package's. */
export function readProjectFile(rootDir: string, dir: string, problems: Problems): ProjectFile {
  const prefix = dir === rootDir ? "" : `${relative(rootDir, dir)}/`;
  const found = projectFormatIn(dir);
  if (found === undefined) {
    throw new TsdbtError("usage", `There is no manifest.yml or dbt_project.yml in ${dir}.`, {
      hint: "Run tsdbt in a project's folder, pass --project-dir, or start a project with `tsdbt init`.",
    });
  }
  const read = (format: ProjectFile["format"]): ProjectFile => {
    const text = readText(rootDir, prefix + format);
    const strictness = prefix !== "" ? "ignore" : format === "manifest.yml" ? "error" : "warning";
    const onDuplicateKey = (problem: TsdbtError): void => problems.report(strictness, problem);
    const { value, locate } = parseYaml(text, prefix + format, { onDuplicateKey });
    if (isDict(value)) return { value, locate, format, dir, prefix, text, strictness };
    throw projectError(
      `${format} must be a mapping with at least a name.`,
      locate([]),
      "Start with `name: my_project`.",
    );
  };
  // Other tools also use the name manifest.yml, so a dbt project may hold one that is not ours.
  if (found === "manifest.yml" && existsSync(join(dir, "dbt_project.yml"))) {
    if (!/^name\s*:/m.test(readText(rootDir, prefix + found))) return read("dbt_project.yml");
  }
  return read(found);
}

const folder = z.string().transform((path) => posix.normalize(path.replaceAll("\\", "/")).replace(/(.)\/$/, "$1"));
const folders = (...defaults: string[]): z.ZodType<string[]> =>
  z
    .array(folder)
    .nullish()
    .transform((paths) => paths ?? defaults);
const tree = dictShape.nullish();

const dbtProjectShape = z.strictObject({
  name: z.string().regex(/^[^\d\W]\w*$/, "must be letters, digits and underscores, and not start with a digit"),
  version: anyShape,
  "config-version": anyShape,
  profile: z.string().nullish(),
  "model-paths": folders("models"),
  "seed-paths": folders("seeds"),
  "test-paths": folders("tests"),
  "analysis-paths": folders("analyses"),
  "macro-paths": folders("macros"),
  "snapshot-paths": folders("snapshots"),
  "function-paths": folders("functions"),
  "docs-paths": z.array(folder).nullish(),
  "asset-paths": anyShape,
  "target-path": folder.nullish(),
  "log-path": anyShape,
  "packages-install-path": folder.default("dbt_packages"),
  "clean-targets": z.array(z.string()).nullish(),
  "require-dbt-version": textsShape.nullish(),
  "restrict-access": z.boolean().nullish(),
  "query-comment": anyShape,
  "dbt-cloud": anyShape,
  "on-run-start": anyShape,
  "on-run-end": anyShape,
  quoting: z
    .strictObject({
      database: z.boolean().nullish(),
      schema: z.boolean().nullish(),
      identifier: z.boolean().nullish(),
      column: anyShape,
      snowflake_ignore_case: anyShape,
    })
    .nullish(),
  dispatch: z.array(z.strictObject({ macro_namespace: z.string(), search_order: z.array(z.string()) })).nullish(),
  flags: tree,
  vars: tree,
  models: tree,
  seeds: tree,
  snapshots: tree,
  analyses: tree,
  sources: tree,
  tests: tree,
  data_tests: tree,
  unit_tests: tree,
  exposures: tree,
  metrics: tree,
  "semantic-models": tree,
  "saved-queries": tree,
  functions: tree,
});

const manifestShape = dbtProjectShape.extend({
  // A list declares sources; a mapping configures them, as in dbt.
  sources: z.union([z.array(z.unknown()), dictShape], { error: "must be a list" }).nullish(),
  targets: tree,
  exports: z.array(z.unknown()).nullish(),
  sites: z.array(z.unknown()).nullish(),
  deploy: tree,
  schedule: tree,
});

export type ProjectSpec = z.infer<typeof manifestShape>;

const RENDERED_LATER = new Set([
  "vars",
  "on-run-start",
  "on-run-end",
  "query-comment",
  "targets",
  "exports",
  "sites",
  "deploy",
  "schedule",
]);
const RENAMED_KEYS = { "source-paths": "model-paths", "data-paths": "seed-paths" };

/** Renders and validates a project file. Nothing else can be read without it, so a mistake here ends the pass. */
export function readProjectSpec(file: ProjectFile, scope: YamlScope, problems: Problems): ProjectSpec {
  const shape: z.ZodType<ProjectSpec> = file.format === "manifest.yml" ? manifestShape : dbtProjectShape;
  for (const [old, current] of Object.entries(RENAMED_KEYS)) {
    if (old in file.value) problems.error(`'${old}' is now called '${current}'.`, file.locate([old], "key"));
  }
  const keeps = (key: string, path: readonly PropertyKey[]): boolean =>
    path.length > 0 ? isHookKey(key) : RENDERED_LATER.has(key) || (key === "sources" && Array.isArray(file.value[key]));
  const rendered = renderYaml(file, scope, problems, keeps);
  const spec = rendered && checkShape(shape, rendered, { problems, unknownKeys: file.strictness });
  if (spec === undefined) throw problems.toError();
  return spec;
}

/** The name and folders alone, which need no target: enough to install packages or to clean. */
export function readFolderSpec(file: ProjectFile, scope: YamlScope, problems: Problems): ProjectSpec {
  const wanted = Object.entries(file.value).filter(([key]) => /^(name|profile|clean-targets|.*-paths?)$/.test(key));
  return readProjectSpec({ ...file, value: Object.fromEntries(wanted), strictness: "ignore" }, scope, problems);
}

/** The folders that may hold property files and doc blocks. */
export function allSearchPaths(spec: ProjectSpec): string[] {
  const kinds = ["model", "seed", "snapshot", "analysis", "macro", "test", "function"] as const;
  return kinds.flatMap((kind) => spec[`${kind}-paths`]);
}
