import type { Connection } from "../database/connection.ts";
import { QueryError } from "../database/query-error.ts";
import { quoteIdentifier, quoteLiteral } from "../database/quote.ts";
import { wordsOf } from "./names.ts";
import { literal } from "./quote.ts";
import type { RawColumn, TextCast } from "./raw-table.ts";
import { NUMBER_RULES, OTHER_RULES, SHAPES, type Cast, type Shape } from "./spellings.ts";

const SHAPE_NAMES = Object.keys(SHAPES) as Shape[];

/** Columns so named hold codes, and the next load may bring the first with a leading zero. */
const CODE_WORD = /^(zip(code)?\d*|postal|postcode|fips|geoid\w*|(state|county)fp\d*|tract(ce\d*)?|phone|pin\d*|apn)$/;

/** Enough rows to rule out most columns of plain text before the whole table is read. */
const FIRST_ROWS = 1000;

/**
 * Finds casts that lose nothing for any row of `rows`, which is a query. Columns that have none are left out.
 * The connection must be outside a transaction, since a cast that is tried may fail.
 */
export async function profileText(
  connection: Connection,
  rows: string,
  columns: readonly RawColumn[],
): Promise<Map<string, TextCast>> {
  const early = await shapesIn(connection, `${rows} limit ${FIRST_ROWS}`, columns);
  const candidates = columns.filter((column) => !early.get(column)?.includes("other"));
  const casts = new Map<string, TextCast>();
  for (const [column, shapes] of await shapesIn(connection, rows, candidates)) {
    const isCode = wordsOf(column.name).some((word) => CODE_WORD.test(word));
    const rule = [...(isCode ? [] : NUMBER_RULES), ...OTHER_RULES].find(
      ({ needs, allows = [] }) =>
        shapes.some((shape) => needs.includes(shape)) &&
        shapes.every((shape) => needs.includes(shape) || allows.includes(shape)),
    );
    if (!rule) continue;
    const cast = "doubt" in rule.cast ? rule.cast : guarded(rule.cast, shapes, column);
    // A pattern cannot know that February has no 30th.
    const holds = NUMBER_RULES.includes(rule) || (await castsEveryRow(connection, rows, column, cast));
    casts.set(column.rawName, holds ? cast : { doubt: "some of its dates do not exist" });
  }
  return casts;
}

/**
 * Postgres would read a later `007` as 7, and a later time as its date. So a value of another spelling gets a prefix,
 * with which the cast fails and names the column.
 */
function guarded({ type, accepts, respell }: Cast, seen: readonly Shape[], { rawName }: RawColumn): TextCast {
  const pattern = `^(${accepts ?? seen.map((shape) => SHAPES[shape]).join("|")})$`;
  return {
    read(column) {
      const value = `trim(${column})`;
      const misfit = `${literal(`unexpected spelling in ${rawName}: `)} || nullif(${value}, '')`;
      return `case when ${value} ~* '${pattern}' then ${respell?.(value) ?? value} else ${misfit} end::${type}`;
    },
  };
}

async function shapesIn(
  connection: Connection,
  rows: string,
  columns: readonly RawColumn[],
): Promise<Map<RawColumn, Shape[]>> {
  if (columns.length === 0) return new Map();
  const masks = columns.map((column) => {
    const value = `trim(${quoteIdentifier(column.rawName)}) collate "C"`;
    const cases = SHAPE_NAMES.map(
      (shape, bit) => `when ${value} ~* ${quoteLiteral(`^(${SHAPES[shape]})$`)} then ${1 << bit}`,
    );
    return `bit_or(case when coalesce(${value}, '') = '' then 0 ${cases.join(" ")} end)`;
  });
  // Compiling so many expressions takes longer than running them.
  const results = await connection.execute(
    `set local jit = off; select ${masks.join(", ")} from (${rows}) as profiled`,
  );
  const found = results.at(-1)?.rows[0] ?? [];
  return new Map(
    columns.map((column, index) => [column, SHAPE_NAMES.filter((_, bit) => Number(found[index]) & (1 << bit))]),
  );
}

async function castsEveryRow(
  connection: Connection,
  rows: string,
  column: RawColumn,
  cast: TextCast,
): Promise<boolean> {
  if (!("read" in cast)) return true;
  try {
    await connection.execute(`select count(${cast.read(quoteIdentifier(column.rawName))}) from (${rows}) as profiled`);
    return true;
  } catch (error) {
    // Class 22 is Postgres's for bad data.
    if (error instanceof QueryError && error.sqlState?.startsWith("22")) return false;
    throw error;
  }
}
