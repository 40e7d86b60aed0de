import type { Result, TextRow } from "../../database/connection.ts";
import { planGrants } from "../../database/publish/carry-over.ts";
import { dropIndexes } from "../../database/publish/inner-names.ts";
import { asideName } from "../../database/publish/names.ts";
import type { PublishOptions } from "../../database/publish/options.ts";
import { type Published, publishDraft } from "../../database/publish/publish-draft.ts";
import { planHiddenDraft } from "../../database/publish/row-security.ts";
import { survey, type Surveyed, type SurveyedIndex } from "../../database/publish/survey.ts";
import { planRename } from "../../database/publish/swap.ts";
import { quoteRelation, type RelationName } from "../../database/quote.ts";
import type { State } from "../../database/state/open-state.ts";
import type { TestNode } from "../../manifest/nodes.ts";
import { planBuilder, planProofs } from "../ledger.ts";
import type { Job, Written } from "../materializations/materialization.ts";
import { FIRST_USER_OID } from "../proofs/environment.ts";
import { fingerprintOf, planFingerprint } from "../proofs/fingerprint.ts";
import type { Claim } from "../proofs/proof.ts";
import type { Run, Standin } from "../run.ts";
import { accumulates } from "./claim.ts";
import { planDescriptions } from "./descriptions.ts";
import { type GateResult, renderGates, runGates, withholds } from "./gate.ts";
import { planConfiguredGrants, planRevokes, privilegesOf } from "./grants.ts";
import { indexesShapesLate } from "./hooks.ts";
import { obsoleteIndexes, planIndexes, planSpatialIndexes } from "./indexes.ts";
import { readsPastTheDraft } from "./past-the-draft.ts";
import { waitOptions } from "./waiting.ts";
import type { Witness } from "./witness.ts";
import { ASYNC_COMMIT, type Uncommitted } from "./write-rows.ts";

/** Takes written rows through indexes, grants and tests to their commit, or up to the test that withholds them. */
export class Publication {
  readonly #run: Run;
  readonly #job: Job;
  readonly #written: Written;
  readonly #gates: readonly TestNode[];
  readonly #witness: Witness | undefined;
  readonly #claim: Claim | undefined;
  readonly #script: string[];
  /** Where the new version is by now. */
  #place: RelationName;
  #published: Published | undefined;
  #grantsCarried = false;
  #obsolete: { table: Surveyed; indexes: SurveyedIndex[] } | undefined;
  #finished: Promise<boolean> | undefined;
  gateResults: readonly GateResult[] = [];

  constructor(run: Run, { job, written, witness, claim, script }: Uncommitted, gates: readonly TestNode[]) {
    this.#run = run;
    this.#job = job;
    this.#written = written;
    this.#gates = gates;
    this.#witness = witness;
    this.#claim = claim;
    this.#script = script;
    this.#place = written.place === "draft" ? job.draft : job.target;
  }

  /** The draft, for `this` and `ref` to resolve to, until it has been swapped in. */
  get standin(): Standin | undefined {
    const { node, draft } = this.#job;
    const quoting = { ...node.relation.quoting, schema: true, identifier: true };
    return this.#place === draft
      ? { nodeId: node.uniqueId, relation: { ...node.relation, ...draft, quoting } }
      : undefined;
  }

