const TIME = String.raw`\d\d?:\d\d(:[0-5]\d(\.\d{1,6})?)?`;
const CLOCK = `${TIME}( ?[ap]m)?`;
const ISO_DATE = String.raw`\d{4}-\d\d?-\d\d?`;
const YEAR_FIRST = String.raw`\d{4}[/.]\d\d?[/.]\d\d?`;
const MONTH_NAME = String.raw`(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`;
const DAY = String.raw`\d\d?(st|nd|rd|th)?`;
const WEEKDAY = "((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
const NAMED_YEAR_FIRST = String.raw`\d{4}[ -]${MONTH_NAME}[ -]\d\d?`;
const NAMED_MONTH_FIRST = String.raw`${WEEKDAY}${MONTH_NAME} ${DAY},? \d{4}`;
const NAMED_DAY_FIRST = String.raw`${WEEKDAY}${DAY}\.?[ -]${MONTH_NAME},?[ -]\d{4}`;
const MONTH = "(0?[1-9]|1[0-2])";
const LATE_DAY = String.raw`(1[3-9]|2\d|3[01])`;
const WHOLE = String.raw`(0|[1-9]\d*)`;
const COMMA_GROUPED = String.raw`[1-9]\d{0,2}(,\d{3})+`;
const POINT_GROUPED = String.raw`[1-9]\d{0,2}([. \u00a0\u202f]\d{3})+`;
const YEAR_LAST = String.raw`\d\d?[/.-]\d\d?[/.-]\d{4}`;

/** How a value can be spelled, in any letter case. The first that matches counts. There is room for 31. */
export const SHAPES = {
  integer: String.raw`0|-?[1-9]\d{0,17}`,
  // 1.234 is also how much of the world writes a thousand and more.
  pointBeforeThree: String.raw`-?[1-9]\d{0,2}\.\d{3}`,
  decimal: String.raw`-?(0|[1-9]\d{0,99})?\.\d{1,99}(e[+-]?\d{1,3})?|-?[1-9]e-0\d`,
  commaBeforeThree: String.raw`-?[1-9]\d{0,2},\d{3}`,
  // 101,102,103 could be a list.
  commaTriples: String.raw`-?[1-9]\d\d(,\d{3})+`,
  commaGrouped: String.raw`-?${COMMA_GROUPED}(\.\d+)?`,
  commaDecimal: String.raw`-?${WHOLE},\d+`,
  groupedCommaDecimal: String.raw`-?${POINT_GROUPED},\d+`,
  pointGrouped: `-?${POINT_GROUPED}`,
  dollars: String.raw`-?\$(${WHOLE}|${COMMA_GROUPED})(\.\d\d)?`,
  boolean: "true|false",
  isoDate: ISO_DATE,
  isoTimed: `${ISO_DATE}(t${TIME}| ${CLOCK})`,
  zoned: String.raw`${ISO_DATE}[t ]${TIME} ?(z|utc|gmt|[+-]\d\d(:?\d\d)?)`,
  yearFirst: YEAR_FIRST,
  yearFirstTimed: `${YEAR_FIRST} ${CLOCK}`,
  namedYearFirst: NAMED_YEAR_FIRST,
  namedYearFirstTimed: `${NAMED_YEAR_FIRST} ${CLOCK}`,
  namedMonthFirst: NAMED_MONTH_FIRST,
  namedMonthFirstTimed: `${NAMED_MONTH_FIRST},? ${CLOCK}`,
  namedDayFirst: NAMED_DAY_FIRST,
  namedDayFirstTimed: `${NAMED_DAY_FIRST},? ${CLOCK}`,
  eitherOrder: String.raw`${MONTH}[/.-]${MONTH}[/.-]\d{4}`,
  monthFirst: String.raw`${MONTH}[/.-]${LATE_DAY}[/.-]\d{4}`,
  dayFirst: String.raw`${LATE_DAY}[/.-]${MONTH}[/.-]\d{4}`,
  eitherOrderTimed: String.raw`${MONTH}[/.-]${MONTH}[/.-]\d{4} ${CLOCK}`,
  monthFirstTimed: String.raw`${MONTH}[/.-]${LATE_DAY}[/.-]\d{4} ${CLOCK}`,
  dayFirstTimed: String.raw`${LATE_DAY}[/.-]${MONTH}[/.-]\d{4} ${CLOCK}`,
  other: ".*",
};

export type Shape = keyof typeof SHAPES;

export interface Cast {
  readonly type: string;
  /** The spellings that it reads without loss, in this load or a later one. By default, those that were seen. */
  readonly accepts?: string;
  /** SQL that respells such a value so that Postgres reads it the same under any settings. */
  readonly respell?: (value: string) => string;
}

