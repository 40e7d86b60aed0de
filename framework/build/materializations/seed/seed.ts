import { copyValue } from "../../../database/copy-text.ts";
import { QueryError } from "../../../database/query-error.ts";
import { quoteIdentifier, quoteRelation } from "../../../database/quote.ts";
import { TsdbtError } from "../../../errors/error.ts";
import { didYouMean } from "../../../errors/suggest.ts";
import type { SeedConfig } from "../../../manifest/node-config.ts";
import type { SeedNode } from "../../../manifest/nodes.ts";
import type { Job, Materialization } from "../materialization.ts";
import { refusal } from "../steps.ts";
import { readSeed, type SeedColumn } from "./read-seed.ts";

/** A repeated name gets a number, as under dbt: `a`, `a_2`. */
function typeColumns(columns: readonly SeedColumn[], { column_types: given }: SeedConfig): SeedColumn[] {
  const taken = new Set<string>();
  return columns.map((column) => {
    let { name } = column;
    for (let copy = 2; taken.has(name); copy++) name = `${column.name}_${copy}`;
    taken.add(name);
    const type = Object.hasOwn(given, name) ? given[name] : undefined;
    return type === undefined ? { ...column, name } : { name, type };
  });
}

function describeRemark({ name, type, remark }: SeedColumn): string[] {
  if (remark === undefined) return [];
  const { reason, example, dbtType } = remark;
  const key = /^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name);
  return [
    dbtType === undefined
      ? `Column ${name} is ${type}: ${reason} ${example}. To confirm it: column_types: {${key}: ${type}}`
      : `Column ${name} is ${type}, not ${dbtType}: ${reason} ${example}. For dbt's type: column_types: {${key}: ${dbtType}}`,
  ];
}

function notesOn(read: readonly SeedColumn[], columns: readonly SeedColumn[], config: SeedConfig): string[] {
  const names = columns.map(({ name }) => name);
  return [
    ...read.flatMap(({ name }, index) =>
      name === names[index] ? [] : [`A second column ${name} became ${names[index]}.`],
    ),
    ...Object.keys(config.column_types)
      .filter((name) => !names.includes(name))
      .map((name) => `column_types names '${name}', which the file lacks. ${didYouMean(name, names) ?? ""}`.trim()),
    ...columns.flatMap(describeRemark),
  ];
}

/** Respells cells as the server asks for them, so that the two work at the same time. */
function* converted(columns: readonly SeedColumn[], chunks: readonly Buffer[]): Generator<string> {
  const convertCell = (cell: string, index: number): string => {
    const convert = columns[index]?.convert;
    // In a number, date or boolean, an escape can only stand for white space.
    return convert && cell !== copyValue(null) ? convert(cell.replaceAll(/\\./g, " ")) : cell;
  };
  for (const chunk of chunks)
    yield chunk.toString().replaceAll(/[^\n]+/g, (row) => row.split("\t").map(convertCell).join("\t"));
}

/** Postgres counts the rows that it was sent; the user needs the line of the file. */
function locateCopyError(job: Job, lines: readonly number[], error: unknown): never {
  const match =
    error instanceof QueryError && /COPY .*?, line (\d+)(?:, column (.*?):)?/.exec(error.details.join("\n"));
  if (!match) throw error;
  const [, row, column] = match;
  throw new TsdbtError("data", column === undefined ? error.message : `Column ${column}: ${error.message}`, {
    location: { file: job.node.location.file, line: lines[Number(row) - 1] },
    hint: "Correct the value, or the column's type under column_types.",
    cause: error,
  });
}

export const seed: Materialization<SeedNode> = async (job) => {
  const { config } = job.node;
  const { columns: read, chunks, lines } = await readSeed(job.project, job.node);
  const columns = typeColumns(read, config);
  const nameOf = ({ name }: SeedColumn): string => {
    if (config.quote_columns !== false) return quoteIdentifier(name);
    if (/^(?:[\p{L}_][\p{L}\d_$]*|"[^"]+")$/u.test(name)) return name;
    throw refusal(job, "data", `The column name '${name}' needs quotes, but quote_columns is false.`, {
      hint: "Rename the column, or leave quote_columns unset.",
    });
  };
  const draft = quoteRelation(job.draft);
  const definition = columns.map((column) => `${nameOf(column)} ${column.loadAs ?? column.type}`).join(", ");
  await job.run(`create ${config.unlogged ? "unlogged " : ""}table ${draft} (${definition})`);
  const rowsAffected = await job.connection
    .copyFrom(`copy ${draft} from stdin`, columns.some(({ convert }) => convert) ? converted(columns, chunks) : chunks)
    .catch((error: unknown) => locateCopyError(job, lines, error));
  const retypes = columns.filter(({ loadAs }) => loadAs).map((column) => `alter ${nameOf(column)} type ${column.type}`);
  if (retypes.length > 0) await job.run(`alter table ${draft} ${retypes.join(", ")}`);
  const message = `${job.fullRefresh ? "CREATE" : "INSERT"} ${rowsAffected}`;
  return { place: "draft", kind: "table", message, rowsAffected, notes: notesOn(read, columns, config) };
};
