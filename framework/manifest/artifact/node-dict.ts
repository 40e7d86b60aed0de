import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { quoteIdentifier } from "../../database/quote.ts";
import type { Hook } from "../node-config.ts";
import type * as Nodes from "../nodes.ts";
import { recordedArguments } from "../parse/test-names.ts";
import type { Dict, Project } from "../project.ts";
import { isRelationNode } from "../resolve.ts";
import { refToDict, sourceToList } from "./calls.ts";
import { primaryKeyOf } from "./primary-key.ts";

type Entry = Record<string, unknown>;

const DEFAULT_DOCS = { show: true, node_color: null };
const NO_CONTRACT = { enforced: false, alias_types: true };
const NO_CHECKSUM = { name: "none", checksum: "" };

/** A node as `manifest.json` holds it, and as templates see it in `model` and `graph`. */
export function nodeToDict(node: Nodes.ProjectNode, project: Project): Dict {
  const entry: Entry = {
    name: node.name,
    resource_type: node.resourceType,
    package_name: node.packageName,
    path: node.path,
    original_file_path: node.originalFilePath,
    unique_id: node.uniqueId,
    fqn: node.fqn,
    description: node.description,
    config: configToDict(node),
  };
  if (node.resourceType === "unit_test") {
    entry.depends_on = { macros: [], nodes: node.dependsOn };
    return Object.assign(entry, node.properties, { checksum: sha256(JSON.stringify(node.properties, withoutBigInts)) });
  }
  if (node.resourceType !== "semantic_model") entry.tags = node.tags;
  if (node.resourceType !== "semantic_model" && node.resourceType !== "saved_query") entry.meta = node.config.meta;
  entry.unrendered_config = node.unrenderedConfig ?? {};
  if (node.resourceType === "source") addSource(entry, node);
  else if ("rawCode" in node) addSqlNode(entry, node, project);
  else entry.depends_on = { macros: [], nodes: node.dependsOn };
  return Object.assign(entry, node.properties);
}

/** For `JSON.stringify`, which refuses the integers beyond 2^53 that YAML can hold. */
export function withoutBigInts(_key: string, value: unknown): unknown {
  return typeof value === "bigint" ? String(value) : value;
}

function sha256(data: string | Buffer): string {
  return hash("sha256", data);
}

// Most nodes share their folder's config, so its conversion is shared too.
const configDicts = new WeakMap<Dict, Dict>();

function configToDict(node: Nodes.ProjectNode): Dict {
  const cached = configDicts.get(node.config);
  if (cached !== undefined) return cached;
  const config: Entry = { ...node.config };
  for (const key of ["pre-hook", "post-hook"].filter((each) => each in config)) {
    config[key] = (config[key] as Hook[]).map(({ sql, transaction }) => ({ sql, transaction, index: null }));
  }
  if (node.resourceType === "test")
    config.severity =
      node.unrenderedConfig?.severity === config.severity ? config.severity : node.config.severity.toUpperCase();
  if (node.resourceType === "seed") config.delimiter ??= ",";
  if (node.resourceType === "source") config.freshness = freshnessToDict(node);
  configDicts.set(node.config, config);
  return config;
}

function relationName({ quoting, ...parts }: Nodes.NodeRelation): string {
  return (["database", "schema", "identifier"] as const)
    .map((part) => (quoting[part] ? quoteIdentifier(parts[part]) : parts[part]))
    .join(".");
}

function constraintToDict(constraint: Nodes.Constraint): Dict {
  return {
    type: constraint.type,
    name: constraint.name ?? null,
    expression: constraint.expression ?? null,
    warn_unenforced: true,
    warn_unsupported: true,
    to: constraint.to ?? null,
    to_columns: constraint.toColumns ?? [],
  };
}

function columnsToDict(columns: readonly Nodes.ColumnDoc[]): Dict {
  const entries = columns.map(
    ({ name, description, meta, tags, dataType, quote, constraints, granularity }): [string, Dict] => [
      name,
      {
        name,
        description,
        meta,
        data_type: dataType ?? null,
        constraints: constraints.map(constraintToDict),
        quote: quote ?? null,
        config: { meta, tags },
        tags,
        granularity: granularity ?? null,
        doc_blocks: [],
      },
    ],
  );
  return Object.fromEntries(entries);
}

export function freshnessToDict({ freshness, config }: Nodes.SourceNode): Dict | null {
  if (config.freshness === null) return null;
  const none = { count: null, period: null };
  return {
    warn_after: freshness?.warnAfter ?? none,
    error_after: freshness?.errorAfter ?? none,
    filter: freshness?.filter ?? null,
  };
}

