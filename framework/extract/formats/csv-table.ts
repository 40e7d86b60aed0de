import { openCsv, type CsvBatch } from "./csv.ts";
import type { Input } from "./input.ts";
import { withoutLabelRows } from "./label-rows.ts";
import { textTable, type Table, type TableOptions } from "./table.ts";

export async function openCsvTable(input: Input, given: TableOptions): Promise<Table> {
  const { encoding, delimiter, skipRows } = given;
  const options = { file: input.name, encoding, delimiter, skipRows };
  const csv = await openCsv(input.bytes(), options);
  await csv.close();
  return textTable(csv.header, async function* (): AsyncGenerator<CsvBatch> {
    yield* withoutLabelRows((await openCsv(input.bytes(), options)).batches, input.name, given);
  });
}
