import { TsdbtError } from "../../errors/error.ts";
import type { CsvBatch } from "./csv.ts";
import { SAMPLE_ROWS } from "./header.ts";

export const ROW_CHOICES = ["drop", "keep"] as const;

/** What to do with a row that looks like no record. With no choice made, it is an error. */
export interface LabelRowOptions {
  readonly unitsRow?: (typeof ROW_CHOICES)[number] | undefined;
  readonly totalsRow?: (typeof ROW_CHOICES)[number] | undefined;
}

type Cells = readonly string[];

const NUMBER = /^[-+(]?[$€£]?\s?[\d.,\s]*\d[.,]?(e[-+]?\d+)?\s?[%)€]?$/i;
const TOTAL = /^((grand |sub-?)?totals?|sum|summe|gesamt|totale|totaal)\s?:?$/i;
const NO_VALUE = /^(n\/?a|null|none|nan|nil|unknown|missing|\?)$/i;
const UNIT =
  /^([([].+[)\]]|[%$€£]|°[CF]?|(sq\.? ?)?([kcm]?m|ft|mi|in|yd)[23²³]?|[km]?g|lbs?|ha|acres?|feet|miles|met(er|re)s|deg(rees)?|percent|usd|eur|gbp|dollars|years|days|hours|mph|kwh|pp[mb]|[a-zµ]{1,3}\d?\/[a-z]{1,3}\d?)$/i;

/** Passes on a table's rows, but for a first one of units and a last one of totals. No error quotes a cell. */
export async function* withoutLabelRows(
  batches: AsyncIterable<CsvBatch>,
  file: string,
  { unitsRow, totalsRow }: LabelRowOptions,
): AsyncGenerator<CsvBatch> {
  const settle = (what: "units" | "totals", choice: string | undefined, line: number | undefined): void => {
    if (choice !== undefined) return;
    throw new TsdbtError("data", `This row seems to hold ${what}, not a record.`, {
      location: { file, line },
      hint: `Set \`${what}_row: drop\` to leave it out, or \`${what}_row: keep\` if it is data.`,
    });
  };
  // Where totals stand among the rows, as for each year, they are one of the data's categories.
  let hasInnerTotals: boolean | undefined;
  let suspect: CsvBatch | undefined;
  for await (const batch of batches) {
    const { rows, lines } = batch;
    if (rows.length === 0) continue;
    if (hasInnerTotals === undefined && unitsRow !== "keep" && startsWithUnits(rows, unitsRow === "drop")) {
      settle("units", unitsRow, lines.shift());
      rows.shift();
    }
    hasInnerTotals ??= rows.length < 2 || rows.slice(0, -1).slice(0, SAMPLE_ROWS).some(isTotals);
    if (suspect) yield suspect;
    const mayEndInTotals = totalsRow === "drop" || (totalsRow === undefined && !hasInnerTotals);
    suspect =
      mayEndInTotals && isTotals(rows.at(-1) ?? []) ? { rows: rows.splice(-1), lines: lines.splice(-1) } : undefined;
    yield batch;
  }
  if (suspect) settle("totals", totalsRow, suspect.lines[0]);
}

function filledCells(row: Cells): string[] {
  return row.map((cell) => cell.trim()).filter((cell) => cell !== "");
}

function isTotals(row: Cells): boolean {
  const [label = "", ...others] = filledCells(row);
  return TOTAL.test(label) && others.length > 0 && others.every((cell) => NUMBER.test(cell) || cell === "-");
}

/** The first row has no number, and words above columns that hold only numbers. */
function startsWithUnits(rows: readonly Cells[], isExpected: boolean): boolean {
  const [first = [], ...below] = rows.slice(0, SAMPLE_ROWS);
  const cells = filledCells(first);
  if (cells.some((cell) => NUMBER.test(cell))) return false;
  const aboveNumbers = filledCells(
    first.filter((cell, index) => {
      const values = filledCells(below.map((row) => row[index] ?? ""));
      return values.length > 0 && values.every((value) => NUMBER.test(value)) && !NO_VALUE.test(cell.trim());
    }),
  );
  if (aboveNumbers.length === 0) return false;
  return isExpected || aboveNumbers.length === cells.length || aboveNumbers.some((cell) => UNIT.test(cell));
}
