import type { Connection } from "../../database/connection.ts";
import { quoteRelation, type RelationName } from "../../database/quote.ts";
import { storedRelation } from "../../database/stored-name.ts";
import type { RelationNode, TestNode } from "../../manifest/nodes.ts";
import { keyOfName, nameOfRelation } from "../proofs/catalog-cache.ts";
import { fingerprintOf, planFingerprint } from "../proofs/fingerprint.ts";
import { type Claim, type Evidence, joinEvidence, type Proof, proofOf, type Rows, rowsOf } from "../proofs/proof.ts";
import { noReads } from "../proofs/reads.ts";
import { readRelationFacts, type RelationFact } from "../proofs/relation-facts.ts";
import { type Trace, traceReads } from "../proofs/trace.ts";
import { beginWitnessedSnapshot } from "../proofs/witnessed-snapshot.ts";
import type { Run } from "../run.ts";
import { testClaim, traceTest } from "../tests/test-proofs.ts";
import { readsOfNode, traceNode } from "./claim.ts";

/** The tables that gating tests declare, besides the node itself. */
async function traceOtherParents(
  run: Run,
  connection: Connection,
  node: RelationNode,
  gates: readonly TestNode[],
): Promise<Trace> {
  const parents = gates.flatMap((test) => test.dependsOn).filter((id) => id !== node.uniqueId);
  const relations = parents.flatMap((id) => {
    const parent = run.project.nodes.get(id);
    return parent && "relation" in parent
      ? [nameOfRelation(storedRelation(run.deferred.get(id) ?? parent.relation))]
      : [];
  });
  return traceReads(connection, run.prover.cache, { ...noReads(), relations });
}

/** Gathers the proofs of one node and its gating tests while they run, in the snapshot that they run in. */
export class Witness {
  readonly #run: Run;
  readonly #connection: Connection;
  readonly #target: RelationName;
  readonly #inputs: Trace;
  /** What reading the node's relation reads in turn: nothing for a table. Absent if that is in doubt. */
  readonly #behind: Evidence | undefined;
  readonly #fingerprints: Map<string, string>;
  readonly #passedTests: { claim: Claim; evidence: Evidence }[] = [];
  #ownRows: readonly Rows[] = [];
  #ownFact: RelationFact | null = null;

  private constructor(
    run: Run,
    connection: Connection,
    target: RelationName,
    traces: { inputs: Trace; behind?: Trace },
    fingerprints: Map<string, string>,
  ) {
    this.#run = run;
    this.#connection = connection;
    this.#target = target;
    this.#inputs = traces.inputs;
    this.#fingerprints = fingerprints;
    this.#behind = traces.behind && this.#evidenceOf(traces.behind);
  }

  /** Begins the node's transaction, running `first` in it. Gives nothing, and begins nothing, if the node cannot be proven. */
  static async begin(
    run: Run,
    connection: Connection,
    node: RelationNode,
    sql: string,
    gates: readonly TestNode[],
    first: readonly string[],
  ): Promise<Witness | undefined> {
    const reads = await readsOfNode(node, sql);
    const inputs = await traceNode(run, connection, node, reads);
    if (inputs.doubt !== undefined) return undefined;
    const target = storedRelation(node.relation);
    const isTestedView = node.config.materialized === "view" && gates.length > 0;
    const behind = await traceReads(connection, run.prover.cache, isTestedView ? reads : noReads());
    if (behind.doubt !== undefined) {
      // The view can be proven, but what its tests read cannot be locked for a snapshot.
      await connection.execute(["begin", ...first].join(";"));
      return new Witness(run, connection, target, { inputs }, new Map());
    }
    const fingerprints = await beginWitnessedSnapshot(connection, run.prover.cache, {
      counted: [...inputs.tables, ...behind.tables],
      alsoLocked: (await traceOtherParents(run, connection, node, gates)).tables,
      first,
    });
    return new Witness(run, connection, target, { inputs, behind }, fingerprints);
  }

  #evidenceOf(trace: Trace): Evidence {
    return {
      ...trace,
      rows: trace.tables.map((table) => rowsOf(table, this.#fingerprints.get(quoteRelation(table)) as string)),
    };
  }

  /** A draft's rows keep their fingerprint when it takes the target's name. */
  sawOwnRows(fingerprint: string): void {
    this.#ownRows = [rowsOf(this.#target, fingerprint)];
  }

  /** Call it in the transaction that the test ran in, with its SQL as it reads once published. */
  async sawTestPass(test: TestNode, sql: string): Promise<void> {
    const trace = this.#behind && (await traceTest(this.#run, this.#connection, test, sql, this.#target));
    if (trace === undefined || this.#behind === undefined) return;
    const uncounted = trace.tables.filter((table) => !this.#fingerprints.has(quoteRelation(table)));
    const results =
      uncounted.length > 0 ? await this.#connection.execute(uncounted.map(planFingerprint).join(";")) : [];
    for (const [index, table] of uncounted.entries())
      this.#fingerprints.set(quoteRelation(table), fingerprintOf(results[index]));
    this.#passedTests.push({
      claim: testClaim(test, sql),
      evidence: joinEvidence(this.#evidenceOf(trace), this.#behind),
    });
  }

  #withOwn(evidence: Evidence): Evidence {
    const own = nameOfRelation(this.#target);
    const others = {
      ...evidence,
      relations: evidence.relations.filter((name) => keyOfName(name) !== keyOfName(own)),
      rows: evidence.rows.filter((rows) => quoteRelation(rows) !== quoteRelation(this.#target)),
    };
    return joinEvidence(others, {
      relations: [{ ...own, stamp: this.#ownFact?.stamp ?? "" }],
      functions: [],
      rows: this.#ownRows,
    });
  }

  /** Call it after the swap and before the commit. Gives nothing if the published rows cannot be vouched for. */
  async conclude(claim: Claim): Promise<Proof | undefined> {
    [this.#ownFact = null] = await readRelationFacts(this.#connection, [nameOfRelation(this.#target)]);
    return this.#ownFact?.doubt === null ? proofOf(claim, this.#withOwn(this.#evidenceOf(this.#inputs))) : undefined;
  }

  /** Call it after the commit. */
  share(): void {
    if (this.#ownFact?.doubt !== null) return;
    const { cache } = this.#run.prover;
    cache.remember(this.#ownFact);
    for (const rows of this.#ownRows) cache.earlierFingerprints.set(quoteRelation(rows), rows.fingerprint);
    for (const { claim, evidence } of this.#passedTests)
      this.#run.testProofs.set(claim.nodeId, proofOf(claim, this.#withOwn(evidence)));
  }
}
