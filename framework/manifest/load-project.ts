import { existsSync } from "node:fs";
import { join } from "node:path";
import { cycleErrors } from "../graph/cycles.ts";
import type { Invocation } from "../invocation.ts";
import { createTemplateParser } from "../template/parse/template-parser.ts";
import { groupEntries, macroEntries } from "./artifact/definitions.ts";
import { ConfigTrees } from "./config/tree.ts";
import { readText } from "./files.ts";
import { withSources } from "./load-sources.ts";
import type { SqlNode } from "./nodes.ts";
import { checkProject } from "./parse/check-project.ts";
import { collectEnabled } from "./parse/collect.ts";
import { readExports } from "./parse/exports.ts";
import { readExposure } from "./parse/exposures.ts";
import {
  readAnalyses,
  readModels,
  readOperations,
  readSeeds,
  readSingularTests,
  readSnapshots,
} from "./parse/file-nodes.ts";
import { repeatPatch } from "./parse/for-each.ts";
import { readPatchTests, readSourceTests } from "./parse/generic-tests.ts";
import { Linker } from "./parse/linker.ts";
import type { Parsing } from "./parse/parsing.ts";
import { modelPatchesOf, patchOf, type Patch } from "./parse/patches.ts";
import { addSemanticLayer } from "./parse/semantic-layer.ts";
import { readSites } from "./parse/sites.ts";
import { readSources, type SourceTable } from "./parse/sources.ts";
import { readUnitTests } from "./parse/unit-tests.ts";
import type { Project } from "./project.ts";
import { readDocBlocks, type DocBlocks } from "./properties/doc-blocks.ts";
import { openPropertyFiles, scopeOf, type Entry, type ReadSection } from "./properties/entries.ts";
import type { NodeSpec } from "./properties/shapes.ts";
import { renderYaml } from "./render-yaml.ts";
import { openWorkspace, type Workspace } from "./settings/workspace.ts";
import { parseYaml } from "./yaml.ts";

/** Reads a project and its packages. Throws `ProjectErrors` with every mistake in them. Opens no database. */
export async function loadProject(invocation: Invocation): Promise<Project> {
  const workspace = openWorkspace(invocation);
  const { problems, settings } = workspace;
  const docs = readDocBlocks(workspace);
  const section = openPropertyFiles(workspace, docs);
  const trees = new ConfigTrees(workspace);
  // Sources come first, since templates may read them as `var('sources')`.
  const tables = readSources(workspace, trees, section("sources"));
  const parsing = { ...workspace, trees, templates: createTemplateParser(settings, invocation) };
  for (const error of parsing.templates.macros.errors) problems.report("error", error);

  const sqlNodes = await readSqlNodes(parsing, section, tables);
  const all = [...sqlNodes, ...tables.map(({ node }) => node)];
  const nodes = collectEnabled(all, problems);
  const disabled = all.filter(({ config }) => !config.enabled);
  const linker = new Linker(workspace, { ...settings, nodes, disabled });
  for (const node of sqlNodes) if (node.config.enabled) linker.link(node);
  await addDeclaredNodes(parsing, linker, section);
  const rootScope = scopeOf(workspace, workspace.root, docs);
  const exports = readExports(workspace, linker, rootScope);
  for (const node of exports) linker.add(node);

  const macroPatches = section("macros");
  const project: Project = {
    ...withSources(workspace, tables),
    nodes,
    disabled,
    macros: () => macroEntries(parsing, macroPatches),
    groups: groupEntries(section("groups")),
    docs: docs.entries,
    selectors: readSelectors(workspace, docs),
    sites: readSites(workspace, exports, rootScope),
  };
  trees.warnOfUnusedPaths();
  checkProject(project, workspace);
  for (const error of cycleErrors(nodes)) problems.report("error", error);
  problems.throwIfAny();
  return project;
}

async function readSqlNodes(
  parsing: Parsing,
  section: ReadSection,
  tables: readonly SourceTable[],
): Promise<SqlNode[]> {
  const patchesOf = (entries: readonly Entry<NodeSpec>[]): Patch[] =>
    entries.map((entry) => patchOf(entry, parsing.problems));
  const snapshotEntries = section("snapshots");
  const patches = {
    models: section("models").flatMap((entry) =>
      entry.value.for_each ? repeatPatch(entry, tables, parsing.problems) : modelPatchesOf(entry, parsing.problems),
    ),
    seeds: patchesOf(section("seeds")),
    snapshots: patchesOf(snapshotEntries),
  };
  return [
    ...(await readModels(parsing, patches.models)),
    ...readSnapshots(parsing, snapshotEntries, patches.snapshots),
    ...readAnalyses(parsing, patchesOf(section("analyses"))),
    ...readSingularTests(parsing, patchesOf(section("data_tests"))),
    ...readSeeds(parsing, patches.seeds),
    ...readOperations(parsing),
    ...Object.entries(patches).flatMap(([key, list]) => list.flatMap((patch) => readPatchTests(parsing, key, patch))),
    ...tables.flatMap((table) => readSourceTests(parsing, table)),
  ];
}

async function addDeclaredNodes(parsing: Parsing, linker: Linker, section: ReadSection): Promise<void> {
  for (const entry of section("unit_tests")) {
    for (const test of await readUnitTests(parsing, linker, entry)) linker.add(test);
  }
  addSemanticLayer(parsing, linker, section);
  for (const entry of section("exposures")) linker.add(readExposure(parsing, linker, entry));
  for (const { value, locate } of section("functions")) {
    const message = `'${value.name}' is a user-defined function, which tsdbt does not build.`;
    parsing.problems.error(message, locate(["name"]), "Create it in an on-run-start hook.");
  }
}

function readSelectors(workspace: Workspace, docs: DocBlocks): Project["selectors"] {
  const { root, problems } = workspace;
  const file = "selectors.yml";
  if (!existsSync(join(root.dir, file))) return undefined;
  const written = problems.attempt(() => parseYaml(readText(root.dir, file), file));
  return written && renderYaml(written, scopeOf(workspace, root, docs), problems);
}
