import type { Connection } from "../../database/connection.ts";
import { quoteRelation } from "../../database/quote.ts";
import type { RelationNode } from "../../manifest/nodes.ts";
import { type Run, scopeOf } from "../run.ts";
import { TemplateConnection } from "../template-connection.ts";
import type { Assignment } from "./assignment.ts";
import { concludeGates, type GateResult, renderGates, runGates, withholds } from "./gate.ts";
import { inspectTarget } from "./inspect.ts";
import { withhold } from "./withhold.ts";
import { type Built, writeRelation } from "./write-relation.ts";
import { recording } from "./write-rows.ts";

/** Runs a project's own materialization. If tests gate the node, its commits wait for them. */
export async function runUserMaterialization(run: Run, assignment: Assignment): Promise<Built> {
  const { connection, node, target, compiled, gates } = assignment;
  const script: string[] = [];
  let results: readonly GateResult[] = [];
  let wrapped: Built | undefined;

  /** A built-in materialization that it calls builds, tests and publishes as usual. */
  async function materializeAs(materialized: string, sql: string): Promise<string> {
    wrapped = await writeRelation(run, {
      ...assignment,
      node: { ...node, config: { ...node.config, materialized } } as RelationNode,
      existing: await inspectTarget(connection, target, assignment.draft),
      compiled: sql === compiled.sql ? compiled : { sql, locate: () => node.location },
    });
    if (wrapped.verdict.qualifier === "withheld") throw new Error("The tests refused the built-in's commit.");
    script.length = 0;
    return wrapped.verdict.message;
  }

  const materialize = (on: Connection): Promise<string> =>
    run.renderer.runUserMaterialization(node, compiled, { ...scopeOf(run, on), materializeAs });
  if (gates.length === 0) return { verdict: { status: "success", message: await materialize(connection) } };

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
    const message = await materialize(template.connection);
    if (wrapped && results.length === 0 && (await template.endIfOnlyRead())) return wrapped;
    if (results.length === 0 || connection.transactionStatus !== "idle") await commitIfTestsPass();
    return { verdict: { status: "success", message }, tests: await concludeGates(run, connection, results) };
  } catch (error) {
    if (wrapped?.verdict.qualifier === "withheld") return wrapped;
    if (!results.some(withholds)) throw error;
    return withhold(run, assignment, results, script);
  }
}
