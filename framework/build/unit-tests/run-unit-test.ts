import { quoteIdentifier } from "../../database/quote.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { ModelNode } from "../../manifest/nodes.ts";
import { textLimit } from "../materializations/columns/column-changes.ts";
import { runStatements } from "../statement.ts";
import { differenceOf } from "./difference.ts";
import { findColumn, type FixtureColumn, isJson, isShape, rowsSql } from "./fixture-sql.ts";
import { compileWith, fixtureQuery, keepRows, standIns, type UnitTestJob } from "./inputs.ts";

export interface UnitTestResult {
  readonly passed: boolean;
  readonly message: string;
  /** The difference, line by line. */
  readonly notes: string[];
}

const ACTUAL = "pg_temp.tsdbt_actual";
const EXPECTED = "pg_temp.tsdbt_expected";

/** Finer than any survey, and coarser than the noise of floating point. */
const COORDINATE_DECIMALS = 9;

/** A cast to limited text would cut what is expected, and a shape of another kind should show in the difference. */
function loosened({ name, type }: FixtureColumn): FixtureColumn {
  const isLimited = textLimit(type) !== undefined && type.includes("varying");
  return { name, type: isShape(type) ? "geometry" : isLimited ? "text" : type };
}

/** The value of column `name` as text that is the same for equal values of `type`. */
function comparable(name: string, type: string): string {
  const value = quoteIdentifier(name);
  if (isShape(type)) return `st_asewkt(${value}::geometry, ${COORDINATE_DECIMALS})`;
  if (/^(?:smallint|integer|bigint|numeric(?:\(.*\))?)$/.test(type)) return `trim_scale(${value}::numeric)::text`;
  if (type === "interval") return `justify_interval(${value}::interval)::text`;
  return `${value}::${isJson(type) ? "jsonb" : type}::text`;
}

async function keepExpected(
  job: UnitTestJob,
  model: ModelNode,
  actual: readonly FixtureColumn[],
): Promise<FixtureColumn[]> {
  const { expect } = job.node;
  if (expect.format === "sql") return keepRows(job.connection, EXPECTED, await fixtureQuery(job, model, expect.sql));
  const named = new Set(
    expect.rows.flatMap((row) => Object.keys(row).map((name) => findColumn(actual, name, model.name))),
  );
  return keepRows(job.connection, EXPECTED, rowsSql(expect.rows, named.size > 0 ? [...named] : actual, model.name));
}

async function compare(job: UnitTestJob, model: ModelNode): Promise<UnitTestResult> {
  const { connection } = job;
  if (model.config.sql_header) await runStatements(connection, [model.config.sql_header]);
  const isIncremental = Boolean(job.node.overrides.macros.is_incremental);
  const query = await compileWith(job, model, await standIns(job, model), isIncremental);
  const actualColumns = (await keepRows(connection, ACTUAL, query)).map(loosened);
  const pairs = (await keepExpected(job, model, actualColumns)).map(({ name }) => ({
    expectedName: name,
    ...findColumn(actualColumns, name, model.name),
  }));
  const results = await runStatements(connection, [
    `select ${pairs.map(({ expectedName, type }) => comparable(expectedName, type)).join(", ")} from ${EXPECTED}`,
    `select ${pairs.map(({ name, type }) => comparable(name, type)).join(", ")} from ${ACTUAL}`,
  ]);
  const [expected = [], found = []] = results.map(({ rows }) => rows);
  // An SRID is compared only where the expected shapes name one.
  const plain = pairs.map(
    ({ type }, index) => isShape(type) && !expected.some((row) => row[index]?.startsWith("SRID=")),
  );
  const actual = found.map((row) =>
    row.map((value, index) => (value && plain[index] ? value.replace(/^SRID=\d+;/, "") : value)),
  );
  const names = pairs.map(({ name }) => name);
  const { count, lines } = differenceOf(names, expected, actual);
  const rows = (total: number): string => `${total} ${total === 1 ? "row" : "rows"}`;
  const message = count === 0 ? `${rows(actual.length)} as expected` : `${rows(count)} not as expected`;
  return { passed: count === 0, message, notes: lines };
}

/** Runs a model over its test's fixtures, in a transaction that is always rolled back. A test that cannot run throws. */
export async function runUnitTest(job: UnitTestJob): Promise<UnitTestResult> {
  const { node, connection } = job;
  const model = job.project.nodes.get(node.modelId);
  if (model?.resourceType !== "model") throw new Error(`Unit test ${node.uniqueId} has no model.`);
  if (model.code) {
    const message = `'${model.name}' is a TypeScript model, and unit tests run only SQL.`;
    throw new TsdbtError("project", message, {
      location: node.location,
      hint: "Test its functions with your JavaScript test runner.",
    });
  }
  await connection.execute("begin");
  try {
    return await compare(job, model);
  } catch (error) {
    if (!(error instanceof TsdbtError) || error.location !== undefined) throw error;
    const { code, message, hint, details } = error;
    throw new TsdbtError(code, message, { location: node.location, hint, details, cause: error });
  } finally {
    if (connection.transactionStatus !== "idle") await connection.execute("rollback");
  }
}
