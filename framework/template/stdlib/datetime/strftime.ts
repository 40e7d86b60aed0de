import { dayOfYear, fieldsOf, isoCalendarOf, padded, weekdayOf } from "./calendar.ts";
import { offsetText, type TimeZone } from "./time-zone.ts";

export const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
export const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");

/** Directives that stand for several others, in the C locale. */
export const SHORTHANDS: Readonly<Record<string, string>> = {
  c: "%a %b %e %H:%M:%S %Y",
  D: "%m/%d/%y",
  F: "%Y-%m-%d",
  r: "%I:%M:%S %p",
  R: "%H:%M",
  T: "%H:%M:%S",
  x: "%m/%d/%y",
  X: "%H:%M:%S",
};

/** Text, or a number with its width and fill. */
type Piece = string | [number, number, string?];

function pieceOf(directive: string, wall: bigint, zone: TimeZone | null): Piece | undefined {
  const { year, month, day, hour, minute, second, microsecond } = fieldsOf(wall);
  const weekday = weekdayOf(wall);
  const [monthName = "", dayName = ""] = [MONTHS[month - 1], WEEKDAYS[weekday]];
  const weekFrom = (daysIntoWeek: number): Piece => [Math.floor((dayOfYear(wall) + 6 - daysIntoWeek) / 7), 2];
  const pieces: Readonly<Record<string, () => Piece>> = {
    "%": () => "%",
    a: () => dayName.slice(0, 3),
    A: () => dayName,
    b: () => monthName.slice(0, 3),
    B: () => monthName,
    C: () => [Math.floor(year / 100), 2],
    d: () => [day, 2],
    e: () => [day, 2, " "],
    f: () => padded(microsecond, 6),
    g: () => [isoCalendarOf(wall).year % 100, 2],
    G: () => [isoCalendarOf(wall).year, 1],
    h: () => monthName.slice(0, 3),
    H: () => [hour, 2],
    I: () => [hour % 12 || 12, 2],
    j: () => [dayOfYear(wall), 3],
    k: () => [hour, 2, " "],
    l: () => [hour % 12 || 12, 2, " "],
    m: () => [month, 2],
    M: () => [minute, 2],
    n: () => "\n",
    p: () => (hour < 12 ? "AM" : "PM"),
    P: () => (hour < 12 ? "am" : "pm"),
    // The C library reads the clock as local time, whatever its zone.
    s: () => String(new Date(year, month - 1, day, hour, minute, second).getTime() / 1000),
    S: () => [second, 2],
    t: () => "\t",
    u: () => [weekday + 1, 1],
    U: () => weekFrom((weekday + 1) % 7),
    V: () => [isoCalendarOf(wall).week, 2],
    w: () => [(weekday + 1) % 7, 1],
    W: () => weekFrom(weekday),
    y: () => [year % 100, 2],
    Y: () => [year, 1],
    z: () => (zone ? offsetText(zone.offset, "") : ""),
    Z: () => zone?.abbreviation ?? "",
  };
  return pieces[directive]?.();
}

/** As on Linux, with its `-`, `_`, `0` and `^` flags. */
export function strftime(format: string, wall: bigint, zone: TimeZone | null): string {
  return format.replace(/%([-_0^]?)(.)/gs, (whole, flag: string, directive: string) => {
    const shorthand = SHORTHANDS[directive];
    const piece = shorthand ? strftime(shorthand, wall, zone) : (pieceOf(directive, wall, zone) ?? whole);
    if (typeof piece === "string") return flag === "^" ? piece.toUpperCase() : piece;
    const [number, width, fill = "0"] = piece;
    return String(number).padStart(flag === "-" ? 0 : width, flag === "_" ? " " : flag === "0" ? "0" : fill);
  });
}
