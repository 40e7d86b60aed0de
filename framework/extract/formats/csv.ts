import { TsdbtError } from "../../errors/error.ts";
import { dropSpaces, layoutOf, type CsvLayout, type CsvOptions } from "./csv-layout.ts";
import { splitRecords, type CsvRecords } from "./csv-records.ts";
import { filledWidth, namesOf } from "./header.ts";
import { TextWindow } from "./text-window.ts";
import type { Bytes } from "./text.ts";

export type { CsvOptions };

export interface CsvBatch {
  /** Each as wide as the header. An empty cell is "". */
  readonly rows: string[][];
  /** The line on which each row starts. */
  readonly lines: number[];
}

export interface Csv {
  /** Trimmed, and otherwise as written: names may repeat. */
  readonly header: readonly string[];
  readonly delimiter: string;
  /** Can be read once. */
  readonly batches: AsyncIterable<CsvBatch>;
  /** Releases the input. Needed only if `batches` is never read. */
  close(): Promise<void>;
}

/**
 * Reads a CSV file's header, and then streams its rows. No error quotes a cell.
 *
 * @example
 * const csv = await openCsv(createReadStream(path), { file: "seeds/codes.csv" });
 * for await (const { rows } of csv.batches) count += rows.length;
 */
export async function openCsv(bytes: Bytes, options: CsvOptions): Promise<Csv> {
  const records = readRecords(bytes, options);
  for (let next = await records.next(); !next.done; next = await records.next()) {
    const { rows, lines, layout } = next.value;
    const at = rows.findIndex((row) => filledWidth(row) > 0);
    if (at < 0) continue;
    const header = namesOf(rows[at]!);
    const first = { rows: rows.slice(at + 1), lines: lines.slice(at + 1) };
    const close = async (): Promise<void> => {
      await records.return(undefined);
    };
    async function* batches(): AsyncGenerator<CsvBatch> {
      try {
        yield fitRows(first, header.length, options);
        for await (const batch of records) yield fitRows(batch, header.length, options);
      } finally {
        await close();
      }
    }
    return { header, delimiter: layout.delimiter, batches: batches(), close };
  }
  throw new TsdbtError("data", "The file is empty: it has no header.", {
    location: { file: options.file },
    hint: options.skipRows ? "Check `skip_rows`." : "Its first line should name the columns.",
  });
}

async function* readRecords(bytes: Bytes, options: CsvOptions): AsyncGenerator<CsvBatch & { layout: CsvLayout }> {
  const window = new TextWindow(bytes, options);
  let layout: CsvLayout | undefined;
  for await (const _ of window.fills("Look for a quote that is never closed.")) {
    if (layout === undefined) {
      layout = layoutOf(window.text, window.isLast, options);
      if (layout === undefined) continue;
      window.drop(layout.offset, layout.line);
    }
    if (layout.isSpaced) window.text = dropSpaces(window.text, layout);
    if (window.text === "") continue;
    const { rows, lines, rest, fault } = splitRecords(window.text, layout, window.line, window.isLast);
    yield { rows, lines, layout };
    if (fault !== undefined) throw quoteError(fault, options.file, rest.line);
    window.drop(rest.offset, rest.line);
  }
}

function quoteError(fault: NonNullable<CsvRecords["fault"]>, file: string, line: number): TsdbtError {
  const message =
    fault === "unclosed quote"
      ? "A quote in the record that starts here is never closed."
      : "A quoted value in the record that starts here is not closed, or goes on after its closing quote.";
  return new TsdbtError("data", message, {
    location: { file, line },
    hint: 'Within quotes, write a quote twice (""). If this is the last record, the file may be cut short.',
  });
}

function fitRows({ rows, lines }: CsvBatch, width: number, { file, padRows }: CsvOptions): CsvBatch {
  let kept = 0;
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!;
    const filled = filledWidth(row);
    if (filled === 0 && !padRows) continue;
    if (row.length !== width) {
      if (filled > width || (row.length < width && !padRows)) {
        throw new TsdbtError("data", `This row has ${row.length} values, but the header has ${width}.`, {
          location: { file, line: lines[index]! },
          hint: "Quote values that hold the delimiter or a line break. If the header was misread, set `delimiter` or `skip_rows`.",
        });
      }
      while (row.length < width) row.push("");
      row.length = width;
    }
    rows[kept] = row;
    lines[kept++] = lines[index]!;
  }
  rows.length = lines.length = kept;
  return { rows, lines };
}
