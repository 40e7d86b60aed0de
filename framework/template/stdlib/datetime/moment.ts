import { fault } from "../../values/fault.ts";
import { type Arguments, bindArguments, expectInt, expectText, method, type Methods } from "../../values/native.ts";
import { type ArithmeticOperator, HostObject, type Value } from "../../values/value.ts";
import { DATE_FIELDS, type Fields, fieldsOf, padded, TIME_FIELDS, wallOf } from "./calendar.ts";
import { strftime } from "./strftime.ts";
import { expectZone, offsetText, type TimeZone } from "./time-zone.ts";
import { TimeDelta } from "./timedelta.ts";

export type FieldName = keyof Fields | "tzinfo";

export const CLOCK_FIELDS = [...TIME_FIELDS, "tzinfo"] as const;
export const ALL_FIELDS = [...DATE_FIELDS, ...CLOCK_FIELDS] as const;

const CLOCK_LENGTHS: Readonly<Record<string, number>> = {
  hours: 2,
  minutes: 5,
  seconds: 8,
  milliseconds: 12,
  microseconds: 15,
};

/** What dates, times and datetimes share: a wall clock reading, and perhaps a zone. */
export abstract class Moment extends HostObject {
  protected abstract readonly fieldNames: readonly FieldName[];
  readonly wall: bigint;
  readonly zone: TimeZone | null;
  readonly fields: Fields;

  constructor(wall: bigint, zone: TimeZone | null) {
    super();
    this.wall = wall;
    this.zone = zone;
    this.fields = fieldsOf(wall);
  }

  abstract override toText(): string;

  toJSON(): string {
    return this.toText().replace(" ", "T");
  }

  /** On UTC's clock, if it has a zone. */
  get instant(): bigint {
    return this.wall - (this.zone?.offset ?? 0n);
  }

  dateText(): string {
    const { year, month, day } = this.fields;
    return `${padded(year, 4)}-${padded(month)}-${padded(day)}`;
  }

  clockText(timespec: Value = "auto"): string {
    const { hour, minute, second, microsecond } = this.fields;
    const length =
      CLOCK_LENGTHS[
        timespec === "auto" ? (microsecond ? "microseconds" : "seconds") : expectText(timespec, "timespec")
      ];
    if (typeof length !== "number")
      throw fault("Unknown timespec value", `Use one of ${Object.keys(CLOCK_LENGTHS).join(", ")}.`);
    const clock = `${padded(hour)}:${padded(minute)}:${padded(second)}.${padded(microsecond, 6)}`;
    return clock.slice(0, length) + (this.zone ? offsetText(this.zone.offset, ":") : "");
  }

  override getAttribute(name: string): Value | undefined {
    const field = this.fieldNames.find((candidate) => candidate === name);
    return field === "tzinfo" ? this.zone : field && this.fields[field];
  }

  override toRepr(): string {
    const { second, microsecond } = this.fields;
    const shown = this.fieldNames.flatMap((name): (string | number)[] => {
      if (name === "tzinfo") return this.zone ? [`tzinfo=${this.zone.toRepr()}`] : [];
      const isOmitted = !microsecond && (name === "microsecond" || (name === "second" && !second));
      return isOmitted ? [] : [this.fields[name]];
    });
    return `datetime.${this.typeName}(${shown.join(", ")})`;
  }

  override format(spec: string): string {
    // A time alone is placed on Python's default date.
    const wall = this.fieldNames.includes("year") ? this.wall : this.wall + wallOf({ year: 1900 });
    return strftime(spec, wall, this.zone);
  }

  private isKin(other: Value): other is Moment {
    return other instanceof Moment && other.typeName === this.typeName;
  }

  /** `this - other` in microseconds, for another of the same type. */
  private since(other: Value): bigint | undefined {
    if (!this.isKin(other)) return undefined;
    if (!this.zone === !other.zone) return this.instant - other.instant;
    throw fault(
      "can't mix offset-naive and offset-aware datetimes",
      "Use modules.pytz.utc.localize(x) or x.replace(tzinfo=none).",
    );
  }

  /** The new wall clock after adding or taking a timedelta, or the timedelta from another moment. */
  protected shift(operator: ArithmeticOperator, other: Value, isReflected: boolean): bigint | TimeDelta | undefined {
    if (operator === "+") return other instanceof TimeDelta ? this.wall + other.microseconds : undefined;
    if (operator !== "-" || isReflected) return undefined;
    if (other instanceof TimeDelta) return this.wall - other.microseconds;
    const difference = this.since(other);
    return difference === undefined ? undefined : new TimeDelta(difference);
  }

  override compare(other: Value): number | undefined {
    const difference = this.since(other);
    return difference === undefined ? undefined : Number(difference);
  }

  override equals(other: Value): boolean {
    return this.isKin(other) && other.hashKey() === this.hashKey();
  }

  override hashKey(): string {
    return `${this.typeName}${this.zone ? "@" : ":"}${this.instant}`;
  }
}

/** Reads the arguments of a constructor, or with `base`, of `replace`. */
export function readFields(
  name: string,
  fieldNames: readonly FieldName[],
  given: Arguments,
  base?: Moment,
): [bigint, TimeZone | null] {
  const isRequired = (field: string): boolean => !base && DATE_FIELDS.some((required) => required === field);
  const values: (Value | undefined)[] = bindArguments(
    name,
    fieldNames.map((field) => (isRequired(field) ? field : `${field}?`)),
    given,
  );
  const fields: Partial<Record<keyof Fields, number>> = { ...base?.fields };
  let zone = base?.zone ?? null;
  fieldNames.forEach((field, index) => {
    const value = values[index];
    if (value === undefined) return;
    if (field === "tzinfo") zone = expectZone(value);
    else fields[field] = expectInt(value, field);
  });
  return [wallOf(fields), zone];
}

export const MOMENT_METHODS: Methods<Moment> = {
  strftime: method(["format"], (moment, format) => moment.format(expectText(format, "format"))),
};

export const CLOCK_METHODS: Methods<Moment> = {
  dst: method([], ({ zone }) => (zone?.name ? new TimeDelta(zone.saving) : null)),
  tzname: method([], ({ zone }) => zone?.abbreviation ?? null),
  utcoffset: method([], ({ zone }) => zone && new TimeDelta(zone.offset)),
};
