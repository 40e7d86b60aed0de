import { taskOf } from "../build/result.ts";
import { openDatabase } from "../database/open-database.ts";
import { exportsOf, runExports } from "../export/run-exports.ts";
import { buildGraph } from "../graph/graph.ts";
import { selectNodes, type SelectOptions } from "../graph/select.ts";
import type { Invocation } from "../invocation.ts";
import { loadProject } from "../manifest/load-project.ts";
import type { ExportNode, TestNode } from "../manifest/nodes.ts";
import type { Outcome } from "../events.ts";
import { guardsOf, testsOf, whyHeld } from "./guards.ts";
import type { LoggedRun } from "./run-log.ts";

export interface ExportOptions extends SelectOptions {
  /** Writes what is published, whatever its tests say. */
  readonly skipTests?: boolean;
}

async function testOutcomes(
  { project, invocation, database }: Omit<LoggedRun, "outcomes">,
  tests: readonly TestNode[],
): Promise<Map<string, Outcome>> {
  if (tests.length === 0) return new Map();
  const { runNodes } = await import("../build/run-nodes.ts");
  // The artifacts stay those of the last build, which `retry` and `--state` read.
  const asBuild = { ...invocation, command: "build", flags: { ...invocation.flags, writeJson: false } };
  const results = await runNodes(project, asBuild, tests, {}, database);
  return new Map(results.map(({ node, outcome }) => [node.uniqueId, outcome]));
}

/** `tsdbt export`: writes the exports whose published rows pass their tests. */
export async function exportProject(invocation: Invocation, { skipTests, ...selection }: ExportOptions): Promise<void> {
  // The tests' templates must see what they see under `tsdbt build`, or its proofs would not count.
  const project = await loadProject({ ...invocation, command: "build" });
  const ids = await selectNodes(project, buildGraph(project), invocation, { ...selection, resourceTypes: ["export"] });
  const nodes = exportsOf(project).filter((node) => ids.has(node.uniqueId));
  const guards = guardsOf(project, skipTests ? [] : nodes);
  const database = openDatabase(project.target, invocation);
  try {
    invocation.emit({ kind: "planned", taskCount: nodes.length });
    const outcomes = await testOutcomes({ project, invocation, database }, testsOf(guards));
    const ready: ExportNode[] = [];
    for (const node of nodes) {
      const guard = guards.get(node);
      // The version before a withheld build may be exported, since it has just been tested.
      const reason = guard && whyHeld(project, guard, outcomes, new Map());
      if (reason === undefined) ready.push(node);
      else {
        const message = `${reason}; --skip-tests exports it all the same`;
        invocation.emit({
          kind: "finished",
          task: taskOf(node),
          outcome: { status: "skipped", message, durationMs: 0 },
        });
      }
    }
    await runExports(project, invocation, database, ready);
  } finally {
    await database.close();
  }
}
