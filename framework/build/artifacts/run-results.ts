import { join } from "node:path";
import type { Invocation } from "../../invocation.ts";
import { quoteIdentifier, quoteRelation } from "../../database/quote.ts";
import { artifactMetadata } from "../../manifest/artifact/metadata.ts";
import { writeArtifact } from "../../manifest/artifact/write-artifact.ts";
import type { Dict, Project } from "../../manifest/project.ts";
import type { NodeResult } from "../result.ts";

export const RUN_RESULTS_FILE = "run_results.json";

/** `run-operation` reports a macro, which is not a node. */
type Reported = Omit<NodeResult, "node"> & {
  readonly node: NodeResult["node"] | { readonly uniqueId: string; readonly resourceType: "macro" };
};

function relationNameOf({ node }: Reported): string | null {
  const isRelation = node.resourceType === "model" || node.resourceType === "snapshot" || node.resourceType === "seed";
  return isRelation ? `${quoteIdentifier(node.relation.database)}.${quoteRelation(node.relation)}` : null;
}

/** One result as dbt writes it. A withheld or unchanged node says so in its `code`. */
export function resultEntry(result: Reported, { secrets }: Invocation): Dict {
  const { node, outcome, finishedAt, compiledSql, rowsAffected, failures } = result;
  const message = secrets.redact(outcome.message);
  const started = new Date(finishedAt.getTime() - outcome.durationMs).toISOString();
  const code = outcome.qualifier?.toUpperCase() ?? message.replaceAll(/ \d+/g, "");
  return {
    status: outcome.status,
    timing:
      outcome.status === "skipped"
        ? []
        : [
            { name: "compile", started_at: started, completed_at: started },
            { name: "execute", started_at: started, completed_at: finishedAt.toISOString() },
          ],
    thread_id: "main",
    execution_time: outcome.durationMs / 1000,
    adapter_response:
      outcome.status === "success" || outcome.qualifier
        ? { _message: message, code, rows_affected: rowsAffected ?? -1 }
        : {},
    message: message || null,
    failures: failures ?? null,
    unique_id: node.uniqueId,
    compiled: compiledSql === undefined ? null : true,
    compiled_code: compiledSql === undefined ? null : secrets.redact(compiledSql),
    relation_name: relationNameOf(result),
    batch_results: null,
  };
}

/** Writes `run_results.json`. `args` joins the flags there, under dbt's names, for `retry` to read. */
export function writeRunResults(
  project: Project,
  invocation: Invocation,
  results: readonly Reported[],
  args: Dict = {},
): void {
  const { flags, secrets } = invocation;
  const content = {
    metadata: artifactMetadata("run-results", invocation),
    results: results.map((result) => resultEntry(result, invocation)),
    elapsed_time: (Date.now() - invocation.startedAt.getTime()) / 1000,
    args: {
      which: invocation.command,
      target: flags.target,
      profile: flags.profile,
      // Kept as typed, since JSON would turn 1.0 into 1.
      vars_text: flags.vars && secrets.redact(flags.vars),
      full_refresh: flags.fullRefresh,
      empty: flags.empty,
      force: flags.force,
      store_failures: flags.storeFailures,
      warn_error: flags.warnError,
      defer: flags.defer,
      defer_state: flags.deferState ?? flags.state,
      favor_state: flags.favorState,
      event_time_start: flags.eventTimeStart,
      event_time_end: flags.eventTimeEnd,
      ...args,
    },
  };
  writeArtifact(join(project.targetDir, RUN_RESULTS_FILE), invocation, [JSON.stringify(content)]);
}
