import { floorDivide } from "../../values/decimal.ts";
import { fault } from "../../values/fault.ts";

// Dates and times are microseconds since 1970 on a wall clock, which may or may not be UTC's.
export const SECOND = 1_000_000n;
export const DAY = 86_400n * SECOND;
export const ORDINAL_OF_1970 = 719_163;

export const DATE_FIELDS = ["year", "month", "day"] as const;
export const TIME_FIELDS = ["hour", "minute", "second", "microsecond"] as const;

export type Fields = Readonly<Record<(typeof DATE_FIELDS)[number] | (typeof TIME_FIELDS)[number], number>>;

export const EPOCH: Fields = { year: 1970, month: 1, day: 1, hour: 0, minute: 0, second: 0, microsecond: 0 };
const HIGHEST: Fields = { year: 9999, month: 12, day: 31, hour: 23, minute: 59, second: 59, microsecond: 999_999 };

export function floorTo(micros: bigint, unit: bigint): bigint {
  return floorDivide(micros, unit) * unit;
}

export function padded(number: number | bigint, width = 2): string {
  return String(number).padStart(width, "0");
}

export function fieldsOf(wall: bigint): Fields {
  const date = new Date(Number(floorDivide(wall, 1000n)));
  const year = date.getUTCFullYear();
  if (!(year >= 1 && year <= HIGHEST.year)) throw fault("date value out of range", "Years run from 1 to 9999.");
  return {
    year,
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    microsecond: Number(wall - floorTo(wall, SECOND)),
  };
}

function midnightOf({ year, month, day }: Fields): Date {
  return new Date(new Date(0).setUTCFullYear(year, month - 1, day));
}

/** The first field that no calendar or clock shows, if any. */
export function invalidField(fields: Fields): string | undefined {
  const isOutside = (name: keyof Fields): boolean =>
    fields[name] < Math.min(1, EPOCH[name]) || fields[name] > HIGHEST[name];
  return (
    [...DATE_FIELDS, ...TIME_FIELDS].find(isOutside) ??
    (midnightOf(fields).getUTCDate() === fields.day ? undefined : "day")
  );
}

export function wallOf(given: Partial<Fields>): bigint {
  const fields = { ...EPOCH, ...given };
  const invalid = invalidField(fields);
  if (invalid) throw fault(`${invalid} is out of range${invalid === "day" ? " for month" : ""}`);
  const seconds = midnightOf(fields).getTime() / 1000 + fields.hour * 3600 + fields.minute * 60 + fields.second;
  return BigInt(seconds) * SECOND + BigInt(fields.microsecond);
}

export function ordinalOf(wall: bigint): number {
  return Number(floorDivide(wall, DAY)) + ORDINAL_OF_1970;
}

/** Monday is 0. */
export function weekdayOf(wall: bigint): number {
  return (ordinalOf(wall) + 6) % 7;
}

export function dayOfYear(wall: bigint): number {
  return ordinalOf(wall) - ordinalOf(wallOf({ year: fieldsOf(wall).year })) + 1;
}

export function isoCalendarOf(wall: bigint): { year: number; week: number; weekday: number } {
  const thursday = wall + BigInt(3 - weekdayOf(wall)) * DAY;
  return { year: fieldsOf(thursday).year, week: Math.ceil(dayOfYear(thursday) / 7), weekday: weekdayOf(wall) + 1 };
}

export function fromIsoCalendar(year: number, week: number, weekday: number): bigint {
  const fourth = wallOf({ year, day: 4 });
  const wall = fourth + BigInt((week - 1) * 7 + weekday - 1 - weekdayOf(fourth)) * DAY;
  const found = isoCalendarOf(wall);
  if (found.week !== week || found.weekday !== weekday) throw fault(`${year} has no week ${week}, day ${weekday}`);
  return wall;
}
