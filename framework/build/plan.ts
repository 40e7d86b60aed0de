import type { Connection } from "../database/connection.ts";
import { openDatabase } from "../database/open-database.ts";
import { relationKindOf } from "../database/publish/relation-kind.ts";
import { findState } from "../database/state/open-state.ts";
import { storedRelation } from "../database/stored-name.ts";
import { TsdbtError } from "../errors/error.ts";
import type { SelectOptions } from "../graph/select.ts";
import type { Invocation } from "../invocation.ts";
import { loadProject } from "../manifest/load-project.ts";
import type { ProjectNode, RelationNode, TestNode } from "../manifest/nodes.ts";
import { openRun, selectRunnable } from "./open-run.ts";
import { operationsOf } from "./operations.ts";
import { nameOfRelation } from "./proofs/catalog-cache.ts";
import { traceReads } from "./proofs/trace.ts";
import { renderRelation, UNCHANGED_RELATION } from "./relation/build-relation.ts";
import { accumulates, readsOfNode, traceNode } from "./relation/claim.ts";
import { type Run, scopeOf } from "./run.ts";
import { schedule } from "./scheduler.ts";
import { isBuilt, nodesOf, planSteps } from "./steps.ts";
import { TemplateConnection } from "./template-connection.ts";
import { UNCHANGED_TEST } from "./tests/run-tests.ts";
import { readsOfTest, testClaim } from "./tests/test-proofs.ts";
import { storesFailures } from "./tests/test-sql.ts";

export interface PlannedNode {
  readonly node: ProjectNode;
  readonly runs: boolean;
  readonly reason: string;
}

async function whyBuild(run: Run, connection: Connection, node: RelationNode): Promise<string | undefined> {
  const target = storedRelation(node.relation);
  const [existing] = await run.prover.cache.relations.get(connection, [nameOfRelation(target)]);
  if (!existing) return "it does not exist yet";
  const { compiled, claim, doubt } = await renderRelation(run, connection, node, relationKindOf(existing.relkind));
  if (claim === undefined) return doubt;
  const reason = await run.prover.whyRun(connection, claim, target);
  if (reason === undefined) return undefined;
  const always = (await traceNode(run, connection, node, await readsOfNode(node, compiled.sql))).doubt;
  return always ?? (accumulates(node) ? "no run on these inputs has left it unchanged yet" : reason);
}

async function whyTest(run: Run, connection: Connection, node: TestNode): Promise<string | undefined> {
  if (storesFailures(node, run.invocation)) return "it stores its failures";
  const template = new TemplateConnection(connection);
  const { sql } = await run.renderer.compile(node, scopeOf(run, template.connection));
  if (!(await template.endIfOnlyRead())) return "its template changes the database";
  const reason = await run.prover.whyRun(connection, testClaim(node, sql));
  return reason && ((await traceReads(connection, run.prover.cache, await readsOfTest(node, sql))).doubt ?? reason);
}

async function whyRun(run: Run, connection: Connection, node: ProjectNode): Promise<string | undefined> {
  if (!run.skipsOnProof) return run.invocation.flags.force ? "--force" : "--full-refresh";
  try {
    if (isBuilt(node)) return await whyBuild(run, connection, node);
    return node.resourceType === "test" ? await whyTest(run, connection, node) : "unit tests always run";
  } catch (error) {
    if (!(error instanceof TsdbtError) || error.code === "connection") throw error;
    return `its template cannot be rendered yet: ${error.message}`;
  } finally {
    if (connection.transactionStatus !== "idle") await connection.execute("rollback");
  }
}

/** What `tsdbt build` would run and why, in order. It changes nothing. */
export async function planBuild(given: Invocation, selection: SelectOptions = {}): Promise<PlannedNode[]> {
  // Templates must render as they would for the build.
  const invocation = { ...given, command: "build" };
  const project = await loadProject(invocation);
  const selected = await selectRunnable(project, invocation, "build", selection);
  if (selected.length === 0) return [];
  const hooks = (when: "start" | "end"): PlannedNode[] =>
    operationsOf(project, when).map((node) => ({
      node,
      runs: true,
      reason: "hooks always run, and what they change is not foreseen here",
    }));
  const planned = hooks("start");
  const database = openDatabase(project.target, invocation);
  try {
    await database.withConnection(async (connection) => {
      const state = await findState(connection, project);
      await connection.execute("set default_transaction_read_only = on");
      const run = await openRun(connection, { project, invocation, database, state, selected, report: () => {} });
      await run.prover.readAhead(
        connection,
        selected.map((node) => node.uniqueId),
      );
      const steps = planSteps(project, selected, (work) => ({
        async run() {
          for (const node of nodesOf(work)) {
            const reason = await whyRun(run, connection, node);
            if (reason !== undefined && isBuilt(node)) run.prover.assumeRebuilt(storedRelation(node.relation));
            planned.push({
              node,
              runs: reason !== undefined,
              reason: reason ?? (isBuilt(node) ? UNCHANGED_RELATION : UNCHANGED_TEST),
            });
          }
          return true;
        },
        skip() {},
      }));
      await schedule(steps, 1, invocation.signal);
    });
  } finally {
    await database.close();
  }
  return [...planned, ...hooks("end")];
}
