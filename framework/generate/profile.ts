import type { Connection } from "../database/connection.ts";
import { QueryError } from "../database/query-error.ts";
import { quoteIdentifier, quoteLiteral } from "../database/quote.ts";
import { wordsOf } from "./names.ts";
import type { RawColumn, TextCast } from "./raw-table.ts";

const TIME = String.raw`\d{1,2}:\d\d(:[0-5]\d(\.\d{1,6})?)?`;
const CLOCK = String.raw`${TIME}( ?[AP]M)?`;
const ISO_DATE = String.raw`\d{4}-\d\d-\d\d`;
const MONTH_NAME = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";
/** Postgres reads these the same under every `DateStyle`. */
const PLAIN_DATE = `(${[
  ISO_DATE,
  String.raw`\d{4}/\d\d?/\d\d?`,
  String.raw`\d{4} ${MONTH_NAME} \d\d?`,
  String.raw`${MONTH_NAME} \d\d?,? \d{4}`,
  String.raw`\d\d?[ -]${MONTH_NAME}[ -]\d{4}`,
].join("|")})`;
const MONTH = "(0?[1-9]|1[0-2])";
const LATE_DAY = String.raw`(1[3-9]|2\d|3[01])`;
const GROUPED = String.raw`[1-9]\d{0,2}(,\d{3})+`;

/** How a value can be spelled. The first that matches counts. */
const SHAPES = {
  integer: String.raw`0|-?[1-9]\d{0,17}`,
  // 1.234 is also how much of the world writes a thousand and more.
  pointBeforeThree: String.raw`-?[1-9]\d{0,2}\.\d{3}`,
  decimal: String.raw`-?(0|[1-9]\d{0,99})?\.\d{1,99}([eE][+-]?\d{1,3})?|-?[1-9][eE]-0\d`,
  commaBeforeThree: String.raw`-?${GROUPED}`,
  commaDecimal: String.raw`-?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+`,
  grouped: String.raw`-?${GROUPED}\.\d+`,
  dollars: String.raw`-?\$(0|[1-9]\d*|${GROUPED})(\.\d\d)?`,
  boolean: "true|false|True|False|TRUE|FALSE",
  date: PLAIN_DATE,
  timestamp: `${ISO_DATE}T${TIME}|${PLAIN_DATE} ${CLOCK}`,
  zoned: String.raw`${ISO_DATE}[T ]${TIME}(Z|[+-]\d\d(:?\d\d)?)`,
  eitherOrder: String.raw`${MONTH}[/.-]${MONTH}[/.-]\d{4}`,
  monthFirst: String.raw`${MONTH}[/.-]${LATE_DAY}[/.-]\d{4}`,
  dayFirst: String.raw`${LATE_DAY}[/.-]${MONTH}[/.-]\d{4}`,
  eitherOrderTimed: String.raw`${MONTH}[/.-]${MONTH}[/.-]\d{4} ${CLOCK}`,
  monthFirstTimed: String.raw`${MONTH}[/.-]${LATE_DAY}[/.-]\d{4} ${CLOCK}`,
  dayFirstTimed: String.raw`${LATE_DAY}[/.-]${MONTH}[/.-]\d{4} ${CLOCK}`,
  other: ".*",
};

type Shape = keyof typeof SHAPES;

const SHAPE_NAMES = Object.keys(SHAPES) as Shape[];

/** Fits a column whose values all have a shape of `needs` or `allows`, and at least one a shape of `needs`. */
interface Rule {
  readonly needs: readonly Shape[];
  readonly allows?: readonly Shape[];
  readonly cast: TextCast;
}

const filled = (column: string): string => `nullif(trim(${column}), '')`;
const castTo = (type: string): TextCast => ({ read: (column) => `${filled(column)}::${type}` });
const slashedDate = (format: string): TextCast => ({ read: (column) => `to_date(${filled(column)}, '${format}')` });
// Not `to_timestamp`, which goes through the session's zone and moves times that summer time skips.
const slashedTime = (isoOrder: string): TextCast => ({
  read: (column) => String.raw`regexp_replace(${filled(column)}, '^(\d+).(\d+).(\d+)', '${isoOrder}')::timestamp`,
});

const NUMBER_RULES: readonly Rule[] = [
  { needs: ["integer"], cast: castTo("bigint") },
  { needs: ["decimal"], allows: ["integer", "pointBeforeThree"], cast: castTo("numeric") },
  {
    needs: ["grouped", "dollars"],
    allows: ["integer", "pointBeforeThree", "decimal", "commaBeforeThree"],
    cast: { read: (column) => `translate(${filled(column)}, '$,', '')::numeric` },
  },
  {
    needs: ["pointBeforeThree", "commaBeforeThree"],
    allows: ["integer"],
    cast: { doubt: "no value shows whether the mark before three digits parts thousands or decimals" },
  },
  {
    needs: ["commaDecimal"],
    allows: ["integer", "pointBeforeThree", "commaBeforeThree"],
    cast: { doubt: "its commas may be decimal marks or part a list" },
  },
];

const OTHER_RULES: readonly Rule[] = [
  { needs: ["boolean"], cast: castTo("boolean") },
  { needs: ["date"], cast: castTo("date") },
  { needs: ["timestamp"], allows: ["date"], cast: castTo("timestamp") },
  { needs: ["zoned"], cast: castTo("timestamptz") },
  { needs: ["monthFirst"], allows: ["eitherOrder"], cast: slashedDate("MM/DD/YYYY") },
  { needs: ["dayFirst"], allows: ["eitherOrder"], cast: slashedDate("DD/MM/YYYY") },
  {
    needs: ["monthFirst", "monthFirstTimed"],
    allows: ["eitherOrder", "eitherOrderTimed"],
    cast: slashedTime(String.raw`\3-\1-\2`),
  },
  {
    needs: ["dayFirst", "dayFirstTimed"],
    allows: ["eitherOrder", "eitherOrderTimed"],
    cast: slashedTime(String.raw`\3-\2-\1`),
  },
  {
    needs: ["eitherOrder", "eitherOrderTimed", "monthFirst", "monthFirstTimed", "dayFirst", "dayFirstTimed"],
    cast: { doubt: "the values do not settle whether the day or the month comes first" },
  },
];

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
    // A pattern cannot know that February has no 30th.
    const holds = NUMBER_RULES.includes(rule) || (await castsEveryRow(connection, rows, column, rule.cast));
    casts.set(column.rawName, holds ? rule.cast : { doubt: "some of its dates do not exist" });
  }
  return casts;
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
      (shape, bit) => `when ${value} ~ ${quoteLiteral(`^(${SHAPES[shape]})$`)} then ${1 << bit}`,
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
