import { DirectedGraph } from "graphology";
import { hasCycle } from "graphology-dag";
import { ProjectErrors, TsdbtError } from "../errors/error.ts";
import type { ProjectNode } from "../manifest/nodes.ts";
import type { Project } from "../manifest/project.ts";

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
  if (hasCycle(graph)) throw new ProjectErrors(findCycles(nodes).map(describeCycle));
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

/** Cycles, each node followed by its parent. The walk keeps its own stack, since a chain may be thousands deep. */
function findCycles(nodes: Project["nodes"]): ProjectNode[][] {
  const cycles: ProjectNode[][] = [];
  const state = new Map<string, "open" | "done">();
  const reported = new Set<ProjectNode>();
  for (const start of nodes.values()) {
    const path = state.has(start.uniqueId) ? [] : [{ node: start, nextParent: 0 }];
    for (let top = path.at(-1); top !== undefined; top = path.at(-1)) {
      state.set(top.node.uniqueId, "open");
      const parent = nodes.get(top.node.dependsOn[top.nextParent++] ?? "");
      if (parent === undefined) {
        state.set(top.node.uniqueId, "done");
        path.pop();
      } else if (!state.has(parent.uniqueId)) {
        path.push({ node: parent, nextParent: 0 });
      } else if (state.get(parent.uniqueId) === "open" && !reported.has(top.node) && !reported.has(parent)) {
        const cycle = path.slice(path.findIndex(({ node }) => node === parent)).map(({ node }) => node);
        for (const node of cycle) reported.add(node);
        cycles.push(cycle);
      }
    }
  }
  return cycles;
}

function describeCycle(cycle: readonly ProjectNode[]): TsdbtError {
  const names = cycle.map(({ name }) => name);
  const [first] = cycle;
  const call = first && "refs" in first ? first.refs.find(({ name }) => name === (names[1] ?? names[0])) : undefined;
  return new TsdbtError("project", `These depend on each other in a cycle: ${[...names, names[0]].join(" -> ")}.`, {
    location: call?.location ?? first?.location,
    hint: cycle.length === 1 ? "To read a model's own table, write {{ this }}." : "Remove one of these refs.",
  });
}
