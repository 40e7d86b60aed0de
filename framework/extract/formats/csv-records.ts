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
  let rows: string[][] = [];
  const lines: number[] = [];
  const rest = { offset: 0, line: firstLine };
  let fault: CsvRecords["fault"];
  const input = isLast && !text.endsWith(syntax.newline) ? text + syntax.newline : text;
  const parser = new Papa.Parser({
    delimiter: syntax.delimiter,
    newline: syntax.newline,
    fastMode: false,
    step: ({ data, errors, meta: { cursor } }: Papa.ParseStepResult<string[][]>) => {
      if (errors.length > 0) {
        fault = "stray quote";
        return parser.abort();
      }
      const row = data[0]!;
      if (input.charCodeAt(cursor - 2) === 13) dropCarriageReturn(row, input, cursor);
      rows.push(row);
      lines.push(rest.line);
      rest.line += countOf(syntax.newline, input, rest.offset, cursor);
      rest.offset = cursor;
    },
  });
  const { errors } = parser.parse(input, 0, true) as Papa.ParseResult<string[]>;
  if (isLast && rest.offset < input.length) fault ??= errors.length > 0 ? "stray quote" : "unclosed quote";
  const records = { rows, lines, rest, fault };
  // The engine puts the parser straight into its old space. Rows that it could still reach would all follow it there.
  rows = [];
  return records;
}

// The parser leaves the CR of a CRLF on an unquoted last cell. One within quotes is data.
function dropCarriageReturn(row: string[], text: string, end: number): void {
  const cell = row[row.length - 1]!;
  if (cell.endsWith("\r") && !text.startsWith('\r"', end - 4)) row[row.length - 1] = cell.slice(0, -1);
}
