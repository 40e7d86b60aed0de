import type { Connection, Database } from "../database/connection.ts";
import type { RelationName } from "../database/quote.ts";
import type { State } from "../database/state/open-state.ts";
import type { SourceDrift } from "../extract/unaccepted-drift.ts";
import type { Invocation } from "../invocation.ts";
import type { NodeRelation, ProjectNode } from "../manifest/nodes.ts";
import type { Project } from "../manifest/project.ts";
import type { Renderer, RenderScope } from "../template/renderer.ts";
import type { Records } from "./ledger.ts";
import type { Proof } from "./proofs/proof.ts";
import type { Prover } from "./proofs/prover.ts";
import type { Verdict } from "./result.ts";

/** What the nodes of one run share. */
export interface Run {
  readonly project: Project;
  /** Its signal also fires when `--fail-fast` ends the run. */
  readonly invocation: Invocation;
  readonly database: Database;
  readonly renderer: Renderer;
  /** Absent only where nothing is built. */
  readonly state: State | undefined;
  readonly records: Records;
  /** Changes at publishers that fail the models that read them, by the source's unique id. */
  readonly drift: ReadonlyMap<string, SourceDrift>;
  readonly prover: Prover;
  /** Whether work that is proven unchanged is skipped. */
  readonly skipsOnProof: boolean;
  /** Unselected parents that are read from another target, by unique id. */
  readonly deferred: ReadonlyMap<string, NodeRelation>;
  /** Proofs of passed tests. They have no work to commit with, so they are saved together at the end. */
  readonly testProofs: Map<string, Proof>;
  readonly willRebuild: (relation: RelationName) => boolean;
  readonly report: (node: ProjectNode, verdict: Verdict, durationMs: number) => void;
}

/** A draft that stands in for a node's relation. */
export interface Standin {
  readonly nodeId: string;
  readonly relation: NodeRelation;
}

export function scopeOf(run: Run, connection: Connection, draft?: Standin): RenderScope {
  return {
    connect: () => Promise.resolve(connection),
    redirect(uniqueId) {
      if (uniqueId === draft?.nodeId) return { relation: draft.relation, isDraft: true };
      const relation = run.deferred.get(uniqueId);
      return relation && { relation, isDraft: false };
    },
  };
}
