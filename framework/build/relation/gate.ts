import type { Connection } from "../../database/connection.ts";
import { intercept } from "../../database/intercept.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { TestNode } from "../../manifest/nodes.ts";
import { type Verdict, verdictOfError } from "../result.ts";
import { type Run, scopeOf, type Standin } from "../run.ts";
import { TemplateConnection } from "../template-connection.ts";
import { compileTest } from "../tests/compile-test.ts";
import { evaluateTests } from "../tests/evaluate.ts";
import { storeIfAsked } from "../tests/store-failures.ts";
import type { TestSql } from "../tests/test-sql.ts";

export interface GateResult {
  readonly node: TestNode;
  /** Absent if its template failed. */
  readonly compiled: TestSql | undefined;
  readonly verdict: Verdict;
}

/** A test that could not run has not passed either. */
export function withholds({ node, verdict }: GateResult): boolean {
  return verdict.status === "fail" || (verdict.status === "error" && node.config.severity === "error");
}

/** Renders a test so that a failing query in its template does not take the node's transaction with it. */
async function render(
  run: Run,
  connection: Connection,
  node: TestNode,
  draft: Standin | undefined,
): Promise<TestSql | Verdict> {
  let saved: Promise<unknown> | undefined;
  const guarded = intercept(connection, {
    before: (sql) => (saved ??= connection.execute("savepoint tsdbt_render")).then(() => sql),
  });
  const refuseToLeave = (): Promise<void> =>
    Promise.reject(new TsdbtError("template", "A test that gates a build cannot run this outside a transaction."));
  try {
    return await compileTest(
      run,
      node,
      scopeOf(run, new TemplateConnection(guarded, { leaveTransaction: refuseToLeave }).connection, draft),
    );
  } catch (error) {
    if (saved) await connection.execute("rollback to savepoint tsdbt_render");
    return verdictOfError(node, error);
  }
}

/** Each gating test's SQL, or the verdict on a template that failed. */
export type RenderedGates = ReadonlyMap<TestNode, TestSql | Verdict>;

export async function renderGates(
  run: Run,
  connection: Connection,
  gates: readonly TestNode[],
  draft: Standin | undefined,
): Promise<RenderedGates> {
  const rendered = new Map<TestNode, TestSql | Verdict>();
  for (const node of gates) rendered.set(node, await render(run, connection, node, draft));
  return rendered;
}

/** Runs the tests that decide whether a node is published, inside its transaction. */
export async function runGates(run: Run, connection: Connection, rendered: RenderedGates): Promise<GateResult[]> {
  const tests = [...rendered].flatMap(([node, compiled]) => ("sql" in compiled ? [{ node, compiled }] : []));
  const verdicts = await evaluateTests(connection, tests, run.invocation);
  return [...rendered].map(([node, found]) =>
    "sql" in found
      ? { node, compiled: found, verdict: verdicts.shift() as Verdict }
      : { node, compiled: undefined, verdict: found },
  );
}

/** The verdicts on a node that has been published, with failing rows stored where a test asks for that. */
export async function concludeGates(
  run: Run,
  connection: Connection,
  results: readonly GateResult[],
  withFinalName: (sql: string) => string = String,
): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const { node, compiled, verdict } of results) {
    const final = compiled && { ...compiled, sql: withFinalName(compiled.sql) };
    const stored = final ? await storeIfAsked(run, connection, { node, compiled: final }, verdict) : verdict;
    verdicts.push({ ...stored, compiledSql: final?.sql });
  }
  return verdicts;
}