/** Fits a column whose values all have a shape of `needs` or `allows`, and at least one a shape of `needs`. */
export interface Rule {
  readonly needs: readonly Shape[];
  readonly allows?: readonly Shape[];
  readonly cast: Cast | { readonly doubt: string };
}

export const NUMBER_RULES: readonly Rule[] = [
  { needs: ["integer"], cast: { type: "bigint", accepts: String.raw`0|-?[1-9]\d*` } },
  {
    needs: ["decimal"],
    allows: ["integer", "pointBeforeThree"],
    cast: { type: "numeric", accepts: String.raw`-?(${WHOLE}|${WHOLE}?\.\d+(e[+-]?\d+)?|\de-0\d)` },
  },
  {
    needs: ["commaGrouped", "dollars"],
    allows: ["integer", "pointBeforeThree", "decimal", "commaBeforeThree", "commaTriples"],
    cast: {
      type: "numeric",
      accepts: String.raw`-?\$?(${WHOLE}|${COMMA_GROUPED})?(\.\d+(e[+-]?\d+)?)?(?<=\d)|-?\de-0\d`,
      respell: (value) => `translate(${value}, '$,', '')`,
    },
  },
  {
    needs: ["commaDecimal"],
    allows: ["integer", "commaBeforeThree"],
    cast: {
      type: "numeric",
      accepts: String.raw`-?${WHOLE}(,\d+)?`,
      respell: (value) => `replace(${value}, ',', '.')`,
    },
  },
  {
    needs: ["groupedCommaDecimal"],
    allows: ["integer", "commaBeforeThree", "commaDecimal", "pointBeforeThree", "pointGrouped"],
    cast: {
      type: "numeric",
      accepts: String.raw`-?(${WHOLE}|${POINT_GROUPED})(,\d+)?`,
      respell: (value) => `replace(regexp_replace(${value}, '[^0-9,-]', '', 'g'), ',', '.')`,
    },
  },
  {
    needs: ["pointBeforeThree", "commaBeforeThree", "commaTriples"],
    allows: ["integer", "commaDecimal"],
    cast: { doubt: "no value shows whether the mark before three digits parts thousands or decimals" },
  },
];

const NAMED: readonly Shape[] = ["namedYearFirst", "namedMonthFirst", "namedDayFirst"];
const NAMED_TIMED: readonly Shape[] = ["namedYearFirstTimed", "namedMonthFirstTimed", "namedDayFirstTimed"];

function withoutOrdinals(value: string): string {
  return String.raw`regexp_replace(${value}, '(?<=\d)(st|nd|rd|th)|\.(?=[ ,-])', '', 'gi')`;
}

// Not `to_timestamp`, which goes through the session's zone and moves times that summer time skips.
function yearLast(type: "date" | "timestamp", isoOrder: string): Cast {
  return {
    type,
    accepts: type === "date" ? YEAR_LAST : `${YEAR_LAST}( ${CLOCK})?`,
    respell: (value) => String.raw`regexp_replace(${value}, '^(\d+).(\d+).(\d+)', '${isoOrder}')`,
  };
}

const MONTH_FIRST = String.raw`\3-\1-\2`;
const DAY_FIRST = String.raw`\3-\2-\1`;

export const OTHER_RULES: readonly Rule[] = [
  { needs: ["boolean"], cast: { type: "boolean" } },
  { needs: ["isoDate", "yearFirst"], cast: { type: "date" } },
  { needs: ["isoTimed", "yearFirstTimed"], allows: ["isoDate", "yearFirst"], cast: { type: "timestamp" } },
  { needs: ["zoned"], cast: { type: "timestamptz" } },
  { needs: NAMED, allows: ["isoDate", "yearFirst"], cast: { type: "date", respell: withoutOrdinals } },
  {
    needs: [...NAMED, ...NAMED_TIMED],
    allows: ["isoDate", "yearFirst", "isoTimed", "yearFirstTimed"],
    cast: { type: "timestamp", respell: withoutOrdinals },
  },
  { needs: ["monthFirst"], allows: ["eitherOrder"], cast: yearLast("date", MONTH_FIRST) },
  { needs: ["dayFirst"], allows: ["eitherOrder"], cast: yearLast("date", DAY_FIRST) },
  {
    needs: ["monthFirst", "monthFirstTimed"],
    allows: ["eitherOrder", "eitherOrderTimed"],
    cast: yearLast("timestamp", MONTH_FIRST),
  },
  {
    needs: ["dayFirst", "dayFirstTimed"],
    allows: ["eitherOrder", "eitherOrderTimed"],
    cast: yearLast("timestamp", DAY_FIRST),
  },
  {
    needs: ["eitherOrder", "eitherOrderTimed", "monthFirst", "monthFirstTimed", "dayFirst", "dayFirstTimed"],
    cast: { doubt: "the values do not settle whether the day or the month comes first" },
  },
];
