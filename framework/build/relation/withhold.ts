import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { readColumns } from "../../database/catalog.ts";
import type { Connection } from "../../database/connection.ts";
import { dropIfUnused } from "../../database/publish/leftovers.ts";
import { fitName } from "../../database/publish/names.ts";
import { isRefusal } from "../../database/publish/refusals.ts";
import { quoteIdentifier, quoteLiteral, quoteRelation, type RelationName } from "../../database/quote.ts";
import { withSavepoint } from "../../database/savepoint.ts";
import type { State } from "../../database/state/open-state.ts";
import { storedRelation } from "../../database/stored-name.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { RelationNode } from "../../manifest/nodes.ts";
import { codeOf, progressOf } from "../code-models/code-model.ts";
import { planNoLongerWithheld, planWithheld } from "../ledger.ts";
import type { Job } from "../materializations/materialization.ts";
import type { Verdict } from "../result.ts";
import type { Run } from "../run.ts";
import { textOf } from "../statement.ts";
import { replaceFailures } from "../tests/store-failures.ts";
import { type CompiledTest, failingRows, storesFailures } from "../tests/test-sql.ts";
import { type GateResult, withholds } from "./gate.ts";

/** Failing rows wait in memory for the rollback. */
const MAX_STORED_ROWS = 10_000;

/** Failing rows, taken out of the transaction that is about to be rolled back. */
interface HeldRows {
  readonly columns: string;
  readonly count: number;
  readonly data: readonly Uint8Array[];
}

async function holdRows(connection: Connection, test: CompiledTest): Promise<HeldRows | undefined> {
  const held = { schema: "pg_temp", identifier: "tsdbt_failing" };
  const name = quoteRelation(held);
  try {
    return await withSavepoint(connection, async () => {
      const [made] = await connection.execute(
        `create table ${name} as select * from (\n${textOf(failingRows(test))}\n) as failing limit ${MAX_STORED_ROWS}`,
      );
      const columns = (await readColumns(connection, held)).map(
        (column) => `${quoteIdentifier(column.name)} ${column.type}`,
      );
      const data: Uint8Array[] = [];
      for await (const chunk of connection.copyTo(`copy ${name} to stdout`)) data.push(chunk);
      await connection.execute(`drop table ${name}`);
      return { columns: columns.join(", "), count: made?.rowCount ?? 0, data };
    });
  } catch (error) {
    // Such as two columns of one name, which no table can hold.
    if (!isRefusal(error)) throw error;
    return undefined;
  }
}

/** Stores rows in the audit schema or, for a role that may not make that, beside the model. */
async function storeRows(run: Run, job: Job, test: CompiledTest, held: HeldRows): Promise<RelationName | undefined> {
  const usual = storedRelation(test.node.relation);
  for (const target of [usual, { schema: job.target.schema, identifier: fitName(usual.identifier, "__failures") }]) {
    try {
      await replaceFailures(run, job.connection, target, async (draft) => {
        await job.connection.execute(`create table ${draft} (${held.columns})`);
        await job.connection.copyFrom(`copy ${draft} from stdin`, held.data);
      });
      return target;
    } catch (error) {
      if (!(error instanceof TsdbtError) || error.code !== "database") throw error;
    }
  }
  return undefined;
}

/** A query for the withheld version's rows, where one can stand in for it. */
async function standinQuery(job: Job, script: readonly string[] | undefined): Promise<string | undefined> {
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
function reproduction(job: Job, test: CompiledTest, standin: string | undefined, script: readonly string[]): string {
  const query = textOf(failingRows(test));
  if (standin === undefined) {
    const statements = ["begin", ...script, query, "rollback"].join("\n;\n");
    return `-- Run this whole: it builds the withheld version again, shows the failing rows, and undoes it all.\n${statements};\n`;
  }
  const { relation } = job.node;
  const part = (name: string): string => `(?:"${escaped(name.replaceAll('"', '""'))}"|${escaped(name)})`;
  const printed = new RegExp(
    `(?:${part(relation.database)}\\.)?${part(job.target.schema)}\\.(?:${part(job.draft.identifier)}|${part(job.target.identifier)})(?!\\w)`,
    "g",
  );
  const name = quoteIdentifier(job.draft.identifier);
  return `with ${name} as (\n${standin}\n)\nselect * from (\n${query.replaceAll(printed, () => name)}\n) as failing;\n`;
}

function escaped(text: string): string {
  return text.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&");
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
 * Rolls a failed build back, keeping the evidence, and returns its tests' verdicts.
 * `script` is what was run to make it, if that was more than its query.
 */
export async function withhold(
  run: Run,
  job: Job,
  results: readonly GateResult[],
  script: readonly string[] | undefined,
): Promise<Verdict[]> {
  const { connection, node } = job;
  const held = new Map<GateResult, HeldRows | undefined>();
  for (const result of results) {
    const { node: test, compiled, verdict } = result;
    const keeps = verdict.status === "fail" || (verdict.status !== "error" && storesFailures(test, run.invocation));
    if (compiled && keeps) held.set(result, await holdRows(connection, { node: test, compiled }));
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
      notes.push(
        `Failing rows${rows.count === MAX_STORED_ROWS ? ` (the first ${MAX_STORED_ROWS})` : ""}: select * from ${quoteRelation(storedIn)}`,
      );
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
    verdicts.push({ ...result.verdict, notes });
  }
  await connection.execute(planWithheld(run.state as State, node.uniqueId, failed));
  return verdicts;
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
