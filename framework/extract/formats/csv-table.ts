import { openCsv, type CsvBatch } from "./csv.ts";
import type { Input } from "./input.ts";
import { textTable, type Table, type TableOptions } from "./table.ts";

export async function openCsvTable(input: Input, { encoding, delimiter, skipRows }: TableOptions): Promise<Table> {
  const options = { file: input.name, encoding, delimiter, skipRows };
  const csv = await openCsv(input.bytes(), options);
  await csv.close();
  return textTable(csv.header, async function* (): AsyncGenerator<CsvBatch> {
    yield* (await openCsv(input.bytes(), options)).batches;
  });
}
