import type { Connection, Result, TextRow } from "../../database/connection.ts";
import { isRefusal } from "../../database/publish/refusals.ts";
import { TsdbtError } from "../../errors/error.ts";
import { treatmentOf } from "../../errors/warnings.ts";
import type { RowSample } from "../../events.ts";
import type { Invocation } from "../../invocation.ts";
import { type Verdict, verdictOfError } from "../result.ts";
import { runStatements, sql, type Statement } from "../statement.ts";
import { type CompiledTest, type Count, failingRows, planCount, probeOf } from "./test-sql.ts";

const SAMPLE_ROWS = 5;
const PASSED: Verdict = { status: "pass", message: "", failures: 0 };

/** Runs statements so that a refusal leaves the transaction usable, and returns the refusal instead of throwing it. */
async function attempt(
  connection: Connection,
  statements: readonly Statement[],
): Promise<Result<TextRow>[] | TsdbtError> {
  try {
    return await runStatements(connection, statements);
  } catch (error) {
    if (!(error instanceof TsdbtError) || !(isRefusal(error) || isRefusal(error.cause))) throw error;
    await connection.execute("rollback to savepoint tsdbt_tests");
    return error;
  }
}

function countOf(result: Result<TextRow> | undefined): Count {
  const [failures, warns, fails] = result?.rows[0] ?? [];
  return [Number(failures ?? 0), warns === "t", fails === "t"];
}

function judge({ node }: CompiledTest, [failures, warns, fails]: Count, invocation: Invocation): Verdict {
  const { severity, error_if, warn_if } = node.config;
  const message = (verb: string, condition: string): string =>
    `Got ${failures} result${failures === 1 ? "" : "s"}, configured to ${verb} if ${condition}`;
  if (severity === "error" && fails) return { status: "fail", message: message("fail", error_if), failures };
  if (!warns) return PASSED;
  if (treatmentOf(invocation.flags, "LogTestResult") === "error")
    return { status: "fail", message: message("fail", warn_if), failures };
  return { status: "warn", message: message("warn", warn_if), failures };
}

async function sampleOf(connection: Connection, test: CompiledTest): Promise<RowSample | undefined> {
  const results = await attempt(connection, [
    sql`select * from (\n${failingRows(test)}\n) as failing limit ${String(SAMPLE_ROWS)}`,
  ]);
  const result = Array.isArray(results) ? results[0] : undefined;
  return result && { columns: result.fields.map((field) => field.name), rows: result.rows };
}

/** Settles in one round trip, with one scan for all probes on a relation, every test that it can. */
async function evaluateTogether(
  connection: Connection,
  tests: readonly CompiledTest[],
  invocation: Invocation,
): Promise<Map<CompiledTest, Verdict>> {
  const scans = new Map<string, { test: CompiledTest; aggregate: string }[]>();
  const counted: CompiledTest[] = [];
  for (const test of tests) {
    const probe = probeOf(test);
    if (probe) scans.set(probe.from, [...(scans.get(probe.from) ?? []), { test, aggregate: probe.aggregate }]);
    else counted.push(test);
  }
  const results = await attempt(connection, [
    ...counted.map(planCount),
    ...[...scans].map(([from, probes]) => `select ${probes.map((probe) => probe.aggregate).join(",\n")}\nfrom ${from}`),
  ]);
  const verdicts = new Map<CompiledTest, Verdict>();
  if (!Array.isArray(results)) return verdicts;
  for (const [index, test] of counted.entries()) verdicts.set(test, judge(test, countOf(results[index]), invocation));
  for (const [index, probes] of [...scans.values()].entries()) {
    const found = results[counted.length + index]?.rows[0];
    for (const [column, { test }] of probes.entries()) if (found?.[column] !== "t") verdicts.set(test, PASSED);
  }
  return verdicts;
}

/** Runs tests inside the open transaction. One that Postgres refuses is an error of its own and stops no other. */
export async function evaluateTests(
  connection: Connection,
  tests: readonly CompiledTest[],
  invocation: Invocation,
): Promise<Verdict[]> {
  if (tests.length === 0) return [];
  // Sent alone: a syntax error is found before any statement of its round trip runs.
  await connection.execute("savepoint tsdbt_tests");
  const settled = await evaluateTogether(
    connection,
    tests.filter(({ compiled }) => !compiled.count),
    invocation,
  );
  const verdicts: Verdict[] = [];
  for (const test of tests) {
    let verdict = test.compiled.count ? judge(test, test.compiled.count, invocation) : settled.get(test);
    if (verdict === undefined) {
      const results = await attempt(connection, [planCount(test)]);
      verdict = Array.isArray(results)
        ? judge(test, countOf(results[0]), invocation)
        : verdictOfError(test.node, results);
    }
    const found = verdict.status === "fail" || verdict.status === "warn";
    verdicts.push(found ? { ...verdict, sample: await sampleOf(connection, test) } : verdict);
  }
  return verdicts;
}
