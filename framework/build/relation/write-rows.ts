import type { Connection } from "../../database/connection.ts";
import { intercept } from "../../database/intercept.ts";
import { planIndexesAside, readIndexNames } from "../../database/publish/inner-names.ts";
import type { Renderer } from "../../template/renderer.ts";
import { codeOf } from "../code-models/code-model.ts";
import { materializationOf } from "../materializations/index.ts";
import type { Job, Written } from "../materializations/materialization.ts";
import type { Claim } from "../proofs/proof.ts";
import { type Run, scopeOf } from "../run.ts";
import { runStatements } from "../statement.ts";
import { TemplateConnection } from "../template-connection.ts";
import { type Assignment, keepsTable } from "./assignment.ts";
import { relationClaim } from "./claim.ts";
import { hooksOf, runHooks } from "./hooks.ts";
import { Witness } from "./witness.ts";

/** The node's transaction may lose its last moments in a server crash, whole. The run's final commit waits for the disk. */
export const ASYNC_COMMIT = "set local synchronous_commit = off";

/** Rows that are written, in a transaction that is still open. */
export interface Uncommitted {
  readonly job: Job;
  readonly written: Written;
  /** Absent if the node cannot be proven. */
  readonly witness: Witness | undefined;
  /** Absent if what was run was more than was claimed. */
  readonly claim: Claim | undefined;
  /** What has been run on `recorded`, so that a withheld build can be repeated by hand. */
  readonly script: string[];
  readonly recorded: Connection;
}

export function recording(connection: Connection, script: string[]): Connection {
  return intercept(connection, {
    before(sql, parameters) {
      // Queries with parameters only read the catalog.
      if (parameters === undefined) script.push(sql);
      return Promise.resolve(sql);
    },
  });
}

function watching(renderer: Renderer, onRender: () => void): Renderer {
  return {
    ...renderer,
    compile: (...args) => (onRender(), renderer.compile(...args)),
    renderHook: (...args) => (onRender(), renderer.renderHook(...args)),
    callMacro: (...args) => (onRender(), renderer.callMacro(...args)),
  };
}

/** Begins the node's transaction, and runs its pre-hooks and its materialization. */
export async function writeRows(run: Run, assignment: Assignment): Promise<Uncommitted> {
  const { connection, node, target, existing, gates, compiled } = assignment;
  const { config } = node;
  const materialization = await materializationOf(node);
  let { claim } = assignment;
  const witness = claim && (await Witness.begin(run, connection, node, compiled.sql, gates, [ASYNC_COMMIT]));

  const script: string[] = [];
  const recorded = recording(connection, script);
  const template = new TemplateConnection(recorded).connection;
  const scope = scopeOf(run, template);
  await runHooks(run.renderer, node, hooksOf(node, "pre-hook", "inside"), template, () => scope);
  if (connection.transactionStatus === "idle") await connection.execute(`begin; ${ASYNC_COMMIT}`);

  const namesIndexes = config["post-hook"].length > 0 || Boolean(config.indexes?.length) || config.contract.enforced;
  if (existing && namesIndexes && !keepsTable(assignment)) {
    await runStatements(recorded, planIndexesAside(target.schema, await readIndexNames(connection, target)));
  }
  const job: Job = {
    ...assignment,
    project: run.project,
    invocation: run.invocation,
    // A materialization that renders more than the model runs users' macros, which no proof covers.
    renderer: watching(run.renderer, () => (claim = undefined)),
    scope,
    inSnapshot: witness !== undefined,
    run: (...statements) => runStatements(recorded, statements),
  };
  const code = codeOf(node);
  const written = code
    ? await (
        await import("../code-models/run-code.ts")
      ).runCode(job, run.renderer, code, (rows) => materialization({ ...job, compiled: rows }))
    : await materialization(job);
  // A seed's file may have been saved again while it was read.
  if (node.resourceType === "seed" && relationClaim(run, node, "").code !== claim?.code) claim = undefined;
  return { job, written, witness, claim, script, recorded };
}
