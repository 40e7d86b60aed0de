import { quoteRelation } from "../../database/quote.ts";
import { type Run, scopeOf } from "../run.ts";
import { TemplateConnection } from "../template-connection.ts";
import type { Assignment } from "./assignment.ts";
import { concludeGates, type GateResult, renderGates, runGates, withholds } from "./gate.ts";
import { withhold } from "./withhold.ts";
import type { Built } from "./write-relation.ts";
import { recording } from "./write-rows.ts";

/** Runs a project's own materialization. If tests gate the node, its commits wait for them. */
export async function runUserMaterialization(run: Run, assignment: Assignment): Promise<Built> {
  const { connection, node, target, compiled, gates } = assignment;
  if (gates.length === 0) {
    const message = await run.renderer.runUserMaterialization(node, compiled, scopeOf(run, connection));
    return { verdict: { status: "success", message } };
  }
  const script: string[] = [];
  let results: readonly GateResult[] = [];

  async function commitIfTestsPass(): Promise<void> {
    if (connection.transactionStatus === "idle") await connection.execute("begin");
    results = await runGates(run, connection, await renderGates(run, connection, gates, undefined));
    if (results.some(withholds)) throw new Error("The materialization needs a commit that the tests refused.");
    run.invocation.signal.throwIfAborted();
    await connection.execute("commit");
    script.length = 0;
  }

  /** A vacuum, say, commits what was done so far. Before the relation exists or anything is written, that is harmless. */
  async function leaveTransaction(): Promise<void> {
    const { rows } = await connection.query(
      "select where txid_current_if_assigned() is not null and to_regclass($1) is not null",
      [quoteRelation(target)],
    );
    if (rows.length > 0) await commitIfTestsPass();
  }

  const template = new TemplateConnection(recording(connection, script), { leaveTransaction });
  try {
    const message = await run.renderer.runUserMaterialization(node, compiled, scopeOf(run, template.connection));
    if (results.length === 0 || connection.transactionStatus !== "idle") await commitIfTestsPass();
    return { verdict: { status: "success", message }, tests: await concludeGates(run, connection, results) };
  } catch (error) {
    if (!results.some(withholds)) throw error;
    return withhold(run, assignment, results, script);
  }
}
