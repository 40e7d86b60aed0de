import { examineNumber, type Findings, type Inferred, numberType, type Remark } from "./numbers.ts";

/** Days that every year has, and then the leap day. */
function datePattern(separator: string, zero: string): string {
  const days = [
    [`${zero}[1-9]|1[0-2]`, `${zero}[1-9]|1\\d|2[0-8]`],
    [`${zero}[13-9]|1[0-2]`, "29|30"],
    [`${zero}[13578]|1[02]`, "31"],
  ].map(([months, days]) => `(?:${months})${separator}(?:${days})`);
  const fourth = "(?:[02468][048]|[13579][26])";
  const leapYear = `(?:\\d\\d(?!00)${fourth}|${fourth}00)`;
  return `(?!0000)(?:\\d{4}${separator}(?:${days.join("|")})|${leapYear}${separator}${zero}2${separator}29)`;
}

const DATE = new RegExp(`^${datePattern("-", "0?")}$`);
const DATE_TIME = new RegExp(`^${datePattern("-", "0?")}\\s+(?:[01]?\\d|2[0-3]):[0-5]?\\d:[0-5]?\\d$`);
const ISO_DATE_TIME = new RegExp(
  `^(${datePattern("-?", "0")})T([01]\\d|2[0-3])(?::?([0-5]\\d)(?::?([0-5]\\d)(?:[.,](\\d{1,6})\\d*)?)?)?(Z|[+-]\\d\\d(?::?\\d\\d)?)?$`,
);
const BOOLEAN = /^(?:true|false)$/i;

/** Which of its numbers is the month cannot be known. */
const LOCAL_DATE = /^(?:\d\d?[-./ ](?:\d\d?|[a-z]{3,9})[-./ ]\d{4}|\d{4}\/\d\d?\/\d\d?|[a-z]{3,9} \d\d?, \d{4})\b/i;
const EXAMPLE_LENGTH = 40;

function spellIso(cell: string): string {
  const [, day = "", hour, minute = "00", second = "00", fraction = "0", zone = ""] = ISO_DATE_TIME.exec(cell) ?? [];
  return `${day.replaceAll("-", "")} ${hour}:${minute}:${second}.${fraction}${zone}`;
}

/** No cell is of two kinds, so a column's first cell decides, and any cell of another kind makes it text. */
const KINDS: readonly (Inferred & { readonly pattern: RegExp })[] = [
  { pattern: DATE, type: "date" },
  { pattern: DATE_TIME, type: "timestamp" },
  { pattern: ISO_DATE_TIME, type: "timestamp", convert: spellIso },
  { pattern: BOOLEAN, type: "boolean" },
];

/** Works out the type that dbt gives a column, or a wider one if a value would be lost. */
export class TypeTester {
  #kind: (typeof KINDS)[number] | "number" | "text" | undefined;
  readonly #numbers: Findings = {};
  #isPadded = false;
  #hasOffset = false;
  #fitting = 0;
  #remark: Remark | undefined;

  /** Takes a cell that is not null, with and without its padding. */
  see(cell: string, trimmed: string): void {
    const kind = (this.#kind ??= KINDS.find(({ pattern }) => pattern.test(trimmed)) ?? "number");
    if (kind === "text") return;
    if (!(kind === "number" ? examineNumber(trimmed, this.#numbers) : kind.pattern.test(trimmed))) {
      return this.#becomeText(trimmed);
    }
    this.#fitting++;
    if (cell.length !== trimmed.length) this.#isPadded = true;
    if (kind !== "number" && kind.pattern === ISO_DATE_TIME) this.#hasOffset ||= /T.*[Z+-]/.test(trimmed);
  }

  #becomeText(cell: string): void {
    const example = cell.slice(0, EXAMPLE_LENGTH);
    if (LOCAL_DATE.test(cell)) this.#remark = { reason: "a date must be written like 2024-01-31, unlike", example };
    else if (this.#fitting > 0) this.#remark = { reason: "its first values are of another type than", example };
    this.#kind = "text";
  }

  result(mayHaveDecimalCommas = false): Inferred {
    const kind = this.#kind;
    if (kind === undefined) return { type: "integer" };
    if (kind === "text") return { type: "text", remark: this.#remark };
    const { type, remark, convert } = kind === "number" ? numberType(this.#numbers, mayHaveDecimalCommas) : kind;
    if (type === "text") return { type, remark };
    return {
      type,
      remark,
      convert: this.#isPadded ? (cell) => convert?.(cell.trim()) ?? cell.trim() : convert,
      // Under dbt, a time with an offset is stored as the session's local time.
      loadAs: this.#hasOffset ? "timestamptz" : undefined,
    };
  }
}
