import { bindMethod, method, type Methods } from "../../values/native.ts";
import { NamedTuple } from "../../values/collections.ts";
import type { ArithmeticOperator, Value } from "../../values/value.ts";
import {
  DATE_FIELDS,
  DAY,
  dayOfYear,
  fieldsOf,
  floorTo,
  isoCalendarOf,
  ordinalOf,
  wallOf,
  weekdayOf,
} from "./calendar.ts";
import { Moment, MOMENT_METHODS, readFields } from "./moment.ts";
import { TimeDelta } from "./timedelta.ts";

function timeTuple({ fields, wall, zone }: Moment): Value {
  return new NamedTuple(
    {
      tm_year: fields.year,
      tm_mon: fields.month,
      tm_mday: fields.day,
      tm_hour: fields.hour,
      tm_min: fields.minute,
      tm_sec: fields.second,
      tm_wday: weekdayOf(wall),
      tm_yday: dayOfYear(wall),
      tm_isdst: zone?.name ? Number(zone.saving !== 0n) : -1,
    },
    "time.struct_time",
  );
}

export const CALENDAR_METHODS: Methods<Moment> = {
  ...MOMENT_METHODS,
  ctime: method([], (moment) => moment.format("%c")),
  isocalendar: method([], ({ wall }) => new NamedTuple(isoCalendarOf(wall), "datetime.IsoCalendarDate")),
  isoweekday: method([], ({ wall }) => weekdayOf(wall) + 1),
  timetuple: method([], timeTuple),
  toordinal: method([], ({ wall }) => ordinalOf(wall)),
  weekday: method([], ({ wall }) => weekdayOf(wall)),
};

const METHODS: Methods<PyDate> = {
  ...CALENDAR_METHODS,
  isoformat: method([], (date) => date.dateText()),
  replace: (date, call) => PyDate.at(readFields("replace", DATE_FIELDS, call, date)[0]),
};

export class PyDate extends Moment {
  readonly typeName = "date";
  protected readonly fieldNames = DATE_FIELDS;

  constructor(year: number, month: number, day: number) {
    super(wallOf({ year, month, day }), null);
  }

  /** The day of a wall clock reading. */
  static at(wall: bigint): PyDate {
    const { year, month, day } = fieldsOf(wall);
    return new PyDate(year, month, day);
  }

  override getAttribute(name: string): Value | undefined {
    return bindMethod(METHODS, this, name) ?? super.getAttribute(name);
  }

  toText(): string {
    return this.dateText();
  }

  override operate(operator: ArithmeticOperator, other: Value, isReflected: boolean): Value | undefined {
    // Only whole days move a date.
    const operand = other instanceof TimeDelta ? new TimeDelta(floorTo(other.microseconds, DAY)) : other;
    const result = this.shift(operator, operand, isReflected);
    return typeof result === "bigint" ? PyDate.at(result) : result;
  }
}
