import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { readColumns } from "../../database/catalog.ts";
import type { Connection } from "../../database/connection.ts";
import { dropIfUnused } from "../../database/publish/leftovers.ts";
import { quoteIdentifier, quoteLiteral, quoteRelation, type RelationName } from "../../database/quote.ts";
import type { State } from "../../database/state/open-state.ts";
import type { RelationNode } from "../../manifest/nodes.ts";
import { codeOf, progressOf } from "../code-models/code-model.ts";
import { planNoLongerWithheld, planWithheld } from "../ledger.ts";
import type { Job } from "../materializations/materialization.ts";
import type { Verdict } from "../result.ts";
import type { Run } from "../run.ts";
import { textOf } from "../statement.ts";
import { type CompiledTest, failingRows, storesFailures } from "../tests/test-sql.ts";
import { type GateResult, withholds } from "./gate.ts";
import { type HeldRows, holdRows, MAX_STORED_ROWS, storeRows } from "./held-rows.ts";
import { escapePattern } from "./escape-pattern.ts";

type Withheld = Pick<Job, "node" | "connection" | "target" | "draft" | "existing" | "compiled">;

/** A query for the withheld version's rows, where one can stand in for it. */
async function standinQuery(job: Withheld, script: readonly string[] | undefined): Promise<string | undefined> {
  const isSql = job.node.resourceType !== "seed" && codeOf(job.node) === undefined;
  if (isSql) return script ? undefined : job.compiled.sql;
  const place = (await readColumns(job.connection, job.draft)).length > 0 ? job.draft : job.target;
  const columns = (await readColumns(job.connection, place)).map(({ name, type }) => ({
    name: quoteIdentifier(name),
    type,
  }));
  const [result] = await job.connection.execute(
    `select coalesce(json_agg(found), '[]') from (select ${columns.map(({ name }) => `${name}::text`).join(", ")} from ${quoteRelation(place)}) as found`,
  );
  const definitions = columns.map(({ name, type }) => `${name} ${type}`).join(", ");
  return `select * from json_to_recordset(${quoteLiteral(result?.rows[0]?.[0] ?? "[]")}) as withheld (${definitions})`;
}

/** The test as SQL that finds the same rows although the withheld version is gone. */
function reproduction(
  job: Withheld,
  test: CompiledTest,
  standin: string | undefined,
  script: readonly string[],
): string {
  const query = textOf(failingRows(test));
  if (standin === undefined) {
    const statements = ["begin", ...script, query, "rollback"].join("\n;\n");
    return `-- Run this whole: it builds the withheld version again, shows the failing rows, and undoes it all.\n${statements};\n`;
  }
  const { relation } = job.node;
  const part = (name: string): string => `(?:"${escapePattern(name.replaceAll('"', '""'))}"|${escapePattern(name)})`;
  const printed = new RegExp(
    `(?:${part(relation.database)}\\.)?${part(job.target.schema)}\\.(?:${part(job.draft.identifier)}|${part(job.target.identifier)})(?!\\w)`,
    "g",
  );
  const name = quoteIdentifier(job.draft.identifier);
  return `with ${name} as (\n${standin}\n)\nselect * from (\n${query.replaceAll(printed, () => name)}\n) as failing;\n`;
}

function writeReproduction(run: Run, test: CompiledTest, sql: string): string {
  const file = join(
    run.project.targetDir,
    "withheld",
    `${test.node.relation.identifier.replaceAll(/[^\w.-]/g, "_")}.sql`,
  );
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, run.invocation.secrets.redact(sql));
  return relative(run.project.dir, file);
}

/**
 * Rolls a failed build back, keeping the evidence, and returns its verdict and its tests'.
 * `script` is what was run to make it, if that was more than its query.
 */
export async function withhold(
  run: Run,
  job: Withheld,
  results: readonly GateResult[],
  script: readonly string[] | undefined,
): Promise<{ verdict: Verdict; tests: Verdict[] }> {
  const { connection, node, existing } = job;
  const held = new Map<GateResult, HeldRows | undefined>();
  for (const result of results) {
    const { node: test, compiled, verdict } = result;
    const keeps = verdict.status === "fail" || (verdict.status !== "error" && storesFailures(test, run.invocation));
    if (compiled && keeps && !compiled.keepsOwnFailures)
      held.set(result, await holdRows(run, job, { node: test, compiled }));
  }
  const standin = await standinQuery(job, script);
  await connection.execute("rollback");
  // Rows that failed must not be resumed.
  if (codeOf(node)?.model.resumable)
    await connection.execute(`drop table if exists ${quoteRelation(progressOf(job.target))}`);

  const verdicts: Verdict[] = [];
  const failed: { name: string; storedIn?: RelationName }[] = [];
  for (const result of results) {
    const test = result.compiled && { node: result.node, compiled: result.compiled };
    const rows = held.get(result);
    const storedIn = test && rows && (await storeRows(run, job, test, rows));
    const notes: string[] = [];
    if (storedIn && result.verdict.status !== "pass") {
      const extent = rows.isCut ? ` (the first ${MAX_STORED_ROWS})` : "";
      notes.push(`Failing rows${extent}: select * from ${quoteRelation(storedIn)}`);
    }
    if (withholds(result)) {
      if (test)
        notes.push(
          `To run the test by hand: ${writeReproduction(run, test, reproduction(job, test, standin, script ?? []))}`,
        );
      failed.push({
        name: result.node.name,
        storedIn: storesFailures(result.node, run.invocation) ? undefined : storedIn,
      });
    }
    verdicts.push({ ...result.verdict, notes, compiledSql: result.compiled?.sql });
  }
  await connection.execute(planWithheld(run.state as State, node.uniqueId, failed));
  const names = failed.map(({ name }) => name).join(", ");
  const message = `withheld, so ${existing ? "readers keep the previous version" : "it does not exist yet"}: ${names} did not pass`;
  return { verdict: { status: "success", qualifier: "withheld", message }, tests: verdicts };
}

/** Once the published version is the newest again, the record of a withheld one and its failing rows would mislead. */
export async function clearWithheld(run: Run, connection: Connection, node: RelationNode): Promise<void> {
  const record = run.records.withheld.get(node.uniqueId);
  if (record === undefined) return;
  await connection.execute(planNoLongerWithheld(run.state as State, node.uniqueId));
  for (const { storedIn } of record.tests) {
    if (storedIn) await dropIfUnused(connection, { ...storedIn, kind: "table" });
  }
}
