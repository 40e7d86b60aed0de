import type { Connection } from "../../database/connection.ts";
import { quoteRelation, type RelationName } from "../../database/quote.ts";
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

const alikeReads = new WeakMap<Run, Map<string, Reads>>();

/** Many tests differ only in the relation that they gate, which their trace leaves out, so those share one parse. */
async function readsBesides(run: Run, node: TestNode, sql: string, except: RelationName): Promise<Reads> {
  const known = alikeReads.get(run) ?? new Map<string, Reads>();
  alikeReads.set(run, known);
  const { fail_calc, warn_if, error_if } = node.config;
  const around = sql.split(quoteRelation(except));
  const key = [fail_calc, warn_if, error_if, ...around].join("\0");
  const alike = known.get(key);
  if (alike !== undefined) return alike;
  const reads = await readsOfTest(node, sql);
  const others = reads.relations.filter(({ schema, name }) => schema !== except.schema || name !== except.identifier);
  // Unless its name is also spelled another way, or stands in a string.
  const isAlike =
    reads.relations.length - others.length === around.length - 1 &&
    !key.toLowerCase().includes(except.identifier.toLowerCase());
  if (isAlike) known.set(key, { ...reads, relations: others });
  return reads;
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
  const reads = await (except ? readsBesides(run, node, sql, except) : readsOfTest(node, sql));
  const trace = await traceReads(connection, run.prover.cache, reads, { except });
  return trace.doubt === undefined ? trace : undefined;
}
