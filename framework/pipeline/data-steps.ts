import { readRecords } from "../build/ledger.ts";
import { isFailure, taskOf } from "../build/result.ts";
import { runNodes } from "../build/run-nodes.ts";
import { findState } from "../database/state/open-state.ts";
import type { Task } from "../events.ts";
import { runExports } from "../export/run-exports.ts";
import { loadTable } from "../extract/load-table.ts";
import { writeTables } from "../extract/run-tables.ts";
import type { ExtractTable } from "../extract/settings.ts";
import { buildGraph, reach } from "../graph/graph.ts";
import type { ExportNode, ProjectNode } from "../manifest/nodes.ts";
import type { Dict } from "../manifest/project.ts";
import { type Guard, subjectsOf, whyHeld } from "./guards.ts";
import type { LoggedRun } from "./run-log.ts";

export function skip({ invocation }: LoggedRun, task: Task, message: string): void {
  invocation.emit({ kind: "finished", task, outcome: { status: "skipped", message, durationMs: 0 } });
}

/** Under `--fail-fast`, the first failure holds back everything. */
export function whyStopped({ invocation, outcomes }: LoggedRun): string | undefined {
  invocation.signal.throwIfAborted();
  return invocation.flags.failFast && [...outcomes.values()].some(isFailure) ? "an earlier step failed" : undefined;
}

/** The gate is part of each load: it asks for the publisher's version, and ends there if that is the one stored. */
export async function extractStep(
  run: LoggedRun,
  tables: readonly ExtractTable[],
  refreshed: ReadonlySet<string>,
): Promise<void> {
  const { invocation } = run;
  const inFull = { ...invocation, flags: { ...invocation.flags, fullRefresh: true } };
  await writeTables({ ...run, tables }, "extract", (landing) =>
    loadTable(refreshed.has(landing.table.id) ? { ...landing, invocation: inFull } : landing, {}),
  );
}

/** Builds whatever does not descend from a source that failed. Proofs, not this run's extracts, say what is stale. */
export async function buildStep(run: LoggedRun, nodes: readonly ProjectNode[], args: Dict): Promise<void> {
  const { project, invocation, database, outcomes } = run;
  const reasons = new Map<string, string>();
  for (const { uniqueId, sourceName, name } of project.sources) {
    if (!isFailure(outcomes.get(uniqueId) ?? { status: "success" })) continue;
    for (const id of [uniqueId, ...reach(buildGraph(project), [uniqueId], "children")])
      reasons.set(id, `the extract of ${sourceName}.${name} failed`);
  }
  const stopped = whyStopped(run);
  const ready: ProjectNode[] = [];
  for (const node of nodes) {
    // A test that only compares with such a source still gates its own model.
    const ids = node.resourceType === "test" ? subjectsOf(node, project) : [node.uniqueId];
    const reason = stopped ?? ids.map((id) => reasons.get(id)).find(Boolean);
    if (reason === undefined) ready.push(node);
    else {
      invocation.emit({ kind: "planned", taskCount: 1 });
      skip(run, taskOf(node), reason);
    }
  }
  if (ready.length > 0) await runNodes(project, { ...invocation, command: "build" }, ready, args, database);
}

export async function exportStep(run: LoggedRun, guards: ReadonlyMap<ExportNode, Guard>): Promise<void> {
  if (guards.size === 0) return;
  const { project, invocation, database, outcomes } = run;
  const stopped = whyStopped(run);
  const { withheld } = await database.withConnection(async (connection) =>
    readRecords(connection, await findState(connection, project)),
  );
  invocation.emit({ kind: "planned", taskCount: guards.size });
  const ready: ExportNode[] = [];
  for (const [node, guard] of guards) {
    const reason = stopped ?? whyHeld(project, guard, outcomes, withheld);
    if (reason === undefined) ready.push(node);
    else skip(run, taskOf(node), reason);
  }
  await runExports(project, invocation, database, ready);
}
