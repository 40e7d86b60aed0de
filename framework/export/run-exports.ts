import { planProofs, readRecords, type Records } from "../build/ledger.ts";
import { claimOf, type Evidence, type Proof, proofOf } from "../build/proofs/proof.ts";
import { type NodeResult, resultOf, taskOf, type Verdict, verdictOfError } from "../build/result.ts";
import type { Connection, Database } from "../database/connection.ts";
import { isRefusal } from "../database/publish/refusals.ts";
import { quoteRelation } from "../database/quote.ts";
import { withSavepoint } from "../database/savepoint.ts";
import { openState, type State } from "../database/state/open-state.ts";
import type { Invocation } from "../invocation.ts";
import type { ExportNode } from "../manifest/nodes.ts";
import type { Project } from "../manifest/project.ts";
import { writerOf } from "./formats/index.ts";
import type { Written } from "./job.ts";
import { Destination, explainFileError, withExportLock } from "./output/destination.ts";
import { planExport } from "./plan-export.ts";
import { beginExportSnapshot, checkReadable, relationOf } from "./read/snapshot.ts";

interface ExportRun {
  readonly project: Project;
  readonly invocation: Invocation;
  readonly connection: Connection;
  readonly records: Records;
  readonly report: (node: ExportNode, verdict: Verdict, durationMs: number) => void;
}

/** An export that is written aside and waits to be published. */
interface Draft extends Written {
  readonly node: ExportNode;
  readonly destination: Destination;
  readonly evidence: Evidence | undefined;
  readonly durationMs: number;
}

export function exportsOf(project: Project): ExportNode[] {
  return [...project.nodes.values()].filter((node) => node.resourceType === "export");
}

/** The output's own stamp is part of the claim, so a deleted or edited file disproves it. */
function exportProof(project: Project, node: ExportNode, destination: Destination, evidence: Evidence): Proof {
  const config = [node.settings, node.description, destination.stamp()];
  return proofOf(claimOf(node.uniqueId, quoteRelation(relationOf(project, node)), config), evidence);
}

/** The result of `work`, or nothing once its failure is reported as the export's. */
async function attempt<T>(run: ExportRun, node: ExportNode, work: () => Promise<T> | T): Promise<T | undefined> {
  const startedMs = performance.now();
  try {
    return await work();
  } catch (error) {
    run.report(node, verdictOfError(node, explainFileError(node, error)), performance.now() - startedMs);
    return undefined;
  }
}

function withheldNotes({ records }: ExportRun, node: ExportNode): string[] {
  const withheld = records.withheld.get(node.dependsOn[0] ?? "");
  return withheld ? [`Its model's newest build (${withheld.at}) was withheld, so this is the version before it.`] : [];
}

async function writeDraft(run: ExportRun, node: ExportNode, evidence?: Evidence): Promise<Draft | undefined> {
  const { project, invocation, connection, records } = run;
  const { emit, signal, flags } = invocation;
  const startedMs = performance.now();
  const task = taskOf(node);
  signal.throwIfAborted();
  emit({ kind: "started", task });
  const destination = new Destination(project.dir, node);
  destination.tidy();
  const plan = await planExport(connection, project, node);

  // The proof is made afresh inside the snapshot, so what is skipped agrees with what is written.
  const proof = evidence && !flags.force && exportProof(project, node, destination, evidence);
  if (proof && JSON.stringify(proof) === JSON.stringify(records.proofs.get(node.uniqueId))) {
    const message = "its settings, its rows and its output have not changed";
    const notes = withheldNotes(run, node);
    run.report(node, { status: "success", qualifier: "unchanged", message, notes }, performance.now() - startedMs);
    return undefined;
  }
  const write = await writerOf(node.settings.format);
  const draft = destination.prepare();
  try {
    const written = await write({
      ...plan,
      connection,
      draft,
      signal,
      progress: (rows) => emit({ kind: "progress", task, rows }),
    });
    return { ...written, node, destination, evidence, durationMs: performance.now() - startedMs };
  } catch (error) {
    destination.tidy();
    throw error;
  }
}

/** Gives the proof of what it published, if there can be one. */
async function publish(run: ExportRun, draft: Draft): Promise<Proof | undefined> {
  const { node, destination, evidence, rows, detail, durationMs } = draft;
  await destination.publish();
  const message = `${rows.toLocaleString("en-US")} ${rows === 1 ? "row" : "rows"} to ${node.settings.path}${detail ? `, ${detail}` : ""}`;
  const notes = [...draft.notes, ...withheldNotes(run, node)];
  const proof = evidence && exportProof(run.project, node, destination, evidence);
  run.report(node, { status: "success", message, notes, rowsAffected: rows }, durationMs);
  return proof;
}

async function exportAll(run: ExportRun, nodes: readonly ExportNode[]): Promise<Map<string, Proof>> {
  const { project, connection, invocation } = run;
  const readable: ExportNode[] = [];
  for (const node of nodes) {
    await attempt(run, node, () => checkReadable(connection, project, node).then(() => readable.push(node)));
  }
  const evidence = await beginExportSnapshot(
    connection,
    readable.map((node) => relationOf(project, node)),
  );
  const drafts: Draft[] = [];
  const proofs = new Map<string, Proof>();
  try {
    for (const [index, node] of readable.entries()) {
      const draft = await attempt(run, node, () =>
        withSavepoint(connection, () => writeDraft(run, node, evidence[index])),
      );
      if (draft) drafts.push(draft);
    }
    // Publishing waits for all drafts, so a run that is stopped leaves no mix of old and new.
    invocation.signal.throwIfAborted();
    await connection.execute("rollback");
    for (const draft of drafts) {
      const proof = await attempt(run, draft.node, () => publish(run, draft));
      if (proof) proofs.set(draft.node.uniqueId, proof);
    }
  } finally {
    for (const { destination } of drafts) destination.tidy();
  }
  return proofs;
}

/** A role that may only read can export too. It just keeps no proofs. */
export function ignoreRefusal(error: unknown): undefined {
  if (!isRefusal(error) && !(error instanceof Error && isRefusal(error.cause))) throw error;
}

async function openRecords(connection: Connection, project: Project): Promise<[State | undefined, Records]> {
  const state = await openState(connection, project).catch(ignoreRefusal);
  const records = await readRecords(connection, state).catch(ignoreRefusal);
  return [state, records ?? (await readRecords(connection, undefined))];
}

/**
 * Writes exports from one snapshot of the database, skipping those that are proven unchanged.
 * One that fails keeps its previous output and does not stop the others.
 */
export async function runExports(
  project: Project,
  invocation: Invocation,
  database: Database,
  nodes: readonly ExportNode[],
): Promise<NodeResult[]> {
  const results: NodeResult[] = [];
  if (nodes.length === 0) return results;
  const report: ExportRun["report"] = (node, verdict, durationMs) => {
    const result = resultOf(node, verdict, durationMs);
    results.push(result);
    invocation.emit({ kind: "finished", task: taskOf(node), outcome: result.outcome });
  };
  await database.withConnection((connection) =>
    withExportLock(project.dir, invocation, async () => {
      const [state, records] = await openRecords(connection, project);
      const proofs = await exportAll({ project, invocation, connection, records, report }, nodes);
      if (state && proofs.size > 0) await connection.execute(planProofs(state, proofs).join(";")).catch(ignoreRefusal);
    }),
  );
  return results;
}
