import { randomUUID } from "node:crypto";
import { shortHash } from "../../database/publish/names.ts";
import { quoteIdentifier, quoteLiteral, quoteRelation } from "../../database/quote.ts";
import { TsdbtError } from "../../errors/error.ts";
import { didYouMean, nearestName } from "../../errors/suggest.ts";
import { TextCopyEncoder } from "../../extract/landing/copy/text-encoder.ts";
import type { ModelCode } from "../../manifest/nodes.ts";
import type { CompiledSql, Renderer } from "../../template/renderer.ts";
import { cellOf } from "../../user-code/columns.ts";
import type { ModelContext } from "../../user-code/define-model.ts";
import type { Job } from "../materializations/materialization.ts";
import { keepsTable } from "../relation/assignment.ts";
import { progressOf } from "./code-model.ts";
import { readBatches } from "./cursor.ts";

/** The table that gathers the rows. A resumable model's is kept only for the same code, vars and columns. */
async function openOutput(job: Job, { model, emptySelect }: ModelCode): Promise<string> {
  const { connection } = job;
  if (!model.resumable) {
    await connection.execute(`create temp table tsdbt_output on commit drop as ${emptySelect} with no data`);
    return "pg_temp.tsdbt_output";
  }
  const table = quoteRelation(progressOf(job.target));
  const mark = `Unpublished rows of a tsdbt model (${shortHash(`${job.compiled.sql} ${keepsTable(job)}`)})`;
  const { rows } = await connection.query("select where obj_description(to_regclass($1), 'pg_class') = $2", [
    table,
    mark,
  ]);
  if (rows.length === 0) {
    await connection.execute(
      `drop table if exists ${table}; create table ${table} as ${emptySelect} with no data; comment on table ${table} is ${quoteLiteral(mark)}`,
    );
  }
  return table;
}

/** A name for each input. One that is a query, such as an ephemeral model, gets a temporary view. */
async function nameInputs(job: Job, renderer: Renderer, { inputs }: ModelCode): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  for (const [name, template] of inputs) {
    const { sql } = await renderer.compile({ ...job.node, rawCode: `select * from ${template}` }, job.scope);
    const plain = /^select \* from ([^(]+)$/.exec(sql)?.[1];
    const view = `pg_temp.${quoteIdentifier(`tsdbt_input_${names.size}`)}`;
    if (plain === undefined) await job.connection.execute(`create view ${view} as ${sql}`);
    names.set(name, plain ?? view);
  }
  return names;
}

function contextOf(
  job: Job,
  { model }: ModelCode,
  names: ReadonlyMap<string, string>,
  output: string,
  vars: ModelContext["vars"],
): ModelContext {
  const { connection, invocation, node } = job;
  const batches: ModelContext["batches"] = (sql, parameters) =>
    readBatches(
      connection,
      { name: quoteIdentifier(randomUUID()), outlivesCommit: model.resumable === true },
      sql,
      parameters,
    );
  function ref(name: string): string {
    const found = names.get(name);
    if (found !== undefined) return found;
    const hint = didYouMean(name, names.keys()) ?? "Add it there, so that it is built first.";
    throw new TsdbtError("project", `'${name}' is in neither \`refs\` nor \`sources\` of ${node.name}.`, { hint });
  }
  return {
    ref,
    batches,
    read: (name) => batches(`select * from ${ref(name)}`),
    async query<Row>(sql: string, parameters?: readonly unknown[]) {
      const found: Row[][] = [];
      for await (const batch of batches<Row>(sql, parameters)) found.push(batch);
      return found.flat();
    },
    execute: async (sql, parameters) => (await connection.query(sql, parameters)).rowCount,
    output,
    existing: keepsTable(job) ? quoteRelation(job.target) : undefined,
    async checkpoint() {
      if (!model.resumable) throw new TsdbtError("project", "checkpoint() needs `resumable: true` in the model.");
      await connection.execute("commit; begin");
      invocation.signal.throwIfAborted();
    },
    vars,
    config: node.config,
    log: (message) => invocation.emit({ kind: "log", level: "info", message: `${node.name}: ${message}` }),
    signal: invocation.signal,
  };
}

type Batch = readonly Readonly<Record<string, unknown>>[];

/** Nothing checks the model's types as it runs, and rows that it gives in another way must not be lost unseen. */
async function* batchesOf(result: unknown): AsyncIterable<Batch> {
  // A number is the row count of a last `execute`.
  if (result === undefined || typeof result === "number") return;
  if (!(Symbol.asyncIterator in Object(result))) {
    throw new Error("`run` returned a value. To give rows, write `async *run` and `yield` them in arrays.");
  }
  for await (const batch of result as AsyncIterable<unknown>) {
    if (!Array.isArray(batch)) throw new Error("`run` must yield arrays of rows, such as `yield [row]`.");
    yield batch as Batch;
  }
}

/** Other properties are passed over, but one that is nearly a column's name would leave that column null. */
function refuseMisspeltKey(record: object, columns: ModelCode["columns"]): void {
  const names = columns.map(({ name }) => name);
  const absent = names.filter((name) => !(name in record));
  for (const key of Object.keys(record).filter((name) => !names.includes(name))) {
    const meant = nearestName(key, absent);
    if (meant !== undefined) throw new Error(`a row has '${key}' and lacks the column '${meant}'`);
  }
}

/** Runs a TypeScript model's code, and has `materialize` take the rows from there as it would from any query. */
export async function runCode<Done>(
  job: Job,
  renderer: Renderer,
  code: ModelCode,
  materialize: (rows: CompiledSql) => Promise<Done>,
): Promise<Done> {
  const { connection, node, invocation } = job;
  const { model, columns, blame } = code;
  const output = await openOutput(job, code);
  const names = await nameInputs(job, renderer, code);
  const vars = await renderer.renderHook(node, { sql: code.varsTemplate, transaction: true }, job.scope);
  const encoder = new TextCopyEncoder();
  const types = columns.map(({ type }) => type);
  try {
    const result = model.run(contextOf(job, code, names, output, JSON.parse(vars.sql) as ModelContext["vars"]));
    for await (const records of batchesOf(await result)) {
      invocation.signal.throwIfAborted();
      refuseMisspeltKey(records[0] ?? {}, columns);
      const rows = records.map((record) => columns.map((column) => cellOf(record[column.name], column)));
      if (rows.length > 0) await connection.copyFrom(`copy ${output} from stdin`, encoder.encode(types, rows));
    }
  } catch (error) {
    invocation.signal.throwIfAborted();
    throw blame(error);
  }
  await connection.execute(`analyze ${output}`);
  const done = await materialize({ sql: `select * from ${output}`, locate: () => node.location });
  // This commits with the publication, or not at all.
  await connection.execute(`drop table ${output}`);
  return done;
}
