import { join } from "node:path";
import { openDatabase } from "../database/open-database.ts";
import { treatmentOf } from "../errors/warnings.ts";
import { buildGraph } from "../graph/graph.ts";
import { selectNodes, type SelectOptions } from "../graph/select.ts";
import type { Invocation } from "../invocation.ts";
import { writeManifest } from "../manifest/artifact/manifest-json.ts";
import { artifactMetadata } from "../manifest/artifact/metadata.ts";
import { freshnessToDict } from "../manifest/artifact/node-dict.ts";
import { writeArtifact } from "../manifest/artifact/write-artifact.ts";
import { loadProject } from "../manifest/load-project.ts";
import type { SourceNode } from "../manifest/nodes.ts";
import type { Dict } from "../manifest/project.ts";
import { resultEntry } from "./artifacts/run-results.ts";
import { openRun } from "./open-run.ts";
import { endOfRunContext, operationsOf, runOperations } from "./operations.ts";
import { type NodeResult, resultOf, taskOf, type Verdict, verdictOfError } from "./result.ts";
import type { Run } from "./run.ts";
import { measureAge, type SourceAge } from "./source-age.ts";

export interface FreshnessResult extends NodeResult {
  readonly node: SourceNode;
  /** Absent if the source could not be read. */
  readonly age: SourceAge | undefined;
}

async function check({ database, renderer, invocation }: Run, node: SourceNode): Promise<FreshnessResult> {
  const task = { id: node.uniqueId, name: `${node.sourceName}.${node.name}`, label: "freshness" };
  const result = await database.withConnection(async (connection): Promise<FreshnessResult> => {
    invocation.emit({ kind: "started", task });
    const started = performance.now();
    let age: SourceAge | undefined;
    let verdict: Verdict;
    try {
      age = await measureAge(node, renderer, connection);
      verdict = {
        status:
          age.status === "warn" && treatmentOf(invocation.flags, "LogFreshnessResult") === "error"
            ? "error"
            : age.status,
        message: age.message,
      };
    } catch (error) {
      verdict = verdictOfError(node, error);
    }
    return { ...resultOf(node, verdict, performance.now() - started), node, age };
  });
  invocation.emit({ kind: "finished", task, outcome: result.outcome });
  return result;
}

function entryOf(result: FreshnessResult, invocation: Invocation): Dict {
  const { node, age } = result;
  const { status, message, timing, thread_id, execution_time } = resultEntry(result, invocation);
  if (age === undefined) return { unique_id: node.uniqueId, error: message, status: "runtime error" };
  return {
    unique_id: node.uniqueId,
    max_loaded_at: age.maxLoadedAt.toISOString(),
    snapshotted_at: age.checkedAt.toISOString(),
    max_loaded_at_time_ago_in_s: age.ageSeconds,
    status,
    criteria: freshnessToDict(node),
    adapter_response: { _message: "SELECT 1", code: "SELECT", rows_affected: 1 },
    timing,
    thread_id,
    execution_time,
  };
}

/** Checks between the project's hooks, as dbt does unless a flag says otherwise. */
async function checkAll(run: Run, sources: readonly SourceNode[]): Promise<FreshnessResult[]> {
  const { project, invocation } = run;
  const runsHooks = project.flags.source_freshness_run_project_hooks !== false;
  const [before, after] = runsHooks ? [operationsOf(project, "start"), operationsOf(project, "end")] : [[], []];
  invocation.emit({ kind: "planned", taskCount: before.length + sources.length + after.length });
  const results = (await runOperations(run, before))
    ? await Promise.all(sources.map((source) => check(run, source)))
    : [];
  if (after.length > 0) await runOperations(run, after, endOfRunContext(run, results));
  return results;
}

/** Checks the selected sources that have freshness limits, and writes `sources.json` to the target folder or `output`. */
export async function checkSourceFreshness(
  invocation: Invocation,
  options: SelectOptions & { readonly output?: string } = {},
): Promise<FreshnessResult[]> {
  const project = await loadProject(invocation);
  const ids = await selectNodes(project, buildGraph(project), invocation, { ...options, resourceTypes: ["source"] });
  const selected = project.sources.filter((source) => ids.has(source.uniqueId) && source.freshness !== undefined);
  let results: FreshnessResult[] = [];
  if (selected.length > 0) {
    const report: Run["report"] = (node, verdict, durationMs) =>
      invocation.emit({ kind: "finished", task: taskOf(node), outcome: resultOf(node, verdict, durationMs).outcome });
    const database = openDatabase(project.target, invocation);
    results = await database
      .withConnection((connection) =>
        openRun(connection, { project, invocation, database, state: undefined, selected, report }),
      )
      .then((run) => checkAll(run, selected))
      .finally(() => database.close());
  } else if (ids.size > 0) {
    invocation.emit({ kind: "log", level: "info", message: "No selected source has warn_after or error_after." });
  }
  if (invocation.flags.writeJson === false) return results;
  writeManifest(project, invocation);
  const content = {
    metadata: artifactMetadata("sources", invocation),
    results: results.map((result) => entryOf(result, invocation)),
    elapsed_time: (Date.now() - invocation.startedAt.getTime()) / 1000,
  };
  writeArtifact(options.output ?? join(project.targetDir, "sources.json"), invocation, [JSON.stringify(content)]);
  return results;
}
