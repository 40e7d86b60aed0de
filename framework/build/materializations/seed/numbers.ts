/** Why a column does not have dbt's type, or the type that its cells suggest. */
export interface Remark {
  readonly reason: string;
  readonly example: string;
  /** The type that dbt gives the column. Absent when `column_types` cannot bring dbt's reading back. */
  readonly dbtType?: string;
}

export interface Inferred {
  readonly type: string;
  /** Spells a cell that is not null as Postgres reads it. Absent when cells go in as they are. */
  readonly convert?: (cell: string) => string;
  /** The type to load the cells as, when the column gets `type` only afterwards. */
  readonly loadAs?: string;
  readonly remark?: Remark;
}

const SMALL_INTEGER = /^(?:0|-?[1-9]\d{0,8})$/;
/** With a fraction that is not zero. Under 17 characters, a float holds any such number. */
const PLAIN_DECIMAL = /^-?(?:0|[1-9]\d*)\.\d*[1-9]\d*$/;
const DECORATION = /^%*(-?)[$£¥€¢ƒ₡₱₪₩₭₮₦฿₤₫؋៛﷼]*\s*(.*?)\s*[$£¥€¢ƒ₡₱₪₩₭₮₦฿₤₫؋៛﷼]*%*$/;
const NUMERAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,4}))?$/i;
const NOT_FINITE = /^[+-]?(?:nan|inf|infinity)$/i;
const THOUSANDS = /^[+-]?[1-9]\d{0,2}(?:[,_]\d{3})+(?:\.\d*)?$/;
/** Longer text is no number that anyone wrote, and would make the patterns slow. */
const MAX_NUMBER_LENGTH = 1000;

/** `sign digits × 10^exponent`, with no zero at either end of `digits`. Zero has no digits. */
interface Decimal {
  readonly sign: string;
  readonly digits: string;
  readonly exponent: number;
}

function parseDecimal(numeral: string): Decimal | undefined {
  const match = NUMERAL.exec(numeral);
  if (match === null) return undefined;
  const [, sign, whole = "", fraction = "", power = "0"] = match;
  const all = (whole + fraction).replace(/^0+/, "");
  const digits = all.replace(/0+$/, "");
  const exponent = digits === "" ? 0 : Number(power) - fraction.length + all.length - digits.length;
  return { sign: sign === "-" && digits !== "" ? "-" : "", digits, exponent };
}

/** dbt reads through currency signs and a percent sign. */
function undecorated(cell: string): string {
  return cell.replace(DECORATION, "$1$2");
}

function numeralOf(cell: string): string {
  return undecorated(cell).replaceAll(/[,_]/g, "");
}

function wholeNumber({ sign, digits, exponent }: Decimal): string {
  return sign + (digits || "0") + "0".repeat(exponent);
}

function fitsFloat(numeral: string, { digits, exponent }: Decimal): boolean {
  const stored = parseDecimal(String(Number(numeral)));
  return stored?.digits === digits && stored.exponent === exponent;
}

function fitsBits(decimal: Decimal, bits: number): boolean {
  const value = BigInt(wholeNumber(decimal));
  return BigInt.asIntN(bits, value) === value;
}

/** The first cell of each kind that matters to the column's type. */
export type Findings = Partial<
  Record<
    | "finite"
    | "respelled"
    | "wholeRespelled"
    | "fraction"
    | "leadingZero"
    | "grouping"
    | "oddGrouping"
    | "overInteger"
    | "overBigint"
    | "overFloat",
    string
  >
>;

/** Whether dbt would read the cell as a number. What is notable about it goes into `found`. */
export function examineNumber(cell: string, found: Findings): boolean {
  if (SMALL_INTEGER.test(cell)) {
    found.finite ??= cell;
    return true;
  }
  if (cell.length > MAX_NUMBER_LENGTH) return false;
  const isPlain = PLAIN_DECIMAL.test(cell);
  const numeral = isPlain ? cell : numeralOf(cell);
  if (NOT_FINITE.test(numeral)) {
    found.fraction ??= cell;
    found.respelled ??= cell;
    return true;
  }
  const decimal = isPlain && (cell.length < 17 || String(Number(cell)) === cell) ? "fits" : parseDecimal(numeral);
  if (decimal === undefined) return false;
  found.finite ??= cell;
  if (decimal === "fits" || decimal.exponent < 0) found.fraction ??= cell;
  if (decimal === "fits") return true;
  if (!fitsFloat(numeral, decimal)) found.overFloat ??= cell;
  if (isPlain) return true;
  if (decimal.exponent >= 0 && wholeNumber(decimal) !== cell) found.wholeRespelled ??= cell;
  if (numeral !== cell) found.respelled ??= cell;
  if (/[,_]/.test(cell)) found[THOUSANDS.test(undecorated(cell)) ? "grouping" : "oddGrouping"] ??= cell;
  if (/^[+-]?0\d/.test(numeral)) found.leadingZero ??= cell;
  if (decimal.exponent >= 0 && !fitsBits(decimal, 32)) {
    found.overInteger ??= cell;
    if (!fitsBits(decimal, 64)) found.overBigint ??= cell;
  }
  return true;
}

function toWhole(cell: string): string {
  const decimal = SMALL_INTEGER.test(cell) ? undefined : parseDecimal(numeralOf(cell));
  return decimal === undefined ? cell : wholeNumber(decimal);
}

export function numberType(found: Findings, mayHaveDecimalCommas: boolean): Inferred {
  // "Nan" and "Inf" alone are more likely names.
  if (found.finite === undefined) return { type: "text" };
  const dbtType = found.fraction === undefined ? "integer" : "float8";
  const unclear = found.oddGrouping ?? (mayHaveDecimalCommas ? found.grouping : undefined);
  if (unclear !== undefined) {
    return { type: "text", remark: { reason: "the separators may not mark thousands in", example: unclear } };
  }
  if (found.leadingZero !== undefined) {
    return {
      type: "text",
      remark: { reason: "that would drop the leading zeros of", example: found.leadingZero, dbtType },
    };
  }
  const [respelled, respell] = dbtType === "integer" ? [found.wholeRespelled, toWhole] : [found.respelled, numeralOf];
  const convert = respelled === undefined ? undefined : respell;
  const example = dbtType === "integer" ? (found.overBigint ?? found.overInteger) : found.overFloat;
  if (example === undefined) return { type: dbtType, convert };
  const type = dbtType === "integer" && found.overBigint === undefined ? "bigint" : "numeric";
  return { type, convert, remark: { reason: "that cannot hold", example, dbtType } };
}
