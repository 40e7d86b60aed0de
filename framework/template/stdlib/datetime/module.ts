import { roundDivide } from "../../values/decimal.ts";
import { fault } from "../../values/fault.ts";
import { bindArguments, expectInt, expectText, Module, native, NativeFunction } from "../../values/native.ts";
import { toRepr } from "../../values/text.ts";
import { type Call, typeNameOf, type Value, wrongType } from "../../values/value.ts";
import { DATE_FIELDS, DAY, floorTo, fromIsoCalendar, ORDINAL_OF_1970, SECOND, wallOf } from "./calendar.ts";
import { PyDate } from "./date.ts";
import { PyDateTime } from "./datetime.ts";
import { ALL_FIELDS, CLOCK_FIELDS, Moment, readFields } from "./moment.ts";
import { parseIsoDate, parseIsoDateTime, parseIsoTime, strptime } from "./parse.ts";
import { expectZone, localZone, type TimeZone } from "./time-zone.ts";
import { PyTime } from "./time.ts";
import { fractionOf, TimeDelta } from "./timedelta.ts";

const UNITS = {
  days: DAY,
  seconds: SECOND,
  microseconds: 1n,
  milliseconds: 1000n,
  minutes: 60n * SECOND,
  hours: 3600n * SECOND,
  weeks: 7n * DAY,
};
const FIRST = wallOf({ year: 1 });
const LAST = wallOf({ year: 9999, month: 12, day: 31 }) + DAY - 1n;

/** A class: calling it makes an instance, and an instance's methods can be called through it. */
class PyClass extends Module {
  override readonly call: (call: Call) => Value;
  private readonly sample: Value;

  constructor(
    name: string,
    construct: (call: Call) => Value,
    functions: readonly NativeFunction[],
    constants: { min: Value; max: Value; resolution: Value },
  ) {
    super(name, { ...Module.membersOf(functions), ...constants });
    this.call = construct;
    this.sample = constants.min;
  }

  override getAttribute(name: string): Value | undefined {
    const own = super.getAttribute(name);
    if (own !== undefined || !(this.sample instanceof Moment) || this.sample.getAttribute(name) === undefined)
      return own;
    return new NativeFunction(name, (call) => {
      const [self = null, ...args] = call.args;
      if (self instanceof Moment) return call.invoke(self.getAttribute(name) ?? null, args, call.kwargs);
      throw wrongType(self, `${name}() needs a ${this.typeName}, not a ${typeNameOf(self)}`);
    });
  }

  override toRepr(): string {
    return `<class 'datetime.${this.typeName}'>`;
  }
}

/** The sum of amounts in several units, rounded once to a microsecond. */
function totalOf(amounts: readonly (readonly [Value, bigint])[]): bigint {
  let [top, bottom] = [0n, 1n];
  for (const [amount, unit] of amounts) {
    const fraction = fractionOf(amount);
    if (!fraction)
      throw wrongType(
        amount,
        `A length of time must be a number, not ${typeNameOf(amount)}`,
        "Convert it with `| int`.",
      );
    [top, bottom] = [top * fraction[1] + fraction[0] * unit * bottom, bottom * fraction[1]];
  }
  return roundDivide(top, bottom);
}

function makeTimeDelta(call: Call): TimeDelta {
  const amounts: (Value | undefined)[] = bindArguments(
    "timedelta",
    Object.keys(UNITS).map((unit) => `${unit}?`),
    call,
  );
  return new TimeDelta(
    totalOf(Object.values(UNITS).map((unit, index) => [amounts[index] === undefined ? 0 : amounts[index], unit])),
  );
}

function now(): bigint {
  return BigInt(Math.round((performance.timeOrigin + performance.now()) * 1000));
}

/** Without a zone, the machine's local time, and unaware of it. */
function observe(instant: bigint, zone: TimeZone | null): PyDateTime {
  return zone ? PyDateTime.inZone(instant, zone) : new PyDateTime(PyDateTime.inZone(instant, localZone()).wall, null);
}