function addSource(entry: Entry, node: Nodes.SourceNode): void {
  entry.database = node.relation.database;
  entry.schema = node.relation.schema;
  entry.identifier = node.relation.identifier;
  entry.relation_name = relationName(node.relation);
  entry.source_name = node.sourceName;
  entry.loaded_at_field = node.loadedAtField ?? null;
  entry.loaded_at_query = node.loadedAtQuery ?? null;
  entry.freshness = freshnessToDict(node);
  entry.columns = columnsToDict(node.columns);
  entry.patch_path = null;
  entry.doc_blocks = [];
}

function addSqlNode(entry: Entry, node: Nodes.SqlNode, project: Project): void {
  const { config, relation } = node;
  const isStored = isRelationNode(node) ? config.materialized !== "ephemeral" : config.store_failures === true;
  entry.database = relation.database;
  entry.schema = relation.schema;
  entry.alias = relation.identifier;
  entry.relation_name = isStored ? relationName(relation) : null;
  entry.checksum = checksumOf(node, project);
  entry.columns = columnsToDict(node.columns);
  entry.group = config.group ?? null;
  entry.docs = config.docs ?? DEFAULT_DOCS;
  entry.patch_path = node.patchPath ?? null;
  entry.build_path = null;
  entry.raw_code = node.rawCode;
  entry.doc_blocks = [];
  if (node.resourceType === "seed") {
    entry.root_path = project.packages.get(node.packageName)?.dir;
    entry.depends_on = { macros: node.macros };
    return;
  }
  entry.language = "sql";
  entry.refs = node.refs.map(refToDict);
  entry.sources = node.sources.map(sourceToList);
  entry.metrics = [];
  entry.functions = [];
  entry.depends_on = { macros: node.macros, nodes: node.dependsOn };
  entry.compiled_path = null;
  entry.contract = { checksum: null, ...((config.contract as Dict | undefined) ?? NO_CONTRACT) };
  if (node.resourceType === "model") {
    entry.access = config.access;
    entry.constraints = node.constraints.map((each) => ({ ...constraintToDict(each), columns: each.columns ?? [] }));
    entry.version = node.version ?? null;
    entry.latest_version = node.latestVersion ?? null;
    entry.deprecation_date = null;
    entry.primary_key = primaryKeyOf(node, project);
    entry.time_spine = null;
  } else if (node.resourceType === "test" && node.generic !== undefined) {
    const { name, namespace, columnName } = node.generic;
    entry.column_name = columnName ?? null;
    entry.attached_node = node.attachedTo?.startsWith("source.") === false ? node.attachedTo : null;
    entry.test_metadata = { name, kwargs: recordedArguments(node.generic), namespace: namespace ?? null };
  }
}

const seedChecksums = new WeakMap<Nodes.SeedNode, string>();

function checksumOf(node: Nodes.SqlNode, project: Project): Dict {
  if (node.resourceType === "test" && node.generic !== undefined) return NO_CHECKSUM;
  if (node.resourceType !== "seed") return { name: "sha256", checksum: sha256(node.rawCode) };
  let checksum = seedChecksums.get(node);
  if (checksum === undefined) {
    // dbt hashes a seed without the space around it. Its encoding is the seed reader's business.
    const bytes = readFileSync(resolve(project.dir, node.location.file));
    const isText = (byte: number): boolean => byte > 0x20;
    checksum = sha256(bytes.subarray(Math.max(0, bytes.findIndex(isText)), bytes.findLastIndex(isText) + 1));
    seedChecksums.set(node, checksum);
  }
  return { name: "sha256", checksum };
}

/** The key of `manifest.json`, and of `graph`, that holds a node. */
export function sectionOf({ resourceType }: Nodes.ProjectNode): string {
  if (resourceType === "export") return "exposures";
  if (resourceType === "saved_query") return "saved_queries";
  return ["source", "exposure", "unit_test", "metric", "semantic_model"].includes(resourceType)
    ? `${resourceType}s`
    : "nodes";
}

/** What templates see as `graph`. */
export function graphDict(project: Project): Dict {
  const graph: Record<string, Entry> = {
    exposures: {},
    groups: { ...project.groups },
    metrics: {},
    nodes: {},
    sources: {},
    semantic_models: {},
    saved_queries: {},
    functions: {},
  };
  for (const node of project.nodes.values()) {
    const section = graph[sectionOf(node)];
    if (section !== undefined) section[node.uniqueId] = nodeToDict(node, project);
  }
  return graph;
}
