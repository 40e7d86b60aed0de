import type { Connection } from "../../database/connection.ts";
import { quoteRelation } from "../../database/quote.ts";
import type { TestNode } from "../../manifest/nodes.ts";
import { proofOf, rowsOf } from "../proofs/proof.ts";
import type { Trace } from "../proofs/trace.ts";
import { beginWitnessedSnapshot } from "../proofs/witnessed-snapshot.ts";
import { type Verdict, verdictOfError } from "../result.ts";
import { type Run, scopeOf } from "../run.ts";
import { commitsItself } from "../steps.ts";
import { TemplateConnection } from "../template-connection.ts";
import { compileTest } from "./compile-test.ts";
import { evaluateTests } from "./evaluate.ts";
import { storeIfAsked } from "./store-failures.ts";
import { mayProveTest, testClaim, traceTest } from "./test-proofs.ts";
import type { CompiledTest } from "./test-sql.ts";

export const UNCHANGED_TEST = "it passed before, and nothing that it reads has changed";

interface PendingTest extends CompiledTest {
  readonly trace: Trace | undefined;
}

/** Renders a test, and either settles it on proof or says what it reads. */
async function prepare(run: Run, connection: Connection, node: TestNode): Promise<PendingTest | Verdict> {
  const template = new TemplateConnection(connection);
  try {
    const commits = commitsItself(node, run.project);
    const compiled = await compileTest(run, node, scopeOf(run, commits ? connection : template.connection));
    if (commits || !(await template.endIfOnlyRead())) {
      if (connection.transactionStatus !== "idle") await connection.execute("commit");
      run.prover.cache.forgetAll();
      return { node, compiled, trace: undefined };
    }
    const mayBeProven = run.skipsOnProof && mayProveTest(run, node);
    if (mayBeProven && (await run.prover.whyRun(connection, testClaim(node, compiled.sql))) === undefined) {
      return {
        status: "pass",
        qualifier: "unchanged",
        message: UNCHANGED_TEST,
        failures: 0,
        compiledSql: compiled.sql,
      };
    }
    return { node, compiled, trace: await traceTest(run, connection, node, compiled.sql) };
  } catch (error) {
    if (connection.transactionStatus !== "idle") await connection.execute("rollback");
    return verdictOfError(node, error);
  }
}

/** Runs tests in one transaction. If all can be proven, that is a snapshot, and their passes are kept as proofs. */
async function runTogether(
  run: Run,
  connection: Connection,
  tests: readonly PendingTest[],
  proving: boolean,
): Promise<Verdict[]> {
  const counted = tests.flatMap((test) => test.trace?.tables ?? []);
  const fingerprints = proving ? await beginWitnessedSnapshot(connection, run.prover.cache, { counted }) : undefined;
  if (!proving) await connection.execute("begin");
  const verdicts = await evaluateTests(connection, tests, run.invocation);
  await connection.execute("commit");
  for (const [index, { node, compiled, trace }] of tests.entries()) {
    if (trace === undefined || verdicts[index]?.status !== "pass") continue;
    const rows = trace.tables.map((table) => rowsOf(table, fingerprints?.get(quoteRelation(table)) as string));
    run.testProofs.set(node.uniqueId, proofOf(testClaim(node, compiled.sql), { ...trace, rows }));
  }
  return verdicts;
}

/** Runs tests on published relations, outside any transaction. */
export async function runTests(run: Run, connection: Connection, nodes: readonly TestNode[]): Promise<Verdict[]> {
  const verdicts = new Map<TestNode, Verdict>();
  const pending: PendingTest[] = [];
  for (const node of nodes) {
    const prepared = await prepare(run, connection, node);
    if ("status" in prepared) verdicts.set(node, prepared);
    else pending.push(prepared);
  }
  // What an unprovable test reads is not known, so it cannot be locked for a snapshot.
  for (const proving of [true, false]) {
    const tests = pending.filter((test) => (test.trace !== undefined) === proving);
    if (tests.length === 0) continue;
    const found = await runTogether(run, connection, tests, proving);
    for (const [index, test] of tests.entries()) {
      const verdict = await storeIfAsked(run, connection, test, found[index] as Verdict);
      verdicts.set(test.node, { ...verdict, compiledSql: test.compiled.sql });
    }
  }
  return nodes.map((node) => verdicts.get(node) as Verdict);
}