function isoReader(parse: (text: string) => Value | undefined): NativeFunction {
  return native("fromisoformat", ["text"], ([text]) => {
    const parsed = parse(expectText(text, "The argument of fromisoformat"));
    if (parsed === undefined)
      throw fault(`Invalid isoformat string: ${toRepr(text)}`, "strptime() reads other layouts.");
    return parsed;
  });
}

/** The constructors that date and datetime share. */
function calendarFunctions(at: (wall: bigint) => Value): NativeFunction[] {
  return [
    native("today", [], () => at(observe(now(), null).wall)),
    native("fromordinal", ["ordinal"], ([ordinal]) =>
      at(BigInt(expectInt(ordinal, "ordinal") - ORDINAL_OF_1970) * DAY),
    ),
    native("fromisocalendar", ["year", "week", "day"], ([year, week, day]) =>
      at(fromIsoCalendar(expectInt(year, "year"), expectInt(week, "week"), expectInt(day, "day"))),
    ),
  ];
}

function dateClass(): PyClass {
  const functions = [
    ...calendarFunctions((wall) => PyDate.at(wall)),
    isoReader(parseIsoDate),
    native("fromtimestamp", ["timestamp"], ([seconds]) => PyDate.at(observe(totalOf([[seconds, SECOND]]), null).wall)),
  ];
  const constants = { min: PyDate.at(FIRST), max: PyDate.at(LAST), resolution: new TimeDelta(DAY) };
  return new PyClass("date", (call) => PyDate.at(readFields("date", DATE_FIELDS, call)[0]), functions, constants);
}

function dateTimeClass(): PyClass {
  const naive = (wall: bigint): PyDateTime => new PyDateTime(wall, null);
  const functions = [
    ...calendarFunctions(naive),
    isoReader(parseIsoDateTime),
    native("now", ["tz?"], ([zone = null]) => observe(now(), expectZone(zone))),
    native("utcnow", [], () => naive(now())),
    native("fromtimestamp", ["timestamp", "tz?"], ([seconds, zone = null]) =>
      observe(totalOf([[seconds, SECOND]]), expectZone(zone)),
    ),
    native("utcfromtimestamp", ["timestamp"], ([seconds]) => naive(totalOf([[seconds, SECOND]]))),
    native("strptime", ["text", "format"], ([text, format]) =>
      strptime(expectText(text, "The text to parse"), expectText(format, "format")),
    ),
    native("combine", ["date", "time", "tzinfo?"], ([date, time, zone]) => {
      const hasDate = date instanceof PyDate || date instanceof PyDateTime;
      if (!hasDate || !(time instanceof PyTime)) throw fault("combine() takes a date and a time");
      return new PyDateTime(floorTo(date.wall, DAY) + time.wall, zone === undefined ? time.zone : expectZone(zone));
    }),
  ];
  const constants = { min: naive(FIRST), max: naive(LAST), resolution: new TimeDelta(1n) };
  return new PyClass(
    "datetime",
    (call) => new PyDateTime(...readFields("datetime", ALL_FIELDS, call)),
    functions,
    constants,
  );
}

export function datetimeModule(): Module {
  const resolution = new TimeDelta(1n);
  return new Module("datetime", {
    date: dateClass(),
    datetime: dateTimeClass(),
    time: new PyClass(
      "time",
      (call) => new PyTime(...readFields("time", CLOCK_FIELDS, call)),
      [isoReader(parseIsoTime)],
      {
        min: new PyTime(0n, null),
        max: new PyTime(DAY - 1n, null),
        resolution,
      },
    ),
    timedelta: new PyClass("timedelta", makeTimeDelta, [], {
      min: new TimeDelta(-999_999_999n * DAY),
      max: new TimeDelta(1_000_000_000n * DAY - 1n),
      resolution,
    }),
  });
}
