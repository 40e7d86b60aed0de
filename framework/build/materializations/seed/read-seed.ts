import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { type Csv, openCsv } from "../../../extract/formats/csv.ts";
import type { SeedNode } from "../../../manifest/nodes.ts";
import type { Project } from "../../../manifest/project.ts";
import { isNull } from "./infer-type.ts";

export interface SeedColumn {
  /** As in the header, which may repeat a name. */
  readonly name: string;
  readonly cells: (string | null)[];
}

export interface SeedData {
  readonly columns: readonly SeedColumn[];
  /** The line on which each row starts. */
  readonly lines: readonly number[];
}

async function openSeed(project: Project, { config, location: { file } }: SeedNode): Promise<Csv> {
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

/** Reads the whole file, since a column's type depends on all of its cells. */
export async function readSeed(project: Project, node: SeedNode): Promise<SeedData> {
  const csv = await openSeed(project, node);
  const columns = csv.header.map((name): SeedColumn => ({ name, cells: [] }));
  const lines: number[] = [];
  for await (const batch of csv.batches) {
    for (const line of batch.lines) lines.push(line);
    columns.forEach(({ cells }, index) => {
      for (const row of batch.rows) {
        const cell = row[index] ?? "";
        // A line break within a cell is the same on every system that checks the file out.
        cells.push(isNull(cell) ? null : cell.includes("\r") ? cell.replaceAll(/\r\n?/g, "\n") : cell);
      }
    });
  }
  return { columns, lines };
}
