import type * as z from "zod";
import type { TsdbtError } from "../../errors/error.ts";
import { didYouMean } from "../../errors/suggest.ts";
import { checkShape } from "../check-shape.ts";
import { readText, type FoundFile } from "../files.ts";
import { isDict } from "../plain-data.ts";
import { projectError, type Severity } from "../problems.ts";
import { isHookKey, mayHoldJinja, renderYaml, type YamlScope } from "../render-yaml.ts";
import { allSearchPaths } from "../settings/project-file.ts";
import type { PackageSource, Workspace } from "../settings/workspace.ts";
import { parseYaml, within, type Located } from "../yaml.ts";
import type { DocBlocks } from "./doc-blocks.ts";
import { ENTRY_SHAPES, type Section, type Spec } from "./shapes.ts";

/** The property file that something is declared in. */
export interface Origin {
  readonly pkg: PackageSource;
  readonly file: Pick<FoundFile, "originalFilePath" | "path" | "folders">;
  /** What Jinja in that file sees. */
  readonly scope: YamlScope;
  readonly strictness: Severity;
}

/** One item of a list in a property file, rendered and checked. */
export interface Entry<T> extends Located<T> {
  readonly origin: Origin;
}

/** Gives the entries under one key of all property files. Each call reads them anew. */
export type ReadSection = <S extends Section>(section: S) => Entry<Spec<S>>[];

interface PropertyFile extends Located<Readonly<Record<string, unknown>>> {
  readonly origin: Origin;
  readonly hasJinja: boolean;
}

const TOP_LEVEL_KEYS = [...Object.keys(ENTRY_SHAPES), "version", "anchors"];
const RENDERED_LATER = new Set(["tests", "data_tests", "loaded_at_query", "extract", "metrics"]);
const SEMANTIC_SECTIONS = new Set(["semantic_models", "metrics", "saved_queries"]);

/** Opens every package's property files. With `only`, just those that may hold that key. */
export function openPropertyFiles(workspace: Workspace, docs: DocBlocks, only?: Section): ReadSection {
  const { problems } = workspace;
  const files = workspace.packages.flatMap((pkg) => readPropertyFiles(workspace, pkg, docs, only));

  return <S extends Section>(section: S): Entry<Spec<S>>[] => {
    const shape = ENTRY_SHAPES[section] as unknown as z.ZodType<Spec<S>>;
    const keeps = (key: string, path: readonly PropertyKey[]): boolean =>
      SEMANTIC_SECTIONS.has(section)
        ? path.length === 0 && !["name", "description", "config"].includes(key)
        : isHookKey(key) || (RENDERED_LATER.has(key) && !path.includes("meta"));
    const entries: Entry<Spec<S>>[] = [];
    for (const { value, locate, origin, hasJinja } of files) {
      const items = value[section] ?? [];
      if (!Array.isArray(items)) {
        problems.error(`'${section}' must be a list.`, locate([section]), "Start each entry with `- name:`.");
        continue;
      }
      const options = { problems, unknownKeys: origin.strictness, label: `Each entry under '${section}'` };
      for (const [index, item] of items.entries()) {
        const written = { value: item, locate: within(locate, section, index) };
        const rendered = hasJinja ? renderYaml(written, origin.scope, problems, keeps) : written;
        const spec = rendered && checkShape(shape, rendered, options);
        if (spec !== undefined) entries.push({ value: spec, locate: written.locate, origin });
      }
    }
    return entries;
  };
}

function readPropertyFiles(workspace: Workspace, pkg: PackageSource, docs: DocBlocks, only?: Section): PropertyFile[] {
  const { problems, root } = workspace;
  const scope = scopeOf(workspace, pkg, docs);
  const strictness = pkg === root ? "warning" : "ignore";
  const onDuplicateKey = (problem: TsdbtError): void => problems.report(strictness, problem);
  const files: PropertyFile[] = [];

  if (Array.isArray(pkg.spec.sources)) {
    const file = { originalFilePath: pkg.file.format, path: pkg.file.format, folders: [] };
    const origin = { pkg, file, scope, strictness: pkg.file.strictness };
    files.push({ value: { sources: pkg.spec.sources }, locate: pkg.file.locate, origin, hasJinja: true });
  }
  const seen = new Set<string>(["dbt_project.yml", "manifest.yml"]);
  for (const file of pkg.find(allSearchPaths(pkg.spec))) {
    if (![".yml", ".yaml"].includes(file.extension) || seen.has(file.originalFilePath)) continue;
    seen.add(file.originalFilePath);
    problems.attempt(() => {
      const shown = pkg.file.prefix + file.originalFilePath;
      const text = readText(root.dir, shown);
      if (only !== undefined && !text.includes(only)) return;
      const { value, locate } = parseYaml(text, shown, { onDuplicateKey });
      if (value === null) return;
      if (!isDict(value))
        throw projectError("A property file must be a mapping.", locate([]), "Start it with `models:`.");
      for (const key of Object.keys(value).filter((each) => !TOP_LEVEL_KEYS.includes(each))) {
        const hint = didYouMean(key, TOP_LEVEL_KEYS) ?? "YAML anchors can go under 'anchors'.";
        problems.report(strictness, projectError(`Unknown key '${key}'.`, locate([key], "key"), hint));
      }
      files.push({ value, locate, origin: { pkg, file, scope, strictness }, hasJinja: mayHoldJinja(text) });
    });
  }
  return files;
}

export function scopeOf({ invocation, settings }: Workspace, pkg: PackageSource, docs: DocBlocks): YamlScope {
  const doc: YamlScope["doc"] = (name, packageName) => docs.find(name, packageName, pkg.name);
  return { invocation, vars: pkg.vars, target: settings.target, projectName: settings.name, doc };
}
