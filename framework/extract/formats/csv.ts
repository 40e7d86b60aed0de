import { TsdbtError } from "../../errors/error.ts";
import { layoutOf, type CsvLayout, type CsvOptions } from "./csv-layout.ts";
import { splitRecords, type CsvRecords } from "./csv-records.ts";
import { filledWidth, namesOf } from "./header.ts";
import { MAX_RECORD_LABEL, MAX_RECORD_SIZE } from "./limits.ts";
import { decodeText, type Bytes } from "./text.ts";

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

const HEAD_SIZE = 64 * 1024;

/**
 * Reads a CSV file's header, and then streams its rows. No error quotes a cell.
 *
 * @example
 * const csv = await openCsv(createReadStream(path), { file: "seeds/codes.csv" });
 * for await (const { rows } of csv.batches) count += rows.length;
 */
export async function openCsv(bytes: Bytes, options: CsvOptions): Promise<Csv> {
  const records = readRecords(decodeText(bytes, options), options);
  for (let next = await records.next(); !next.done; next = await records.next()) {
    const { rows, lines, layout } = next.value;
    const at = rows.findIndex((row) => filledWidth(row) > 0);
    if (at < 0) continue;
    const header = namesOf(rows[at]!);
    const first = { rows: rows.slice(at + 1), lines: lines.slice(at + 1) };
    const close = async (): Promise<void> => void (await records.return(undefined));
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

async function* readRecords(
  chunks: AsyncIterable<string>,
  options: CsvOptions,
): AsyncGenerator<CsvBatch & { layout: CsvLayout }> {
  const { file } = options;
  let layout: CsvLayout | undefined;
  let text = "";
  let line = 1;
  let wanted = HEAD_SIZE;
  function* split(isLast: boolean): Generator<CsvBatch & { layout: CsvLayout }> {
    if (layout === undefined) {
      layout = layoutOf(text, isLast, options);
      text = text.slice(layout.offset);
      line = layout.line;
    }
    if (text === "") return;
    const { rows, lines, rest, fault } = splitRecords(text, layout, line, isLast);
    yield { rows, lines, layout };
    text = text.slice(rest.offset);
    line = rest.line;
    if (fault !== undefined) throw quoteError(fault, file, line);
    if (text.length > MAX_RECORD_SIZE) {
      throw new TsdbtError("data", `The record that starts here is over the limit of ${MAX_RECORD_LABEL}.`, {
        location: { file, line },
        hint: "Look for a quote that is never closed.",
      });
    }
    // Waiting for twice as much keeps the time for one long record linear.
    wanted = Math.min(text.length * 2, MAX_RECORD_SIZE + 1);
  }
  for await (const chunk of chunks) {
    text += chunk;
    if (text.length >= wanted) yield* split(false);
  }
  yield* split(true);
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
