import type { NodeResult } from "../build/result.ts";
import { openDatabase } from "../database/open-database.ts";
import { buildGraph } from "../graph/graph.ts";
import { selectNodes, type SelectOptions } from "../graph/select.ts";
import type { Invocation } from "../invocation.ts";
import { loadProject } from "../manifest/load-project.ts";
import { exportsOf, runExports } from "./run-exports.ts";

/** `tsdbt export`. */
export async function exportProject(invocation: Invocation, selection: SelectOptions = {}): Promise<NodeResult[]> {
  const project = await loadProject(invocation);
  const ids = await selectNodes(project, buildGraph(project), invocation, { ...selection, resourceTypes: ["export"] });
  const nodes = exportsOf(project).filter((node) => ids.has(node.uniqueId));
  invocation.emit({ kind: "planned", taskCount: nodes.length });
  const database = openDatabase(project.target, invocation);
  try {
    return await runExports(project, invocation, database, nodes);
  } finally {
    await database.close();
  }
}
