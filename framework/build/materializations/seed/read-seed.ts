import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { copyValue } from "../../../database/copy-text.ts";
import { type Csv, openCsv } from "../../../extract/formats/csv.ts";
import type { SeedNode } from "../../../manifest/nodes.ts";
import type { Project } from "../../../manifest/project.ts";
import { TypeTester } from "./infer-type.ts";
import type { Inferred } from "./numbers.ts";

export interface SeedColumn extends Inferred {
  /** As in the header, which may repeat a name. */
  readonly name: string;
}

export interface SeedData {
  readonly columns: readonly SeedColumn[];
  /** The rows in COPY's text format, unconverted. A few long strings cost the garbage collector far less than the cells. */
  readonly chunks: readonly Buffer[];
  /** The line on which each row starts. */
  readonly lines: readonly number[];
}

export async function openSeed(project: Project, { config, location: { file } }: SeedNode): Promise<Csv> {
  const padRows = project.format === "dbt_project.yml";
  const options = { file, encoding: config.encoding, skipRows: config.skip_rows, padRows };
  const open = (delimiter: string | undefined): Promise<Csv> =>
    openCsv(createReadStream(resolve(project.dir, file)), { ...options, delimiter });
  if (!padRows || config.delimiter !== undefined) return open(config.delimiter);
  // What dbt reads with commas must not be refused as ambiguous, unless it would take a whole header for one name.
  const csv = await open(",");
  if (csv.header.length > 1 || !/[;\t|]/.test(csv.header.join(""))) return csv;
  await csv.close();
  return open(undefined);
}

function encodeCell(cell: string, tester: TypeTester): string {
  const trimmed = cell.trim();
  // dbt's rule in every column, quoted or not.
  if (trimmed === "" || (trimmed.length === 4 && trimmed.toLowerCase() === "null")) return copyValue(null);
  tester.see(cell, trimmed);
  const encoded = copyValue(cell);
  // A line break within a cell is the same on every system that checks the file out.
  return encoded === cell ? cell : copyValue(cell.replaceAll(/\r\n?/g, "\n"));
}

/** Reads the whole file, since a column's type depends on all of its cells. */
export async function readSeed(project: Project, node: SeedNode): Promise<SeedData> {
  const csv = await openSeed(project, node);
  const columns = csv.header.map((name) => ({ name, tester: new TypeTester() }));
  const chunks: Buffer[] = [];
  const lines: number[] = [];
  for await (const batch of csv.batches) {
    let text = "";
    for (const row of batch.rows) {
      let index = 0;
      for (const { tester } of columns) {
        text += encodeCell(row[index++] ?? "", tester) + (index < columns.length ? "\t" : "\n");
      }
    }
    if (text !== "") chunks.push(Buffer.from(text));
    for (const line of batch.lines) lines.push(line);
  }
  // Spreadsheets choose semicolons where the comma is the decimal mark.
  const mayHaveDecimalCommas = csv.delimiter === ";" && node.config.delimiter === undefined;
  return {
    columns: columns.map(({ name, tester }) => ({ name, ...tester.result(mayHaveDecimalCommas) })),
    chunks,
    lines,
  };
}
