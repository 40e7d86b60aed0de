import { runSql } from "../../adapter/statements.ts";
import { callByName } from "../../context/context.ts";
import { PyDate } from "../../stdlib/datetime/date.ts";
import type { PyDateTime } from "../../stdlib/datetime/datetime.ts";
import { strptime } from "../../stdlib/datetime/parse.ts";
import { TimeDelta } from "../../stdlib/datetime/timedelta.ts";
import { compare } from "../../values/compare.ts";
import { fault } from "../../values/fault.ts";
import { expectInt } from "../../values/native.ts";
import { wait } from "../../values/steps.ts";
import { toText } from "../../values/text.ts";
import { type Call, isTruthy, type Steps, type Value } from "../../values/value.ts";
import { type BuiltInMacros, callBuiltIn, dispatched, forPostgres, plain, print, withSession } from "./define.ts";

/** Each date part as a count of a larger one plus the change in its own field. */
const STEPS = new Map<string, readonly [larger: string, factor: number]>([
  ["quarter", ["year", 4]],
  ["month", ["year", 12]],
  ["hour", ["day", 24]],
  ["minute", ["hour", 60]],
  ["second", ["minute", 60]],
  ["millisecond", ["minute", 60_000]],
  ["microsecond", ["minute", 60_000_000]],
]);

/** The number of boundaries of `part` between two moments, with the SQL type that dbt's expression has. */
function boundariesBetween(from: string, to: string, part: string): string {
  const field = (name: string, moment: string): string => {
    const value = `date_part('${name}', (${moment})::${/year|quarter|month/.test(name) ? "date" : "timestamp"})`;
    return name.endsWith("second") ? `floor(${value})` : value;
  };
  if (part === "year") return `(${field(part, to)} - ${field(part, from)})`;
  if (part === "day") return `((${to})::date - (${from})::date)`;
  if (part === "week") {
    // Weeks start on Sunday.
    const sunday = (moment: string): string => `((${moment})::date - ${field("dow", moment)}::integer)`;
    const whole = `(${sunday(to)} - ${sunday(from)}) / 7`;
    // dbt counts one more step back when an earlier moment falls on the same weekday.
    const sameWeekday = `${field("dow", from)} = ${field("dow", to)} and ${from} > ${to}`;
    return `(${whole} - case when ${sameWeekday} then 1 else 0 end)`;
  }
  const [larger, factor] = STEPS.get(part) ?? [];
  if (larger === undefined) {
    throw fault(`datediff() has no date part '${part}'`, `Use year, week, day, ${[...STEPS.keys()].join(", ")}.`);
  }
  return `(${boundariesBetween(from, to, larger)} * ${factor} + ${field(part, to)} - ${field(part, from)})`;
}

function* lastDay([date, part]: readonly [Value, Value], call: Call): Steps<Value> {
  const start = yield* callBuiltIn(call, "date_trunc", part, date);
  const next = yield* callBuiltIn(call, "dateadd", part, "1", start);
  return print`cast(${yield* callBuiltIn(call, "dateadd", "day", "-1", next)} as date)`;
}

function powersOfTwo(upperBound: Value): number {
  if (compare(upperBound, 0) <= 0) throw fault("upper bound must be positive");
  let power = 1;
  while (power < 100 && compare(upperBound, 2n ** BigInt(power)) > 0) power++;
  return power;
}

const ONE_DAY = new TimeDelta(86_400_000_000n);

function datesInRange(start: Value, end?: Value, inFormat: Value = "%Y%m%d", outFormat: Value = "%Y%m%d"): Value[] {
  const read = (text: Value): PyDateTime => strptime(toText(text).trim(), toText(inFormat));
  const last = read(end ?? start);
  const dates: Value[] = [];
  for (let day = read(start); compare(day, last) <= 0; day = day.operate("+", ONE_DAY, false) as PyDateTime) {
    dates.push(isTruthy(outFormat) ? day.format(toText(outFormat)) : day);
  }
  if (dates.length === 0) throw fault(print`The range starts at ${start}, after its end at ${end ?? null}`);
  return dates;
}

/** dbt's cross-database macros for dates and series. */
export const DATE_MACROS: BuiltInMacros = {
  current_timestamp: forPostgres([], () => "now()"),
  current_timestamp_backcompat: forPostgres([], () => " current_timestamp::timestamp "),
  current_timestamp_in_utc_backcompat: forPostgres([], () => " (current_timestamp at time zone 'utc')::timestamp "),
  snapshot_get_time: forPostgres([], function* (_values, call) {
    return print`${yield* callByName(call, "current_timestamp")}::timestamp without time zone`;
  }),
  date: dispatched(["year", "month", "day"], ([year, month, day]) => {
    const date = new PyDate(expectInt(year, "year"), expectInt(month, "month"), expectInt(day, "day"));
    return print`to_date('${date}', 'YYYY-MM-DD')`;
  }),
  date_trunc: dispatched(["datepart", "date"], ([part, date]) => print`date_trunc('${part}', ${date})`),
  dateadd: forPostgres(["datepart", "interval", "from_date_or_timestamp"], ([part, count, from]) => {
    const unit = part === "quarter" ? "3 months" : print`1 ${part}`;
    return print` ${from} + ((interval '${unit}') * (${count})) `;
  }),
  datediff: forPostgres(
    ["first_date", "second_date", "datepart"],
    ([from, to, part]) => ` ${boundariesBetween(toText(from), toText(to), toText(part))} `,
  ),
  last_day: forPostgres(["date", "datepart"], lastDay),
  default_last_day: plain(["date", "datepart"], lastDay),
  get_powers_of_two: dispatched(["upper_bound"], ([upperBound]) => powersOfTwo(upperBound)),
  generate_series: dispatched(["upper_bound"], ([upperBound]) => {
    powersOfTwo(upperBound);
    // dbt's numbers come from power(), so they are floats.
    return print` select n::double precision as generated_number from generate_series(1, floor(${upperBound})::bigint) as series (n) `;
  }),
  get_intervals_between: dispatched(["start_date", "end_date", "datepart"], (values, call) =>
    withSession(call, 1, function* (session) {
      const difference = yield* callBuiltIn(call, "datediff", ...values);
      const { rows } = yield* wait(runSql(session, print`select (${difference})::bigint`));
      return Number(rows[0]?.[0] ?? 1);
    }),
  ),
  date_spine: dispatched(["datepart", "start_date", "end_date"], function* ([part, start, end], call) {
    const count = yield* callBuiltIn(call, "get_intervals_between", start, end, part);
    const series = yield* callBuiltIn(call, "generate_series", count);
    const moment = yield* callBuiltIn(call, "dateadd", part, "generated_number - 1", start);
    return print` with spine as (select (${moment}) as date_${part} from (${series}) as steps)
select * from spine where date_${part} <= ${end} `;
  }),
  convert_datetime: plain(["date_str", "date_fmt"], ([text, format]) => strptime(toText(text).trim(), toText(format))),
  dates_in_range: plain(["start_date_str", "end_date_str?", "in_fmt?", "out_fmt?"], (values) =>
    datesInRange(...values),
  ),
  partition_range: plain(["raw_partition_date", "date_fmt?"], ([range, format]) => {
    const [start = "", end, ...rest] = toText(range).split(",");
    if (rest.length > 0) throw fault(print`'${range}' is neither a date nor two dates with a comma between them`);
    return datesInRange(start, end, format);
  }),
  py_current_timestring: plain([], () => `${new Date().toISOString().replace(/\D/g, "")}000`),
};
