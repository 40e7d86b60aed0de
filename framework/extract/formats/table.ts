import { TsdbtError, type SourceLocation } from "../../errors/error.ts";
import { GeometryError } from "../geometry/wkb-writer.ts";
import type { Cell, Column, Description, ReadRequest } from "../source.ts";
import type { LabelRowOptions } from "./label-rows.ts";

export interface TableBatch {
  readonly rows: Cell[][];
  /** The line on which each row starts, in formats that have lines. */
  readonly lines?: readonly number[];
}

/** The rows of one file. Each `read` starts from the top. */
export interface Table {
  readonly description: Description;
  read(request: ReadRequest): AsyncIterable<TableBatch>;
}

/** What the user said about a file. Each format takes what applies to it. */
export interface TableOptions extends LabelRowOptions {
  readonly encoding?: string | undefined;
  readonly delimiter?: string | undefined;
  readonly skipRows?: number | undefined;
  readonly sheet?: string | undefined;
  readonly srid?: number | undefined;
  /** The table has exclusions, so no error may quote what could be a value. */
  readonly isDiscreet?: boolean;
  warn(message: string): void;
}

export const GEOM = "geom";

/** Gives out column names, numbering one that is taken. */
export class ColumnNames {
  private readonly taken: Set<string>;

  constructor(reserved: readonly string[] = []) {
    this.taken = new Set(reserved);
  }

  claim(wanted: string): Pick<Column, "name" | "partOf"> {
    let name = wanted;
    for (let number = 2; this.taken.has(name); number++) name = `${wanted}_${number}`;
    this.taken.add(name);
    // Excluding a name has to exclude every column that bears it.
    return name === wanted ? { name } : { name, partOf: wanted };
  }
}

/** A table of text columns, in which an empty cell is null. */
export function textTable(
  header: readonly string[],
  batches: () => AsyncIterable<{ rows: string[][]; lines: number[] }>,
): Table {
  const names = new ColumnNames();
  const columns = header.map((name): Column => ({ ...names.claim(name), type: "text" }));
  async function* read(request: ReadRequest): AsyncGenerator<TableBatch> {
    const wanted = request.columns.map((column) => columns.indexOf(column));
    for await (const batch of batches()) {
      const rows: Cell[][] = batch.rows;
      for (const row of rows) {
        // The wanted columns keep their order, so each cell moves left or stays.
        for (let index = 0; index < wanted.length; index++) row[index] = row[wanted[index]!] || null;
        if (row.length !== wanted.length) row.length = wanted.length;
      }
      yield batch;
    }
  }
  return { description: { columns, namedByFirstRow: true }, read };
}

export function damaged(file: string, reason: string): TsdbtError {
  return new TsdbtError("data", `The file is cut short or damaged: ${reason}.`, {
    location: { file },
    hint: "Get or export it again.",
  });
}

/** Adds the place to a `GeometryError`, and leaves any other error as it is. */
export function locateGeometryError(error: unknown, subject: string, location: SourceLocation): unknown {
  if (!(error instanceof GeometryError)) return error;
  return new TsdbtError("data", `${subject} cannot be read: ${error.message}.`, { location });
}

/** The user's `srid` wins over the file's own. With neither, `whyUnknown` is the error. */
export function chooseSrid(own: number | undefined, options: TableOptions, file: string, whyUnknown: string): number {
  const srid = options.srid ?? own;
  if (srid === undefined) {
    throw new TsdbtError("data", `The coordinate system is unknown: ${whyUnknown}.`, {
      location: { file },
      hint: "Set `srid` to its EPSG code, such as `srid: 4326` for longitude and latitude on WGS 84.",
    });
  }
  if (own !== undefined && own !== srid) {
    options.warn(
      `${file} says that it is in SRID ${own}. Its coordinates are taken to be in ${srid}, as \`srid\` says.`,
    );
  }
  return srid;
}
