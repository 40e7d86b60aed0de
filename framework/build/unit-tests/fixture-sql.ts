import { quoteIdentifier, quoteLiteral } from "../../database/quote.ts";
import { TsdbtError } from "../../errors/error.ts";
import { didYouMean } from "../../errors/suggest.ts";
import { isDict } from "../../manifest/plain-data.ts";
import type { Dict } from "../../manifest/project.ts";
import { dumpJson } from "../../template/stdlib/json.ts";
import { fromPlain } from "../../template/values/plain.ts";
import { toText } from "../../template/values/text.ts";
import { columnList } from "../materializations/columns/table-columns.ts";

export interface FixtureColumn {
  readonly name: string;
  readonly type: string;
  /** What a shape is in when neither its text nor its type says. */
  readonly srid?: number;
}

export function isShape(type: string): boolean {
  return /^(?:.*\.)?geo(?:metry|graphy)(?:\(.*\))?$/.test(type);
}

export function isJson(type: string): boolean {
  return type === "json" || type === "jsonb";
}

function shapeSql(text: string, { type, srid }: FixtureColumn): string {
  const literal = quoteLiteral(srid !== undefined && /^\s*(?!srid)[a-z]/i.test(text) ? `SRID=${srid};${text}` : text);
  return /\(Multi/.test(type) ? `st_multi(${literal}::geometry)` : literal;
}

function valueSql(value: unknown, column: FixtureColumn): string {
  const { type } = column;
  if (value === null || value === undefined) return "null";
  if (typeof value === "string") return isShape(type) ? shapeSql(value, column) : quoteLiteral(value);
  if (Array.isArray(value) && type.endsWith("[]")) {
    const element = { ...column, type: type.slice(0, -2) };
    const isNested = (item: unknown): boolean => Array.isArray(item) && !isJson(element.type);
    return `array[${value.map((item) => castValue(item, isNested(item) ? column : element)).join(", ")}]`;
  }
  if (isJson(type) || Array.isArray(value) || isDict(value)) return quoteLiteral(dumpJson(fromPlain(value)));
  const text = toText(fromPlain(value));
  // As under dbt, a number or boolean is converted by Postgres's casts: 1 gives true, and 1.5 an integer.
  return /^(?:-?\d[\d.e+-]*|True|False)$/.test(text) ? text : quoteLiteral(text);
}

function castValue(value: unknown, column: FixtureColumn): string {
  return `cast(${valueSql(value, column)} as ${column.type})`;
}

/** The column that a fixture means: the one spelled so, or else in any letter case. */
export function findColumn<Column extends FixtureColumn>(
  columns: readonly Column[],
  name: string,
  owner: string,
): Column {
  const found =
    columns.find((column) => column.name === name) ??
    columns.find((column) => column.name.toLowerCase() === name.toLowerCase());
  if (found !== undefined) return found;
  const names = columns.map((column) => column.name);
  throw new TsdbtError("project", `The fixture for ${owner} has a column '${name}', which ${owner} lacks.`, {
    hint: didYouMean(name, names) ?? `Its columns are ${names.join(", ")}.`,
  });
}

/** A query that gives the rows, with a null wherever a row leaves a column out. */
export function rowsSql(rows: readonly Dict[], columns: readonly FixtureColumn[], owner: string): string {
  if (rows.length === 0) {
    return `select ${columns.map((column) => `${castValue(null, column)} as ${quoteIdentifier(column.name)}`).join(", ")} limit 0`;
  }
  const tuples = rows.map((row) => {
    const values = new Map(Object.entries(row).map(([name, value]) => [findColumn(columns, name, owner), value]));
    return `(${columns.map((column) => castValue(values.get(column), column)).join(", ")})`;
  });
  return `select * from (values\n${tuples.join(",\n")}\n) as fixture (${columnList(columns)})`;
}
