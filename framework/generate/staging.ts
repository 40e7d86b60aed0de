import { openDatabase } from "../database/open-database.ts";
import { TsdbtError } from "../errors/error.ts";
import { didYouMean } from "../errors/suggest.ts";
import type { Invocation } from "../invocation.ts";
import { loadSources } from "../manifest/load-sources.ts";
import type { SourceNode } from "../manifest/nodes.ts";
import type { SourcesProject } from "../manifest/project.ts";
import { stageColumns } from "./columns.ts";
import { syncFile, type FileResult } from "./generated-file.ts";
import { modelSql, modelYaml } from "./model-files.ts";
import { modelNameOf } from "./names.ts";
import { modelPlacer, type ModelPlaces } from "./place-files.ts";
import { nameOf, readRawTable, type Reader } from "./read-table.ts";

export interface StagingOptions {
  readonly source: string;
  /** Only this table; with `url`, the name to give it. */
  readonly table?: string;
  /** A dataset to add to the source first. */
  readonly url?: string;
  readonly key?: readonly string[];
}

/** What happened, in the order in which to tell it. A table that fails does not stop the others. */
export type StagingStep =
  | { readonly kind: "message"; readonly text: string }
  | ({ readonly kind: "file" } & FileResult)
  | { readonly kind: "failure"; readonly table: string; readonly error: TsdbtError };

/** Writes a staging model and its YAML for each table of a source. */
export async function* generateStaging(invocation: Invocation, options: StagingOptions): AsyncIterable<StagingStep> {
  const { source, url, key = [] } = options;
  let { table } = options;
  if (url === undefined && key.length > 0) {
    throw new TsdbtError("usage", "--key goes with --url.", {
      hint: "For a declared table, set `key:` in its extract.",
    });
  }
  let project = await loadSources(invocation);
  if (url !== undefined) {
    checkNewNames(project, options);
    const { declareDataset } = await import("./declare-dataset.ts");
    const { tableName, messages } = await declareDataset(invocation, project, { source, url, table, key });
    yield* messages.map((text) => ({ kind: "message" as const, text }));
    table = tableName;
    project = await loadSources(invocation);
  }

  const nodes = selectTables(project, source, table);
  const placeOf = modelPlacer(project);
  const database = openDatabase(project.target, invocation);
  try {
    for (const node of nodes) {
      try {
        yield* await generateModel({ invocation, project, database }, node, placeOf);
      } catch (error) {
        if (!(error instanceof TsdbtError) || error.code === "connection" || invocation.signal.aborted) throw error;
        yield { kind: "failure", table: nameOf(node), error };
      }
    }
  } finally {
    await database.close();
  }
}

async function generateModel(
  reader: Reader,
  node: SourceNode,
  placeOf: (name: string, sourceFile: string) => ModelPlaces,
): Promise<StagingStep[]> {
  const { invocation, project } = reader;
  const notes: string[] = [];
  const table = await readRawTable(reader, node, notes);
  const name = modelNameOf(node.sourceName, node.name);
  const model = { name, sourceName: node.sourceName, tableName: node.name, table, columns: stageColumns(table) };
  const places = placeOf(name, node.originalFilePath);
  const force = invocation.flags.force ?? false;

  const files = [syncFile(project.dir, places.sql, modelSql(model), force)];
  // New YAML could test columns that an edited model does not have.
  const isEdited = files[0]?.status === "edited";
  if (places.isDescribedElsewhere) notes.push(`${places.yaml} describes its model, so no YAML is written.`);
  else if (!isEdited) files.push(syncFile(project.dir, places.yaml, modelYaml(model), force));
  return [
    ...files.map((file) => ({ kind: "file" as const, ...file })),
    ...notes.map((note) => ({ kind: "message" as const, text: `${nameOf(node)}: ${note}` })),
  ];
}

function checkNewNames(project: SourcesProject, { source, table }: StagingOptions): void {
  const isNewSource = !project.sources.some((node) => node.sourceName === source);
  const wrong = [isNewSource ? source : undefined, table].find(
    (name) => name !== undefined && !/^[a-z_][a-z0-9_]*$/.test(name),
  );
  if (wrong === undefined) return;
  throw new TsdbtError("usage", `'${wrong}' cannot name a source or a table.`, {
    hint: "Use lower-case letters, digits and _, starting with a letter.",
  });
}

function selectTables(project: SourcesProject, source: string, table: string | undefined): SourceNode[] {
  const all = project.sources.filter((node) => node.sourceName === source);
  if (all.length === 0) {
    const names = [...new Set(project.sources.map((node) => node.sourceName))];
    const known = names.length === 0 ? "" : `The sources are ${names.join(", ")}. `;
    throw new TsdbtError("usage", `There is no source '${source}' with tables.`, {
      hint: didYouMean(source, names) ?? `${known}To start one from a dataset, add --url <its page or API URL>.`,
    });
  }
  const nodes = all.filter((node) => node.name === (table ?? node.name));
  if (nodes.length === 0) {
    const names = all.map((node) => node.name);
    const hint = didYouMean(table ?? "", names) ?? `Its tables are ${names.join(", ")}.`;
    throw new TsdbtError("usage", `The source '${source}' has no table '${table}'.`, { hint });
  }
  for (const node of nodes) {
    const name = modelNameOf(source, node.name);
    const twin = project.sources.find((other) => other !== node && modelNameOf(other.sourceName, other.name) === name);
    if (!twin) continue;
    throw new TsdbtError("project", `${nameOf(node)} and ${nameOf(twin)} would both be staged as ${name}.`, {
      location: twin.location,
      hint: "Rename one of them; `identifier:` keeps the name of its table.",
    });
  }
  return nodes;
}
