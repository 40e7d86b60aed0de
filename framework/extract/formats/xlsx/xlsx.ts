import { TsdbtError } from "../../../errors/error.ts";
import type { CsvBatch } from "../csv.ts";
import { filledWidth, namesOf, refuseTitle, SAMPLE_ROWS } from "../header.ts";
import type { Input } from "../input.ts";
import { withoutLabelRows } from "../label-rows.ts";
import { textTable, type Table, type TableOptions } from "../table.ts";
import { readSheet } from "./sheet.ts";
import { openWorkbook, type Sheet, type Workbook } from "./workbook.ts";

export async function openXlsx(input: Input, options: TableOptions): Promise<Table> {
  const { sheet: wanted, skipRows } = options;
  const file = input.name;
  const workbook = await openWorkbook(input);
  const sheet = await chooseSheet(workbook, wanted, file);
  const sample = await sampleOf(sheet, workbook, skipRows ?? 0);
  if (sample.rows.length === 0) {
    throw new TsdbtError("data", `The sheet '${sheet.name}' is empty: it has no header.`, { location: { file } });
  }
  // A table need not start in the first column.
  const margin = Math.min(...sample.rows.map((row) => row.findIndex((cell) => cell.trim() !== "")));
  if (skipRows === undefined) refuseTitle({ ...sample, rows: sample.rows.map((row) => row.slice(margin)) }, file);
  const header = namesOf(sample.rows[0]!.slice(margin));

  async function* batches(): AsyncGenerator<CsvBatch> {
    for await (const batch of readSheet(sheet, workbook)) {
      const { rows, lines } = below(sample.lines[0]!, batch);
      const stray = rows.findIndex(
        (row) => filledWidth(row) > margin + header.length || filledWidth(row.slice(0, margin)) > 0,
      );
      if (stray >= 0) {
        throw new TsdbtError(
          "data",
          `Row ${lines[stray]} of '${sheet.name}' has a value in a column without a header.`,
          {
            location: { file },
            hint: "Name that column. If the header was misread, set `skip_rows`.",
          },
        );
      }
      yield { rows: margin > 0 ? rows.map((row) => row.slice(margin)) : rows, lines };
    }
  }
  return textTable(header, () => withoutLabelRows(batches(), file, options));
}

/** Without a name, the one visible sheet that is not empty. */
async function chooseSheet(workbook: Workbook, wanted: string | undefined, file: string): Promise<Sheet> {
  const { sheets } = workbook;
  const found: Sheet[] = [];
  for (const sheet of sheets) {
    if (wanted !== undefined) {
      if (sheet.name.toLowerCase() === wanted.toLowerCase()) return sheet;
    } else if (!sheet.isHidden && (await sampleOf(sheet, workbook, 0)).rows.length > 0) found.push(sheet);
  }
  if (wanted === undefined && found.length <= 1) return found[0] ?? sheets[0]!;
  const problem = wanted === undefined ? "several sheets" : `no sheet named '${wanted}'`;
  throw new TsdbtError("project", `The workbook has ${problem}.`, {
    location: { file },
    hint: `Set \`sheet\` to one of: ${sheets.map((sheet) => sheet.name).join(", ")}.`,
  });
}

async function sampleOf(sheet: Sheet, workbook: Workbook, skipRows: number): Promise<CsvBatch> {
  const sample: CsvBatch = { rows: [], lines: [] };
  for await (const batch of readSheet(sheet, workbook)) {
    const { rows, lines } = below(skipRows, batch);
    sample.rows.push(...rows.slice(0, SAMPLE_ROWS - sample.rows.length));
    sample.lines.push(...lines.slice(0, SAMPLE_ROWS - sample.lines.length));
    if (sample.rows.length === SAMPLE_ROWS) break;
  }
  return sample;
}

function below(line: number, { rows, lines }: CsvBatch): CsvBatch {
  const start = lines.findLastIndex((each) => each <= line) + 1;
  return { rows: rows.slice(start), lines: lines.slice(start) };
}
