import type { Connection } from "../../database/connection.ts";
import type { RelationName } from "../../database/quote.ts";
import type { TestNode } from "../../manifest/nodes.ts";
import { type Claim, claimOf } from "../proofs/proof.ts";
import { type Reads, readsOf } from "../proofs/reads.ts";
import { type Trace, traceReads } from "../proofs/trace.ts";
import type { Run } from "../run.ts";
import { textOf } from "../statement.ts";
import { isCountedByMacros } from "./compile-test.ts";
import { planCount, storesFailures } from "./test-sql.ts";

export function testClaim(node: TestNode, sql: string): Claim {
  return claimOf(node.uniqueId, sql, node.config);
}

/** A test that stores its failures has an output to keep up to date, so it always runs. So does one that macros count. */
export function mayProveTest(run: Run, node: TestNode): boolean {
  const { state, invocation } = run;
  return (
    state !== undefined &&
    invocation.command !== "test" &&
    !storesFailures(node, invocation) &&
    !isCountedByMacros(run, node)
  );
}

/** Its thresholds and `fail_calc` are SQL too. */
export function readsOfTest(node: TestNode, sql: string): Promise<Reads> {
  return readsOf(textOf(planCount({ node, compiled: { sql, locate: () => node.location } })));
}

/** What a test reads, if a pass can be kept as a proof. */
export async function traceTest(
  run: Run,
  connection: Connection,
  node: TestNode,
  sql: string,
  except?: RelationName,
): Promise<Trace | undefined> {
  if (!mayProveTest(run, node)) return undefined;
  const trace = await traceReads(connection, run.prover.cache, await readsOfTest(node, sql), { except });
  return trace.doubt === undefined ? trace : undefined;
}
