import { withRelationLock } from "../../database/advisory-lock.ts";
import type { Connection } from "../../database/connection.ts";
import { draftOf } from "../../database/publish/names.ts";
import type { RelationKind } from "../../database/publish/relation-kind.ts";
import { quoteRelation, type RelationName } from "../../database/quote.ts";
import { storedRelation } from "../../database/stored-name.ts";
import { TsdbtError } from "../../errors/error.ts";
import { refuseDriftedColumns } from "../../extract/unaccepted-drift.ts";
import type { RelationNode, TestNode } from "../../manifest/nodes.ts";
import type { CompiledSql } from "../../template/renderer.ts";
import { batchAt } from "../materializations/incremental/batches.ts";
import type { Claim } from "../proofs/proof.ts";
import { verdictOfError } from "../result.ts";
import { type Run, scopeOf } from "../run.ts";
import { TemplateConnection } from "../template-connection.ts";
import { keepsTable } from "./assignment.ts";
import { accumulates, configDoubt, isFullRefresh, relationClaim } from "./claim.ts";
import { inspectTarget } from "./inspect.ts";
import { runUserMaterialization } from "./user-materialization.ts";
import { waitOptions } from "./waiting.ts";
import { clearWithheld } from "./withhold.ts";
import { type Built, writeRelation } from "./write-relation.ts";

export const UNCHANGED_RELATION = "its code, its inputs and its output have not changed";

export interface Rendered {
  readonly compiled: CompiledSql;
  /** Absent if `doubt` says why it cannot be proven. */
  readonly claim: Claim | undefined;
  readonly doubt: string | undefined;
}

/** Renders a node. If its template wrote to the database, the transaction stays open for the rest of its work. */
export async function renderRelation(
  run: Run,
  connection: Connection,
  node: RelationNode,
  existing: RelationKind | undefined,
): Promise<Rendered> {
  const template = new TemplateConnection(connection);
  const isIncremental =
    node.resourceType === "model" && keepsTable({ node, existing, fullRefresh: isFullRefresh(run, node) });
  const compiled =
    node.resourceType === "seed"
      ? { sql: "", locate: () => node.location }
      : await run.renderer.compile(node, {
          ...scopeOf(run, template.connection),
          isIncremental,
          batch: batchAt(node, run.invocation.startedAt),
        });
  const onlyRead = await template.endIfOnlyRead();
  await refuseDriftedColumns(connection, run.drift, compiled.sql, node.location);
  const doubt = configDoubt(run, node) ?? (onlyRead ? undefined : "its template changes the database");
  return { compiled, doubt, claim: doubt === undefined ? relationClaim(run, node, compiled.sql) : undefined };
}

function refuseOthersRelation(run: Run, target: RelationName): void {
  const { project, invocation } = run;
  const builder = run.records.builders.get(quoteRelation(target));
  if (project.format !== "manifest.yml" || invocation.flags.force || builder === undefined) return;
  if (builder.project === project.name && builder.target === project.target.name) return;
  throw new TsdbtError(
    "database",
    `${quoteRelation(target)} was built by project '${builder.project}', target '${builder.target}', so it was not replaced.`,
    {
      hint: "Give this target its own schema or schema_prefix, or pass --force to take the relation over.",
    },
  );
}

/** Builds a model, seed or snapshot with the tests that gate it, unless it is proven unchanged. */
export async function buildRelation(
  run: Run,
  connection: Connection,
  node: RelationNode,
  gates: readonly TestNode[],
): Promise<Built> {
  const target = storedRelation(node.relation);
  const draft = draftOf(target);
  let rendered: Rendered | undefined;

  async function skipIfProven({ claim }: Rendered): Promise<Built | undefined> {
    if (!claim || !run.skipsOnProof || (await run.prover.whyRun(connection, claim, target)) !== undefined)
      return undefined;
    return { verdict: { status: "success", qualifier: "unchanged", message: UNCHANGED_RELATION } };
  }

  async function buildLocked(): Promise<Built> {
    const existing = await inspectTarget(connection, target, draft);
    if (existing !== undefined) refuseOthersRelation(run, target);
    if (rendered === undefined) {
      rendered = await renderRelation(run, connection, node, existing);
      const skipped = await skipIfProven(rendered);
      if (skipped) return skipped;
    }
    const { compiled, claim } = rendered;
    const fullRefresh = isFullRefresh(run, node);
    const assignment = { node, connection, target, draft, existing, fullRefresh, compiled, gates, claim };
    return (run.renderer.hasUserMaterialization(node) ? runUserMaterialization : writeRelation)(run, assignment);
  }

  try {
    if (node.refusal) throw node.refusal;
    // Most nodes render without knowing what exists, so one that is proven unchanged needs no lock.
    if (!accumulates(node)) rendered = await renderRelation(run, connection, node, undefined);
    const built =
      (rendered && (await skipIfProven(rendered))) ??
      (await withRelationLock(connection, target, buildLocked, waitOptions(run, node).onWait));
    if (built.verdict.qualifier !== "withheld") await clearWithheld(run, connection, node);
    return { ...built, verdict: { ...built.verdict, compiledSql: rendered?.compiled.sql || undefined } };
  } catch (error) {
    if (connection.transactionStatus !== "idle") await connection.execute("rollback").catch(() => {});
    return { verdict: { ...verdictOfError(node, error), compiledSql: rendered?.compiled.sql || undefined } };
  } finally {
    if (rendered?.claim === undefined) run.prover.cache.forgetAll();
  }
}
