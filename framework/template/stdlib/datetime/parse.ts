import { fault } from "../../values/fault.ts";
import { toRepr } from "../../values/text.ts";
import { DAY, EPOCH, type Fields, fromIsoCalendar, invalidField, wallOf, weekdayOf } from "./calendar.ts";
import { PyDate } from "./date.ts";
import { PyDateTime } from "./datetime.ts";
import { MONTHS, SHORTHANDS, WEEKDAYS } from "./strftime.ts";
import { TimeZone } from "./time-zone.ts";
import { PyTime } from "./time.ts";

const OFFSET = String.raw`Z|[+-](?:[01]?\d|2[0-3])(?::?[0-5]\d){0,2}`;
const DATE = /^(\d{4})-(\d\d?)-(\d\d?)$/;
const DATE_AND_REST = /^(\d{4}-\d\d?-\d\d?)(?:(?:\s+|\D)(.+))?$/;
const TIME = new RegExp(String.raw`^(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d*))?)?)?\s*(${OFFSET})?$`);

function microsecondsOf(fraction = ""): number {
  return Number(fraction.padEnd(6, "0").slice(0, 6));
}

function zoneOf(offset: string | undefined): TimeZone | null {
  if (offset === undefined) return null;
  const [hour = 0, minute = 0, second = 0] = offset.match(/\d\d?/g)?.map(Number) ?? [];
  return new TimeZone(wallOf({ hour, minute, second }) * (offset.startsWith("-") ? -1n : 1n));
}

function validWall(fields: Partial<Fields>): bigint | undefined {
  return invalidField({ ...EPOCH, ...fields }) ? undefined : wallOf(fields);
}

/** These three read ISO 8601 as Python, Postgres and YAML spell it, and give undefined for anything else. */
export function parseIsoDate(text: string): PyDate | undefined {
  const [, year = 0, month = 0, day = 0] = DATE.exec(text)?.map(Number) ?? [];
  return validWall({ year, month, day }) === undefined ? undefined : new PyDate(year, month, day);
}

export function parseIsoTime(text: string): PyTime | undefined {
  const [, hour = -1, minute = 0, second = 0, fraction, offset] = TIME.exec(text) ?? [];
  const wall = validWall({
    hour: Number(hour),
    minute: Number(minute),
    second: Number(second),
    microsecond: microsecondsOf(fraction),
  });
  return wall === undefined ? undefined : new PyTime(wall, zoneOf(offset));
}

export function parseIsoDateTime(text: string): PyDateTime | undefined {
  const [, dateText = "", timeText = "00"] = DATE_AND_REST.exec(text) ?? [];
  const [date, time] = [parseIsoDate(dateText), parseIsoTime(timeText)];
  return date && time && new PyDateTime(date.wall + time.wall, time.zone);
}

const abbreviated = (names: readonly string[]): string => names.map((name) => name.slice(0, 3)).join("|");
const WEEK = String.raw`5[0-3]|[0-4]\d|\d`;

const DIRECTIVES: Readonly<Record<string, string>> = {
  a: abbreviated(WEEKDAYS),
  A: WEEKDAYS.join("|"),
  b: abbreviated(MONTHS),
  B: MONTHS.join("|"),
  d: String.raw`3[01]|[12]\d|0[1-9]| ?[1-9]`,
  f: String.raw`\d{1,6}`,
  G: String.raw`\d{4}`,
  H: String.raw`2[0-3]|[01]\d|\d`,
  I: "1[0-2]|0?[1-9]",
  j: String.raw`36[0-6]|3[0-5]\d|[12]\d\d|0?[1-9]\d|0{0,2}[1-9]`,
  m: "1[0-2]|0?[1-9]",
  M: String.raw`[0-5]\d|\d`,
  p: "am|pm",
  S: String.raw`6[01]|[0-5]\d|\d`,
  u: "[1-7]",
  U: WEEK,
  V: WEEK,
  w: "[0-6]",
  W: WEEK,
  y: String.raw`\d\d`,
  Y: String.raw`\d{4}`,
  z: String.raw`Z|[+-]\d\d(?::?[0-5]\d){1,2}`,
  Z: "utc|gmt",
};

type Found = Readonly<Record<string, string | undefined>>;

function match(text: string, format: string): Found {
  const directives: string[] = [];
  const expanded = format.replace(/%(.)/gs, (whole, name: string) =>
    "cxX".includes(name) ? (SHORTHANDS[name] ?? "").replace("%e", "%d") : whole,
  );
  const pattern = expanded.replace(/%(.?)|\s+|[^\w%]/gs, (piece, name: string | undefined) => {
    if (name === undefined) return piece.trim() === "" ? String.raw`\s+` : `\\${piece}`;
    if (name === "%") return "%";
    if (DIRECTIVES[name] === undefined) throw fault(`'%${name}' is a bad directive in format ${toRepr(format)}`);
    directives.push(name);
    return `(${DIRECTIVES[name]})`;
  });
  const groups = new RegExp(`^${pattern}`, "i").exec(text);
  if (groups?.[0] !== text) throw fault(`time data ${toRepr(text)} does not match format ${toRepr(format)}`);
  return Object.fromEntries(directives.map((name, index) => [name, groups[index + 1]]));
}

function indexOfName(names: readonly string[], found: string): number {
  return names.findIndex((name) => name.toLowerCase().startsWith(found.toLowerCase()));
}

function dayOf(found: Found): bigint {
  const year = Number(found.Y ?? (found.y ? Number(found.y) + (Number(found.y) <= 68 ? 2000 : 1900) : 1900));
  const newYear = wallOf({ year });
  if (found.j) return newYear + BigInt(Number(found.j) - 1) * DAY;
  const dayName = found.A ?? found.a;
  const weekday = dayName ? indexOfName(WEEKDAYS, dayName) : (Number(found.u ?? found.w) + 6) % 7;
  if (weekday >= 0 && found.G && found.V) return fromIsoCalendar(Number(found.G), Number(found.V), weekday + 1);
  if (found.G ?? found.V) throw fault("%G and %V go together, with a weekday");
  const week = found.U ?? found.W;
  if (weekday >= 0 && week) {
    const intoWeek = (day: number): number => (found.U ? (day + 1) % 7 : day);
    const first = intoWeek(weekdayOf(newYear));
    const weekStart = Number(week) === 0 ? -first : ((7 - first) % 7) + 7 * (Number(week) - 1);
    return newYear + BigInt(weekStart + intoWeek(weekday)) * DAY;
  }
  const monthName = found.B ?? found.b;
  return wallOf({
    year,
    month: monthName ? indexOfName(MONTHS, monthName) + 1 : Number(found.m ?? 1),
    day: Number(found.d ?? 1),
  });
}

export function strptime(text: string, format: string): PyDateTime {
  const found = match(text, format);
  const hour = found.I ? (Number(found.I) % 12) + (found.p?.toLowerCase() === "pm" ? 12 : 0) : Number(found.H ?? 0);
  const clock = wallOf({
    hour,
    minute: Number(found.M ?? 0),
    second: Number(found.S ?? 0),
    microsecond: microsecondsOf(found.f),
  });
  return new PyDateTime(dayOf(found) + clock, zoneOf(found.z));
}
