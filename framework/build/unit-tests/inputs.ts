import { readColumns } from "../../database/catalog.ts";
import type { Connection } from "../../database/connection.ts";
import { quoteIdentifier, quoteRelation, type RelationName } from "../../database/quote.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import type { ModelNode, UnitTestNode } from "../../manifest/nodes.ts";
import type { Project } from "../../manifest/project.ts";
import type { Renderer, RenderScope } from "../../template/renderer.ts";
import { columnsFrom, selectColumns, type TableColumn } from "../materializations/columns/table-columns.ts";
import { runStatements, sql, type Statement, textOf } from "../statement.ts";
import { storedRelation } from "../../database/stored-name.ts";
import { type FixtureColumn, rowsSql } from "./fixture-sql.ts";

export interface UnitTestJob {
  readonly node: UnitTestNode;
  readonly project: Project;
  readonly renderer: Renderer;
  readonly invocation: Invocation;
  /** Outside any transaction. */
  readonly connection: Connection;
  readonly scope: RenderScope;
}

/** Keeps a query's rows in a temporary table, and returns its columns. */
export async function keepRows(connection: Connection, table: string, query: Statement): Promise<TableColumn[]> {
  const create = sql`create temporary table ${table} as (\n${query}\n)`;
  return columnsFrom((await runStatements(connection, [create, selectColumns(table)])).at(-1));
}

export async function fixtureQuery(job: UnitTestJob, model: ModelNode, template: string): Promise<Statement> {
  return job.renderer.renderHook(model, { sql: template, transaction: true, location: job.node.location }, job.scope);
}

/** The model's SQL over stand-ins for its inputs. */
export function compileWith(
  job: UnitTestJob,
  model: ModelNode,
  inputs: ReadonlyMap<string, string>,
  isIncremental: boolean,
): Promise<Statement> {
  const { overrides } = job.node;
  const macros = { ...overrides.macros, is_incremental: isIncremental };
  return job.renderer.compile(model, { ...job.scope, isIncremental, unitTest: { ...overrides, macros, inputs } });
}

/** A column made by a function, such as `st_transform`, has no SRID in its type, so a row is asked. */
async function withSrid(connection: Connection, relation: RelationName, column: FixtureColumn): Promise<FixtureColumn> {
  if (!/^(?:.*\.)?geometry(?:\(\w+\))?$/.test(column.type)) return column;
  const shape = quoteIdentifier(column.name);
  const { rows } = await connection.query<{ srid: number }>(
    `select st_srid(${shape}) as srid from ${quoteRelation(relation)} where ${shape} is not null limit 1`,
  );
  return { ...column, srid: rows[0]?.srid };
}

/** An input's columns: those of its relation, or for a model that has none, those of its SQL. */
async function columnsOf(
  job: UnitTestJob,
  model: ModelNode,
  { input, inputId }: UnitTestNode["given"][number],
  others: ReadonlyMap<string, string>,
): Promise<FixtureColumn[]> {
  const { connection, scope } = job;
  const node = job.project.nodes.get(inputId);
  if (node !== undefined && "relation" in node && node.config.materialized !== "ephemeral") {
    const relation = storedRelation(scope.redirect?.(inputId)?.relation ?? node.relation);
    const columns = await readColumns(connection, relation);
    if (columns.length > 0) return Promise.all(columns.map((column) => withSrid(connection, relation, column)));
  }
  if (node?.resourceType !== "model" || (node !== model && node.config.materialized !== "ephemeral")) {
    throw new TsdbtError(
      "database",
      `The fixture for ${input} takes its column types from a relation that does not exist.`,
      {
        hint: "Build it first (`tsdbt run --empty` is enough), or give the fixture in SQL.",
      },
    );
  }
  const query = await (node === model
    ? compileWith(job, model, others, false)
    : job.renderer.compile(node, { ...scope, isIncremental: false }));
  return keepRows(connection, `pg_temp.tsdbt_input_${others.size}`, sql`select * from (\n${query}\n) as input limit 0`);
}

/** SQL for each of the test's inputs, by unique id. */
export async function standIns(job: UnitTestJob, model: ModelNode): Promise<Map<string, string>> {
  const inputs = new Map<string, string>();
  // `this` comes last, since its columns may have to be worked out from the others.
  const isThis = ({ inputId }: { inputId: string }): number => Number(inputId === model.uniqueId);
  for (const given of job.node.given.toSorted((a, b) => isThis(a) - isThis(b))) {
    const { fixture, input, inputId } = given;
    inputs.set(
      inputId,
      fixture.format === "sql"
        ? textOf(await fixtureQuery(job, model, fixture.sql))
        : rowsSql(fixture.rows, await columnsOf(job, model, given, inputs), input),
    );
  }
  return inputs;
}