  get notes(): string[] {
    return [...(this.#written.notes ?? []), ...(this.#published?.notes ?? [])];
  }

  /** SQL that was rendered for the draft, as it reads once the draft has the final name. */
  readonly withFinalName = (sql: string): string =>
    sql.replaceAll(this.#job.draft.identifier, () => this.#job.target.identifier);

  readonly #isManaged = (privilege: string): boolean => {
    const before = this.#run.records.builders.get(quoteRelation(this.#job.target))?.managedPrivileges ?? [];
    return [...privilegesOf(this.#job.node.config.grants), ...before].some(
      (managed) => managed === privilege || managed.startsWith("all"),
    );
  };

  /** Configured indexes, grants and comments, which post-hooks may rely on or overrule. */
  async dress(): Promise<void> {
    const { connection, node, target, existing } = this.#job;
    const { kind, leftAlone } = this.#written;
    const hasPostHooks = node.config["post-hook"].length > 0;
    const inPlace = this.#place === target;
    const carriesEarly = !inPlace && existing !== undefined && hasPostHooks;
    const current =
      inPlace || carriesEarly || (accumulates(node) && existing)
        ? await survey(connection, quoteRelation(this.#place))
        : undefined;
    const statements: string[] = [];
    if (kind !== "view" && !leftAlone) {
      const configs = node.config.indexes ?? [];
      statements.push(...planIndexes(this.#place, target, configs, current?.indexes ?? []));
      this.#obsolete = current && { table: current, indexes: obsoleteIndexes(target, configs, current.indexes) };
    }
    if (current && inPlace) statements.push(...planRevokes(current, this.#isManaged));
    if (current && carriesEarly) {
      const old = await survey(connection, quoteRelation(target));
      statements.push(...planGrants(old, current, (privilege) => !this.#isManaged(privilege)));
      this.#grantsCarried = true;
    }
    statements.push(
      ...planConfiguredGrants(this.#place, node.config.grants),
      ...(await planDescriptions(connection, node, this.#place, kind)),
    );
    await this.#job.run(...statements);
    if (!inPlace) await this.#dropObsoleteIndexes();
  }

  async #dropObsoleteIndexes(): Promise<void> {
    const obsolete = this.#obsolete;
    this.#obsolete = undefined;
    if (obsolete)
      await dropIndexes(this.#job.connection, obsolete.table, obsolete.indexes, waitOptions(this.#run, this.#job.node));
  }

  /** Gives the draft the final name, if it has not got it yet. */
  async swap(): Promise<void> {
    const { connection, node, draft, target, existing } = this.#job;
    if (this.#place === target) return;
    // A swap must see the catalog as it is now, which a snapshot does not. The draft is safe under the relation's lock.
    if (this.#witness && existing) {
      const hide = this.#written.kind === "table" ? [planHiddenDraft(draft, target)] : [];
      await connection.execute([...hide, "commit", "begin", ASYNC_COMMIT].join(";"));
    }
    this.#script.push(
      ...(existing ? [planRename(target, asideName(target.identifier, 0))] : []),
      planRename(draft, target.identifier),
    );
    const options: PublishOptions = {
      ...waitOptions(this.#run, node),
      draft,
      target,
      willRebuild: this.#run.willRebuild,
      keepsPrivilege: (privilege) => !this.#grantsCarried && !this.#isManaged(privilege),
    };
    this.#published = await publishDraft(connection, options);
    this.#place = target;
    if (this.#published.how !== "in place") return;
    const kept = await survey(connection, quoteRelation(target));
    await this.#job.run(...planRevokes(kept, this.#isManaged), ...planConfiguredGrants(target, node.config.grants));
    await this.#countOwnRows();
  }

  /** Runs `first` and fingerprints the new rows in the same round trip. */
  async #countOwnRows(...first: string[]): Promise<Result<TextRow>[]> {
    const counts = this.#witness !== undefined && this.#written.kind !== "view";
    const results = await this.#job.run(...first, ...(counts ? [planFingerprint(this.#place)] : []));
    if (counts) this.#witness.sawOwnRows(fingerprintOf(results.at(-1)));
    return results;
  }

  /** A post-hook may have dropped or renamed it. */
  async #isStillThere(): Promise<boolean> {
    const found = await this.#job.connection.query("select where to_regclass($1) is not null", [
      quoteRelation(this.#place),
    ]);
    return found.rows.length > 0;
  }

  async #tune(): Promise<void> {
    const { connection, node } = this.#job;
    const { kind, leftAlone, changedNothing } = this.#written;
    if (kind === "view" || leftAlone || (this.#published && !(await this.#isStillThere()))) return;
    const table = quoteRelation(this.#place);
    const [shape] = await this.#countOwnRows(
      `select * from ${table} limit 0`,
      ...(changedNothing ? [] : [`analyze ${table}`]),
    );
    const mayHaveGeometry = shape?.fields.some((field) => field.typeOid >= FIRST_USER_OID);
    if (!mayHaveGeometry || node.config.spatial_index === false) return;
    // A test for the index could never pass if it waited for the hook's.
    if (indexesShapesLate(node) && !this.#gates.some((test) => test.generic?.name === "spatial_index")) return;
    await this.#job.run(...(await planSpatialIndexes(connection, this.#place)));
  }

  get isFinished(): boolean {
    return this.#finished !== undefined;
  }

  /** Tests the new version and, if it passes, commits it with its proof. Resolves to whether it did. */
  finish(): Promise<boolean> {
    return (this.#finished ??= this.#finish());
  }

  async #finish(): Promise<boolean> {
    const run = this.#run;
    const { connection, node, target } = this.#job;
    await this.#tune();
    let rendered = await renderGates(run, connection, this.#gates, this.standin);
    const swapsFirst = this.#place !== target && (await readsPastTheDraft(run, this.#job, rendered));
    if (swapsFirst) {
      await this.swap();
      rendered = await renderGates(run, connection, this.#gates, undefined);
    }
    this.gateResults = await runGates(run, connection, rendered);
    if (this.gateResults.some(withholds)) return false;
    for (const { node: test, compiled, verdict } of this.gateResults) {
      // The swap ends the snapshot that a proof needs.
      if (compiled && verdict.status === "pass" && !swapsFirst)
        await this.#witness?.sawTestPass(test, this.withFinalName(compiled.sql));
    }
    run.invocation.signal.throwIfAborted();
    await this.swap();
    await this.#dropObsoleteIndexes();

    const state = run.state as State;
    const proof = this.#claim && !this.#written.leftAlone ? await this.#witness?.conclude(this.#claim) : undefined;
    const settled = !accumulates(node) || this.#written.changedNothing === true;
    await connection.execute(
      [
        ...(proof && settled ? planProofs(state, new Map([[node.uniqueId, proof]])) : []),
        planBuilder(state, node.uniqueId, target, privilegesOf(node.config.grants)),
        "commit",
      ].join(";\n"),
    );
    for (const relation of [target, ...(this.#published?.dependents ?? [])]) run.prover.cache.forget(relation);
    // A function that could not be traced, a trigger or a foreign key may have written to any table.
    const isContained = proof !== undefined && (this.#written.changedNothing ?? this.#published?.how !== "in place");
    if (!isContained) run.prover.cache.fingerprints.known.clear();
    this.#witness?.share();
    return true;
  }
}
