import { TsdbtError } from "../../errors/error.ts";

export const SAMPLE_ROWS = 50;

/** The first rows of a CSV file or a sheet, with the line that each starts on. */
export interface Sample {
  readonly rows: readonly (readonly string[])[];
  readonly lines: readonly number[];
}

/** The number of cells up to the last that holds more than white space. */
export function filledWidth(row: readonly string[]): number {
  let width = row.length;
  while (width > 0 && row[width - 1]!.trim() === "") width--;
  return width;
}

/** Column names without their padding. A column that has none is named for its position. */
export function namesOf(row: readonly string[]): string[] {
  return row.slice(0, filledWidth(row)).map((name, index) => name.trim() || `column_${index + 1}`);
}

/** Stops when the sample's first row is too narrow to be the header of the rows below it. */
export function refuseTitle({ rows, lines }: Sample, file: string, otherwise = ""): void {
  const widths = rows.map(filledWidth);
  const widest = Math.max(...widths);
  const header = widths.findIndex((width) => width * 2 > widest);
  const isLoneWideRow = widths.length > header + 1 && widths.filter((width) => width > widths[0]!).length === 1;
  if (header <= 0 || isLoneWideRow) return;
  throw new TsdbtError("data", `The file seems to have a title above its header, which is on line ${lines[header]}.`, {
    location: { file, line: lines[0]! },
    hint: `Set \`skip_rows: ${lines[header]! - 1}\` to start there.${otherwise}`,
  });
}
