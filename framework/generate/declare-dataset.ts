import assert from "node:assert";
import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { TsdbtError } from "../errors/error.ts";
import { plainName } from "../extract/columns/raw-name.ts";
import { createHttp } from "../extract/http/client.ts";
import { describeTable } from "../extract/inspect.ts";
import { readExtractTables } from "../extract/settings.ts";
import type { Invocation } from "../invocation.ts";
import { readText } from "../manifest/files.ts";
import type { SourceNode } from "../manifest/nodes.ts";
import type { SourcesProject } from "../manifest/project.ts";
import { addTable } from "./add-table.ts";
import { datasetAt, type Dataset } from "./dataset-url.ts";
import { replaceFile } from "./generated-file.ts";
import { cleanName } from "./names.ts";
import { nameOf } from "./read-table.ts";

export interface DatasetRequest {
  readonly source: string;
  readonly url: string;
  readonly table?: string;
  readonly key: readonly string[];
}

export interface Declaration {
  readonly tableName: string;
  /** What was done, for the user. */
  readonly messages: readonly string[];
}

/** Adds the dataset at an address to the project's sources, once its publisher has described it, unless it is there. */
export async function declareDataset(
  invocation: Invocation,
  project: SourcesProject,
  request: DatasetRequest,
): Promise<Declaration> {
  const http = createHttp(invocation);
  const dataset = await datasetAt(request.url, http).finally(() => http.close());
  const siblings = project.sources.filter((node) => node.sourceName === request.source);
  const declared = siblings.find((node) => declares(node, dataset) && node.name === (request.table ?? node.name));
  if (declared) return alreadyDeclared(declared, request.key);

  const [draft] = await readExtractTables(invocation, [draftNode(project, dataset, request)]);
  assert(draft);
  const schema = await describeTable(invocation, draft);
  const tableName = request.table ?? cleanName(schema.title ?? "", cleanName(dataset.stem));
  const rawSchema = siblings[0]?.relation.schema ?? "raw";
  const rival = project.sources.find(
    (node) =>
      (siblings.includes(node) && node.name === tableName) ||
      (node.relation.schema === rawSchema && node.relation.identifier === tableName),
  );
  if (rival) {
    throw new TsdbtError("usage", `The name ${tableName} is taken by ${nameOf(rival)}, which is another dataset.`, {
      location: rival.location,
      hint: "Choose a name with --table.",
    });
  }

  const file = siblings.find((node) => node.packageName === project.name)?.location.file ?? defaultFile(project);
  const text = existsSync(resolve(project.dir, file)) ? readText(project.dir, file) : "version: 2\n";
  const extract = { ...dataset.extract, ...(schema.key.length > 0 && { key: schema.key }) };
  replaceFile(project.dir, file, addTable(text, file, request.source, { name: tableName, extract }));
  const mode =
    schema.key.length > 0
      ? `Its history is kept by ${schema.key.join(", ")}.`
      : "It has no key, so each load replaces the table. To keep history, add `key:` to its extract.";
  return { tableName, messages: [`Added ${request.source}.${tableName} to ${file}.`, mode] };
}

function declares(node: SourceNode, dataset: Dataset): boolean {
  const settings = node.extract?.settings ?? {};
  const plain = (value: unknown): unknown => (typeof value === "string" ? value.replace(/\/+$/, "") : value);
  return Object.entries(dataset.extract).every(([key, value]) => plain(settings[key]) === value);
}

function alreadyDeclared(node: SourceNode, asked: readonly string[]): Declaration {
  const key = [node.extract?.settings.key ?? []].flat().map(String);
  if (asked.length > 0 && !isDeepStrictEqual(key.map(plainName), asked.map(plainName))) {
    throw new TsdbtError("usage", `That dataset is already ${nameOf(node)}, and --key is not its key.`, {
      location: node.location,
      hint: "Change `key:` in its extract, or leave --key out.",
    });
  }
  return { tableName: node.name, messages: [`${nameOf(node)} is already in ${node.location.file}.`] };
}

function defaultFile(project: SourcesProject): string {
  if (project.format === "manifest.yml") return project.format;
  return relative(project.dir, join(project.modelDirs[0] ?? project.dir, "staging", "sources.yml"));
}

/** The table as it would be declared, so that nothing is written for a wrong address or key. */
function draftNode(project: SourcesProject, dataset: Dataset, request: DatasetRequest): SourceNode {
  const name = request.table ?? cleanName(dataset.stem);
  const location = { file: project.format };
  return {
    resourceType: "source",
    uniqueId: `source.${project.name}.${request.source}.${name}`,
    name,
    sourceName: request.source,
    packageName: project.name,
    fqn: [project.name, request.source, name],
    path: project.format,
    originalFilePath: project.format,
    location,
    description: "",
    tags: [],
    dependsOn: [],
    columns: [],
    meta: {},
    config: { enabled: true, tags: [], meta: {} },
    relation: { database: project.target.database, schema: "raw", identifier: name, quoting: project.quoting },
    extract: { settings: { ...dataset.extract, key: request.key }, locate: () => location },
  };
}
