import { fitName } from "../../database/publish/names.ts";
import type { SourceLocation } from "../../errors/error.ts";
import type { ParseSubject, TemplateCalls } from "../../template/parse/types.ts";
import { readLayer, type Layer, type Resolved } from "../config/layer.ts";
import type { Hook } from "../node-config.ts";
import type { NodeRelation, SqlNode } from "../nodes.ts";
import { distinct, listOf } from "../plain-data.ts";
import type { Dict } from "../project.ts";
import { readColumn, readConstraint } from "../properties/columns.ts";
import { mayHoldJinja } from "../render-yaml.ts";
import type { PackageSource } from "../settings/workspace.ts";
import { checkConfig } from "./check-config.ts";
import type { Parsing } from "./parsing.ts";
import type { Patch } from "./patches.ts";
import { defaultAlias, defaultSchemaName, foldRelation } from "./relation.ts";

/** A node as far as its file's name and text tell. */
export interface Draft {
  readonly resourceType: SqlNode["resourceType"];
  readonly pkg: PackageSource;
  readonly name: string;
  readonly uniqueId: string;
  readonly fqn: readonly string[];
  readonly path: string;
  readonly originalFilePath: string;
  readonly location: SourceLocation;
  readonly rawCode: string;
  readonly item?: string;
  /** Tags that do not come from its config. */
  readonly tags?: readonly string[];
  /** Config that wins over any `config()` call. */
  readonly finalLayers?: readonly Layer[];
  /** Finds its calls, if rendering `rawCode` is not the way. */
  readonly findCalls?: (subject: ParseSubject) => Calls;
  /** Fields of its type's own. */
  readonly fields?: Dict;
}

export type Calls = Pick<TemplateCalls, "refs" | "sources" | "configs" | "macros" | "missingVars">;

export const NO_CALLS: Calls = { refs: [], sources: [], configs: [], macros: [] };

/** Renders a draft without running it, and settles its config and its relation. A mistake is noted, not thrown. */
export function buildSqlNode(parsing: Parsing, draft: Draft, patch?: Patch): SqlNode {
  const { problems, templates, trees, settings } = parsing;
  const { resourceType, pkg, name, fqn, rawCode } = draft;
  const patchLayers = patch?.layers ?? [];
  const finalLayers = draft.finalLayers ?? [];
  const early = trees.resolve(resourceType, pkg, fqn, [...patchLayers, ...finalLayers]);
  const { database, schema } = settings.target;
  const node = {
    resourceType,
    uniqueId: draft.uniqueId,
    name,
    packageName: pkg.name,
    fqn,
    path: draft.path,
    originalFilePath: draft.originalFilePath,
    location: draft.location,
    description: patch?.description ?? "",
    tags: draft.tags ?? [],
    dependsOn: [],
    rawCode,
    item: draft.item,
    refs: NO_CALLS.refs,
    sources: NO_CALLS.sources,
    macros: NO_CALLS.macros,
    columns: patch?.columns.map(({ value }) => readColumn(value)) ?? [],
    constraints: patch?.constraints.map(readConstraint) ?? [],
    version: patch?.version,
    latestVersion: patch?.latestVersion,
    patchPath: patch && `${patch.origin.pkg.name}://${patch.origin.file.originalFilePath}`,
    relation: { database, schema, identifier: name, quoting: settings.quoting } as NodeRelation,
    config: early.config,
    unrenderedConfig: early.unrendered,
    ...draft.fields,
  };

  // What is switched off may lean on vars and macros that this project lacks.
  const severity = early.config.enabled === true ? "error" : "ignore";
  const found = problems.attempt(() => draft.findCalls?.(node) ?? templates.parse(node, rawCode), severity);
  const calls = [found ?? NO_CALLS];
  const callLayers = (found?.configs ?? []).map(({ values, location }) =>
    readLayer({ value: values, locate: () => location }, problems, pkg === parsing.root ? "warning" : "ignore"),
  );
  const resolved =
    callLayers.length === 0
      ? early
      : trees.resolve(resourceType, pkg, fqn, [...patchLayers, ...callLayers, ...finalLayers]);
  const config = resourceType === "test" ? withStoredFailures(resolved.config) : resolved.config;
  node.config = config;
  node.unrenderedConfig = resolved.unrendered;
  node.tags = distinct([...node.tags, ...(config.tags as string[])]);
  node.relation = problems.attempt(() => relationOf(parsing, node, resolved)) ?? node.relation;

  if (config.enabled === true) {
    for (const hook of [...listOf(config["pre-hook"]), ...listOf(config["post-hook"])] as Hook[]) {
      if (mayHoldJinja(hook.sql))
        calls.push(problems.attempt(() => templates.parse(node, hook.sql, hook.location)) ?? NO_CALLS);
    }
  }
  // A dbt project may hold models whose vars only some runs pass.
  const isStrict = settings.format === "manifest.yml" && pkg === parsing.root;
  for (const missing of config.enabled === true ? calls.flatMap((each) => each.missingVars ?? []) : []) {
    if (isStrict) problems.report("error", missing);
    else problems.mention(missing);
  }
  node.refs = calls.flatMap((each) => each.refs);
  node.sources = calls.flatMap((each) => each.sources);
  node.macros = distinct(calls.flatMap((each) => each.macros));
  const built = node as unknown as SqlNode;
  if (config.enabled === true && found !== undefined) checkConfig(parsing, built, resolved, pkg);
  return built;
}

/** Each of the two settings implies the other. */
function withStoredFailures(config: Dict): Dict {
  const { store_failures: isStored, store_failures_as: storedAs } = config;
  if (storedAs !== null) return { ...config, store_failures: storedAs !== "ephemeral" };
  return isStored === null ? config : { ...config, store_failures_as: isStored === true ? "table" : "ephemeral" };
}

function relationOf({ templates, settings }: Parsing, node: ParseSubject, { config }: Resolved): NodeRelation {
  const { target, quoting } = settings;
  const custom = (key: string): string | null => (config[key] as string | null | undefined)?.trim() || null;
  const asWritten = (name: string): string => target.schemaPrefix + name;
  const [customSchema, fixedSchema] = [custom("schema"), custom("target_schema")];

  const schema = templates.generateName("schema", customSchema, node) ?? defaultSchemaName(settings, customSchema);
  const database =
    templates.generateName("database", custom("database"), node) ?? custom("database") ?? target.database;
  const alias =
    templates.generateName("alias", custom("alias"), node) ?? custom("alias") ?? defaultAlias(node.name, node.version);

  const isSnapshot = node.resourceType === "snapshot";
  return foldRelation({
    database: (isSnapshot ? custom("target_database") : null) ?? database,
    schema: isSnapshot && fixedSchema !== null ? asWritten(fixedSchema) : schema,
    identifier: node.resourceType === "test" ? fitName(alias) : alias,
    quoting,
  });
}
