import { bindMethod, expectText, method, type Methods } from "../../values/native.ts";
import { type ArithmeticOperator, Float, type Value } from "../../values/value.ts";
import { DAY, floorTo } from "./calendar.ts";
import { CALENDAR_METHODS, PyDate } from "./date.ts";
import { ALL_FIELDS, CLOCK_METHODS, Moment, readFields } from "./moment.ts";
import { expectZone, localZone, readingsOf, TimeZone } from "./time-zone.ts";
import { PyTime } from "./time.ts";

/** Python takes a datetime without a zone as the machine's local time. */
function instantOf({ zone, wall, instant }: PyDateTime): bigint {
  return zone ? instant : wall - (readingsOf(localZone(), wall).zones[0]?.offset ?? 0n);
}

const METHODS: Methods<PyDateTime> = {
  ...CALENDAR_METHODS,
  ...CLOCK_METHODS,
  astimezone: method(["tz?"], (moment, zone = null) =>
    PyDateTime.inZone(instantOf(moment), expectZone(zone) ?? localZone()),
  ),
  date: method([], ({ wall }) => PyDate.at(wall)),
  isoformat: method(
    ["sep?", "timespec?"],
    (moment, separator = "T", timespec) =>
      moment.dateText() + expectText(separator, "sep") + moment.clockText(timespec),
  ),
  replace: (moment, call) => new PyDateTime(...readFields("replace", ALL_FIELDS, call, moment)),
  time: method([], ({ wall }) => new PyTime(wall - floorTo(wall, DAY), null)),
  timestamp: method([], (moment) => new Float(Number(instantOf(moment)) / 1e6)),
  timetz: method([], ({ wall, zone }) => new PyTime(wall - floorTo(wall, DAY), zone)),
};

export class PyDateTime extends Moment {
  readonly typeName = "datetime";
  protected readonly fieldNames = ALL_FIELDS;

  /** In UTC, and aware of it. */
  static fromInstant(date: Date): PyDateTime {
    return new PyDateTime(BigInt(date.getTime()) * 1000n, TimeZone.UTC);
  }

  static inZone(instant: bigint, zone: TimeZone): PyDateTime {
    const current = zone.at(instant);
    return new PyDateTime(instant + current.offset, current);
  }

  override getAttribute(name: string): Value | undefined {
    return bindMethod(METHODS, this, name) ?? super.getAttribute(name);
  }

  toText(): string {
    return `${this.dateText()} ${this.clockText()}`;
  }

  override operate(operator: ArithmeticOperator, other: Value, isReflected: boolean): Value | undefined {
    const result = this.shift(operator, other, isReflected);
    return typeof result === "bigint" ? new PyDateTime(result, this.zone) : result;
  }
}
