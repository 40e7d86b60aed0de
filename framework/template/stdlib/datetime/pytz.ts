import { didYouMean } from "../../../errors/suggest.ts";
import { fault } from "../../values/fault.ts";
import { expectInt, expectText, type Method, method, type Methods, Module, native } from "../../values/native.ts";
import { isTruthy, typeNameOf, type Value, wrongType } from "../../values/value.ts";
import { SECOND } from "./calendar.ts";
import { PyDateTime } from "./datetime.ts";
import { readingsOf, RegionalZone, TimeZone } from "./time-zone.ts";
import { TimeDelta } from "./timedelta.ts";

function expectDateTime(value: Value): PyDateTime {
  if (value instanceof PyDateTime) return value;
  throw wrongType(value, `Expected a datetime, not a ${typeNameOf(value)}`);
}

/** `isDaylight` chooses between the two readings of a time when the clocks changed; None refuses to. */
function localize(zone: TimeZone, value: Value, isDaylight: Value): PyDateTime {
  const naive = expectDateTime(value);
  if (naive.zone) throw fault("Not naive datetime (tzinfo is already set)", "Use astimezone() to convert it.");
  const { zones, isSkipped } = readingsOf(zone, naive.wall);
  if (zones.length > 1 && isDaylight === null) {
    throw fault(
      `${naive.toText()} ${isSkipped ? "does not exist" : "comes twice"} in ${zone.toText()}`,
      "Pass is_dst.",
    );
  }
  return new PyDateTime(naive.wall, zones.at(isTruthy(isDaylight) === isSkipped ? -1 : 0) ?? zone);
}

function inquiry(read: (zone: TimeZone) => Value): Method<TimeZone> {
  return method(["dt", "is_dst?"], (zone, moment, isDaylight = null) => {
    if (!(zone instanceof RegionalZone)) return read(zone);
    return moment === null
      ? null
      : read(expectDateTime(moment).zone ?? localize(zone, moment, isDaylight).zone ?? zone);
  });
}

export const ZONE_METHODS: Methods<TimeZone> = {
  dst: inquiry((zone) => new TimeDelta(zone.saving)),
  fromutc: method(["dt"], (zone, moment) => PyDateTime.inZone(expectDateTime(moment).wall, zone)),
  localize: method(["dt", "is_dst?"], (zone, moment, isDaylight = false) => localize(zone, moment, isDaylight)),
  normalize: method(["dt"], (zone, value) => {
    const moment = expectDateTime(value);
    if (!moment.zone) throw fault("Naive time - no tzinfo set", "Use localize() first.");
    return PyDateTime.inZone(moment.instant, zone);
  }),
  tzname: inquiry((zone) => zone.abbreviation),
  utcoffset: inquiry((zone) => new TimeDelta(zone.offset)),
};

function zoneNamed(name: string): TimeZone {
  if (name.toUpperCase() === "UTC") return TimeZone.UTC;
  try {
    return new RegionalZone(name);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const hint = didYouMean(name, Intl.supportedValuesOf("timeZone")) ?? "Use an IANA name, such as 'America/Chicago'.";
    throw fault(`Unknown time zone '${name}'`, hint);
  }
}

class PytzModule extends Module {
  override getAttribute(name: string): Value | undefined {
    if (name === "all_timezones" || name === "common_timezones") return [...Intl.supportedValuesOf("timeZone"), "UTC"];
    return super.getAttribute(name);
  }
}

export function pytzModule(): Module {
  return new PytzModule("pytz", {
    FixedOffset: native(
      "FixedOffset",
      ["offset"],
      ([minutes]) => new TimeZone(BigInt(expectInt(minutes, "offset")) * 60n * SECOND),
    ),
    timezone: native("timezone", ["zone"], ([name]) => zoneNamed(expectText(name, "zone"))),
    utc: TimeZone.UTC,
    UTC: TimeZone.UTC,
  });
}
