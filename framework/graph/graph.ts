import { DirectedGraph } from "graphology";
import { hasCycle } from "graphology-dag";
import { ProjectErrors } from "../errors/error.ts";
import type { Project } from "../manifest/project.ts";
import { cycleErrors } from "./cycles.ts";

/** Keyed by unique id, with an edge from each parent to its child. Callers share it, so they must not change it. */
export type ProjectGraph = DirectedGraph;

const graphs = new WeakMap<Project["nodes"], ProjectGraph>();

/** The graph of a project's enabled nodes. Throws `ProjectErrors` with the path of each cycle. */
export function buildGraph({ nodes }: Pick<Project, "nodes">): ProjectGraph {
  const built = graphs.get(nodes);
  if (built !== undefined) return built;
  const graph = new DirectedGraph();
  for (const uniqueId of nodes.keys()) graph.addNode(uniqueId);
  for (const { uniqueId, dependsOn } of nodes.values()) {
    for (const parent of dependsOn) graph.addDirectedEdge(parent, uniqueId);
  }
  if (hasCycle(graph)) throw new ProjectErrors(cycleErrors(nodes));
  graphs.set(nodes, graph);
  return graph;
}

/** The nodes within `depth` steps of `start`, which is left out unless a step leads back into it. */
export function reach(
  graph: ProjectGraph,
  start: Iterable<string>,
  toward: "parents" | "children",
  depth = Infinity,
): Set<string> {
  const reached = new Set<string>();
  let frontier = [...start];
  for (let step = 0; step < depth && frontier.length > 0; step++) {
    const next: string[] = [];
    for (const id of frontier) {
      for (const neighbor of toward === "parents" ? graph.inNeighbors(id) : graph.outNeighbors(id)) {
        if (!reached.has(neighbor)) next.push(neighbor);
        reached.add(neighbor);
      }
    }
    frontier = next;
  }
  return reached;
}
