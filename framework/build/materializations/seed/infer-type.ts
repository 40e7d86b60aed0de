import { type Inferred, inferNumber } from "./numbers.ts";

const DATE = /^(\d{4})-(\d\d?)-(\d\d?)$/;
const DATE_TIME = /^(\d{4})-(\d\d?)-(\d\d?)\s+(?:[01]?\d|2[0-3]):[0-5]?\d:[0-5]?\d$/;
const ISO_DATE_TIME =
  /^(\d{4})-?(\d\d)-?(\d\d)T([01]\d|2[0-3])(?::?([0-5]\d)(?::?([0-5]\d)(?:[.,](\d{1,6})\d*)?)?)?(Z|[+-]\d\d(?::?\d\d)?)?$/;
const BOOLEAN = /^\s*(?:true|false)\s*$/i;
const NULL = /^\s*(?:null\s*)?$/i;
const MONTH_LENGTHS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/** dbt's rule in every column, quoted or not: blank, or the word null in any case. */
export function isNull(cell: string): boolean {
  return NULL.test(cell);
}

function allDated(cells: readonly string[], pattern: RegExp): boolean {
  return cells.every((cell) => {
    const match = pattern.exec(cell.trim());
    if (match === null) return false;
    const [year, month, day] = [Number(match[1]), Number(match[2]), Number(match[3])];
    const isLeapMonth = month === 2 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
    return year > 0 && day > 0 && day <= (isLeapMonth ? 29 : (MONTH_LENGTHS[month - 1] ?? 0));
  });
}

function spellIso(cell: string): string {
  const [, year, month, day, hour, minute = "00", second = "00", fraction = "0", zone = ""] =
    ISO_DATE_TIME.exec(cell.trim()) ?? [];
  return `${year}-${month}-${day} ${hour}:${minute}:${second}.${fraction}${zone}`;
}

function inferOther(cells: readonly string[]): Inferred {
  const trim = (cell: string): string => cell.trim();
  if (allDated(cells, DATE)) return { type: "date", convert: trim };
  if (allDated(cells, DATE_TIME)) return { type: "timestamp", convert: trim };
  if (allDated(cells, ISO_DATE_TIME)) {
    // Under dbt, a time with an offset is stored as the session's local time.
    const hasOffset = cells.some((cell) => /T.*[Z+-]/.test(cell));
    return { type: "timestamp", convert: spellIso, loadAs: hasOffset ? "timestamptz" : undefined };
  }
  return cells.every((cell) => BOOLEAN.test(cell)) ? { type: "boolean", convert: trim } : { type: "text" };
}

/** The type that dbt gives a column with these cells, none of them null, or a wider one if a value would be lost. */
export function inferType(cells: readonly string[]): Inferred {
  return inferNumber(cells) ?? inferOther(cells);
}
