import type { Database } from "../database/connection.ts";
import { openDatabase } from "../database/open-database.ts";
import { findState, openState } from "../database/state/open-state.ts";
import { TsdbtError } from "../errors/error.ts";
import type { SelectOptions } from "../graph/select.ts";
import type { Invocation } from "../invocation.ts";
import { writeManifest } from "../manifest/artifact/manifest-json.ts";
import { loadProject } from "../manifest/load-project.ts";
import type { ProjectNode } from "../manifest/nodes.ts";
import type { Dict, Project } from "../manifest/project.ts";
import { CompiledFiles } from "./artifacts/compiled-files.ts";
import { writeRunResults } from "./artifacts/run-results.ts";
import { createSchemas, sweep, warnOfWithheld } from "./housekeeping.ts";
import { planProofs, planRunLog } from "./ledger.ts";
import { openRun, type RunCommand, selectRunnable } from "./open-run.ts";
import { endOfRunContext, operationsOf, runOperations } from "./operations.ts";
import { perform, SKIPPED } from "./perform.ts";
import { isFailure, type NodeResult, resultOf, taskOf } from "./result.ts";
import type { Run } from "./run.ts";
import { schedule } from "./scheduler.ts";
import { isBuilt, nodesOf, planSteps } from "./steps.ts";

async function execute(
  run: Run,
  selected: readonly ProjectNode[],
  results: readonly NodeResult[],
  outer: Invocation,
): Promise<void> {
  const { project, database, invocation, state } = run;
  const built = selected.filter(isBuilt);
  const [before, after] = [operationsOf(project, "start"), operationsOf(project, "end")];
  if (built.length === 0) warnOfWithheld(run, selected);
  invocation.emit({ kind: "planned", taskCount: before.length + selected.length + after.length });

  if (await runOperations(run, before)) {
    if (run.skipsOnProof)
      await database.withConnection((connection) =>
        run.prover.readAhead(
          connection,
          selected.map((node) => node.uniqueId),
        ),
      );
    const steps = planSteps(project, selected, (work) => ({
      run: () => perform(run, work),
      skip: () => nodesOf(work).forEach((node) => run.report(node, SKIPPED, 0)),
    }));
    // dbt goes level by level, and projects come to rely on that where they read a relation without `ref`.
    const order = project.format === "dbt_project.yml" ? "levels" : "longest path";
    await schedule(steps, database.maxConnections, invocation.signal, order);
  } else {
    for (const node of selected) run.report(node, SKIPPED, 0);
  }
  // These run after `--fail-fast` too, so they follow the outer signal.
  if (after.length > 0) await runOperations({ ...run, invocation: outer }, after, endOfRunContext(run, results));

  if (state === undefined || built.length + run.testProofs.size === 0) return;
  await database.withConnection(async (connection) => {
    await connection.execute(
      [...planProofs(state, run.testProofs), planRunLog(state, invocation, results)].join(";\n"),
    );
    if (built.length > 0 && !outer.signal.aborted) await sweep(run, connection);
  });
}

/** Runs nodes of a loaded project in dependency order, and writes the artifacts. A `lent` database stays open. */
export async function runNodes(
  project: Project,
  outer: Invocation,
  selected: readonly ProjectNode[],
  args: Dict,
  lent?: Database,
): Promise<NodeResult[]> {
  const failFast = new AbortController();
  const invocation = { ...outer, signal: AbortSignal.any([outer.signal, failFast.signal]) };
  const database = lent ?? openDatabase(project.target, outer);
  const results: NodeResult[] = [];
  const report: Run["report"] = (node, verdict, durationMs) => {
    // Work that `--fail-fast` cancelled did not fail.
    const cutShort = failFast.signal.aborted && verdict.status === "error" && node.resourceType !== "operation";
    const result = resultOf(node, cutShort ? SKIPPED : verdict, durationMs);
    results.push(result);
    invocation.emit({ kind: "finished", task: taskOf(node), outcome: result.outcome });
    if (!invocation.flags.failFast || !isFailure(result.outcome) || failFast.signal.aborted) return;
    failFast.abort();
    void database.cancel();
  };

  try {
    if (selected.length > 0) {
      const built = selected.filter(isBuilt);
      const run = await database.withConnection(async (connection) => {
        await createSchemas(connection, built);
        // Testing must work for a role that may only read.
        const state = await (built.length > 0 ? openState : findState)(connection, project);
        return openRun(connection, { project, invocation, database, state, selected, report });
      });
      await execute(run, selected, results, outer);
    }
  } catch (error) {
    // A connection that was lost has been reported with the nodes that it took.
    if (!(
      error instanceof TsdbtError &&
      error.code === "connection" &&
      results.some((result) => isFailure(result.outcome))
    ))
      throw error;
  } finally {
    const closed = lent ? undefined : database.close();
    const files = new CompiledFiles(project, invocation);
    const written = files.writeAll(
      results.flatMap(({ node, compiledSql }) => (compiledSql === undefined ? [] : [[node, compiledSql] as const])),
    );
    if (invocation.flags.writeJson !== false) {
      if (results.length > 0 || selected.length === 0) writeRunResults(project, invocation, results, args);
      writeManifest(project, invocation, files.byId);
    }
    await Promise.all([closed, written]);
  }
  return results;
}

/** `tsdbt build`, `run`, `test`, `seed` or `snapshot`. */
export async function runProject(
  invocation: Invocation,
  command: RunCommand,
  selection: SelectOptions = {},
): Promise<NodeResult[]> {
  const project = await loadProject(invocation);
  const selected = await selectRunnable(project, invocation, command, selection);
  const { select = [], exclude = [], selector } = selection;
  return runNodes(project, { ...invocation, command }, selected, { select, exclude, selector });
}
