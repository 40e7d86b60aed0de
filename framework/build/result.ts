import { TsdbtError } from "../errors/error.ts";
import type { Outcome, Task } from "../events.ts";
import type { ProjectNode } from "../manifest/nodes.ts";

/** What became of one node. */
export interface NodeResult {
  readonly node: ProjectNode;
  readonly outcome: Outcome;
  readonly finishedAt: Date;
  readonly compiledSql?: string;
  readonly rowsAffected?: number;
  readonly failures?: number;
}

/** A result without its timing. */
export type Verdict = Omit<Outcome, "durationMs"> & Pick<NodeResult, "compiledSql" | "rowsAffected" | "failures">;

export function taskOf(node: ProjectNode): Task {
  const kind = node.resourceType === "model" ? node.config.materialized : node.resourceType;
  return { id: node.uniqueId, name: node.name, label: kind.replaceAll("_", " ") };
}

export function resultOf(node: ProjectNode, verdict: Verdict, durationMs: number): NodeResult {
  const { compiledSql, rowsAffected, failures, ...outcome } = verdict;
  return { node, outcome: { ...outcome, durationMs }, finishedAt: new Date(), compiledSql, rowsAffected, failures };
}

/** Turns a failure that users can act on into a verdict, pointing at the node if it points nowhere. Our own bugs go on up. */
export function verdictOfError(node: ProjectNode, error: unknown): Verdict {
  if (error instanceof Error && error.name === "AbortError") return { status: "error", message: "Cancelled." };
  if (!(error instanceof TsdbtError)) throw error;
  const { code, message, hint, details } = error;
  const located = error.location
    ? error
    : new TsdbtError(code, message, { location: node.location, hint, details, cause: error });
  return { status: "error", message, error: located };
}

export function isFailure({ status }: Pick<Outcome, "status">): boolean {
  return status === "error" || status === "fail";
}
