import Papa from "papaparse";
import { countOf } from "./text.ts";

export interface CsvSyntax {
  readonly delimiter: string;
  /** "\n" stands for CRLF too, so that a file may mix the two. */
  readonly newline: "\n" | "\r";
}

export interface CsvRecords {
  readonly rows: string[][];
  /** The line on which each row starts. */
  readonly lines: number[];
  /** Where the first unfinished or faulty record starts. */
  readonly rest: { readonly offset: number; readonly line: number };
  readonly fault: "unclosed quote" | "stray quote" | undefined;
}

/** Splits text into its complete records, up to the first fault. Unless `isLast`, more text is to follow. */
export function splitRecords(text: string, syntax: CsvSyntax, firstLine: number, isLast: boolean): CsvRecords {
  const { delimiter, newline } = syntax;
  const input = isLast && !text.endsWith(newline) ? text + newline : text;
  const parser = new Papa.Parser({ delimiter, newline, fastMode: false });
  const { data, errors, meta } = parser.parse(input, 0, true) as Papa.ParseResult<string[]>;
  const rows = data.slice(0, errors[0]?.row);
  const cellsHoldBreaks = countOf(newline, input, 0, meta.cursor) > data.length;
  const lines: number[] = [];
  const rest = { offset: 0, line: firstLine };
  for (const row of rows) {
    lines.push(rest.line);
    let breaks = 1;
    if (cellsHoldBreaks) for (const cell of row) breaks += countOf(newline, cell, 0, cell.length);
    for (rest.line += breaks; breaks > 0; breaks--) rest.offset = input.indexOf(newline, rest.offset) + 1;
    if (input.charCodeAt(rest.offset - 2) === 13) dropCarriageReturn(row, input, rest.offset);
  }
  const isStuck = rows.length < data.length || (isLast && rest.offset < input.length);
  return { rows, lines, rest, fault: isStuck ? (errors.length > 0 ? "stray quote" : "unclosed quote") : undefined };
}

// The parser leaves the CR of a CRLF on an unquoted last cell. One within quotes is data.
function dropCarriageReturn(row: string[], text: string, end: number): void {
  const cell = row[row.length - 1]!;
  if (cell.endsWith("\r") && !text.startsWith('\r"', end - 4)) row[row.length - 1] = cell.slice(0, -1);
}
