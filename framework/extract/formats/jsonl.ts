import { TsdbtError } from "../../errors/error.ts";
import type { ReadRequest } from "../source.ts";
import type { Input } from "./input.ts";
import { JsonColumns } from "./json-columns.ts";
import { readJsonLines, sampleOf, type JsonReader } from "./json-records.ts";
import type { Table, TableBatch, TableOptions } from "./table.ts";

export function openJsonLines(input: Input, options: TableOptions): Promise<Table> {
  return openRecords(readJsonLines, input, options);
}

export async function openRecords(reader: JsonReader, input: Input, { encoding }: TableOptions): Promise<Table> {
  const { records: sample } = await sampleOf(reader(input, encoding));
  if (sample.length === 0) {
    throw new TsdbtError("data", "The file is empty: it has no record to take columns from.", {
      location: { file: input.name },
    });
  }
  const learn = (): JsonColumns => new JsonColumns(sample, [], input.name);
  async function* read(request: ReadRequest): AsyncGenerator<TableBatch> {
    const columns = learn().start(request);
    for await (const { records, lines } of reader(input, encoding)) {
      const rows = records.map((record) => columns.rowOf(record));
      columns.settle(rows);
      yield { rows, lines };
    }
  }
  return { description: { columns: learn().columns(), openEnded: true }, read };
}
