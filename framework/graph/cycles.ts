import { TsdbtError } from "../errors/error.ts";
import type { ProjectNode } from "../manifest/nodes.ts";
import type { Project } from "../manifest/project.ts";

/** One error, with its path, for each cycle among `nodes`. */
export function cycleErrors(nodes: Project["nodes"]): TsdbtError[] {
  return findCycles(nodes).map(describeCycle);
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
