import type { Connection } from "../database/connection.ts";
import type { UnitTestNode } from "../manifest/nodes.ts";
import { withPostgis } from "./postgis.ts";
import { buildRelation } from "./relation/build-relation.ts";
import { withFinalNames } from "./relation/final-names.ts";
import type { Built } from "./relation/write-relation.ts";
import { isFailure, taskOf, type Verdict, verdictOfError } from "./result.ts";
import { type Run, scopeOf } from "./run.ts";
import { nodesOf, type Work } from "./steps.ts";
import { runTests } from "./tests/run-tests.ts";

export const SKIPPED: Verdict = { status: "skipped", message: "" };

async function unitTest(run: Run, connection: Connection, node: UnitTestNode): Promise<Verdict> {
  const { runUnitTest } = await import("./unit-tests/run-unit-test.ts");
  const { project, renderer, invocation } = run;
  const { passed, message, notes } = await runUnitTest({
    node,
    project,
    renderer,
    invocation,
    connection,
    scope: scopeOf(run, connection),
  });
  return { status: passed ? "pass" : "fail", message, notes, failures: passed ? 0 : 1 };
}

/** Adds a verdict for each node of the work, in order, as it becomes known. */
async function collect(run: Run, connection: Connection, work: Work, verdicts: Verdict[]): Promise<void> {
  if (work.kind === "unit test") verdicts.push(await unitTest(run, connection, work.node));
  else if (work.kind === "tests") verdicts.push(...(await runTests(run, connection, work.tests)));
  else {
    const { verdict, tests }: Built = await withPostgis(run, connection, () =>
      buildRelation(run, connection, work.node, work.gates),
    );
    verdicts.push(withFinalNames(work.node, verdict));
    if (isFailure(verdict)) verdicts.push(...work.gates.map(() => SKIPPED));
    else if (tests) verdicts.push(...tests.map((test) => withFinalNames(work.node, test)));
    else verdicts.push(...(await runTests(run, connection, work.gates)));
  }
}

/** Does one piece of work and reports its nodes. Tells whether what depends on it may go on. */
export async function perform(run: Run, work: Work): Promise<boolean> {
  const nodes = nodesOf(work);
  const verdicts: Verdict[] = [];
  const started = performance.now();
  for (const node of work.kind === "relation" ? [work.node] : nodes)
    run.invocation.emit({ kind: "started", task: taskOf(node) });
  try {
    await run.database.withConnection((connection) => collect(run, connection, work, verdicts));
  } catch (error) {
    verdicts.push(...nodes.slice(verdicts.length).map((node) => verdictOfError(node, error)));
  }
  // Tests run as one with their relation or with each other, so the time is the relation's, or is shared.
  const elapsedMs = performance.now() - started;
  for (const [index, node] of nodes.entries()) {
    const durationMs = work.kind === "relation" ? (index === 0 ? elapsedMs : 0) : elapsedMs / nodes.length;
    run.report(node, verdicts[index] as Verdict, durationMs);
  }
  return !verdicts.some(isFailure);
}
