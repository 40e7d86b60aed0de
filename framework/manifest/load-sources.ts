import { resolve } from "node:path";
import type { Invocation } from "../invocation.ts";
import { ConfigTrees } from "./config/tree.ts";
import { collectEnabled } from "./parse/collect.ts";
import { readSources, type SourceTable } from "./parse/sources.ts";
import type { SourcesProject } from "./project.ts";
import { readDocBlocks } from "./properties/doc-blocks.ts";
import { openPropertyFiles } from "./properties/entries.ts";
import { openWorkspace, type Workspace } from "./settings/workspace.ts";

/** A project's settings, target and sources. No model is read, so a broken one does not stop an extract. */
export async function loadSources(invocation: Invocation): Promise<SourcesProject> {
  const workspace = openWorkspace(invocation);
  const section = openPropertyFiles(workspace, readDocBlocks(workspace), "sources");
  const project = withSources(workspace, readSources(workspace, new ConfigTrees(workspace), section("sources")));
  workspace.problems.throwIfAny();
  return project;
}

export function withSources({ settings, root, problems }: Workspace, tables: readonly SourceTable[]): SourcesProject {
  const nodes = tables.map(({ node }) => node);
  const modelDirs = root.spec["model-paths"].map((path) => resolve(root.dir, path));
  return { ...settings, sources: [...collectEnabled(nodes, problems).values()], modelDirs };
}
