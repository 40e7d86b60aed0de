import fc from "fast-check";
import { expect } from "vitest";
import { TsdbtError } from "../../errors/error.ts";
import { seekableBuffer } from "../../extract/formats/input.ts";
import { openTable, type OpenOptions } from "../../extract/formats/open-table.ts";
import type { Table } from "../../extract/formats/table.ts";
import { parseWkb } from "../../extract/geometry/parse-wkb.ts";
import type { Column } from "../../extract/source.ts";

export interface ReadBack {
  readonly types: Record<string, string>;
  /** A shape is given as its GeoJSON coordinates. */
  readonly rows: Record<string, unknown>[];
}

/** Reads every column of a table, without a database. */
export async function readTable(table: Table): Promise<ReadBack> {
  const columns: Column[] = [...table.description.columns];
  const rows: ReadBack["rows"] = [];
  const batches = table.read({
    columns: table.description.columns,
    addColumn: (column) => columns.push(column) > 0,
    retypeColumn(name, change) {
      const index = columns.findIndex((column) => column.name === name);
      columns[index] = { ...columns[index]!, ...change };
    },
  });
  const plain = (cell: unknown): unknown =>
    cell instanceof Uint8Array ? parseWkb(cell).geometry.coordinates : (cell ?? null);
  for await (const batch of batches) {
    for (const row of batch.rows)
      rows.push(Object.fromEntries(columns.map(({ name }, index) => [name, plain(row[index])])));
  }
  const typeOf = ({ type, geometryType = "Geometry", srid }: Column): string =>
    srid ? `${geometryType},${srid}` : type;
  return { rows, types: Object.fromEntries(columns.map((column) => [column.name, typeOf(column)])) };
}

/** Reads the first of `files`, with the others beside it. */
export async function readFiles(
  files: Readonly<Record<string, string | Uint8Array>>,
  options: Partial<OpenOptions> = {},
): Promise<ReadBack> {
  const [main, ...beside] = Object.entries(files).map(([name, content]) => seekableBuffer(name, Buffer.from(content)));
  return readTable(await openTable(main!, beside, { warn() {}, ...options }));
}

/**
 * Cuts `bytes` short, and overwrites a few of them, in many seeded ways. Reading must then give a clear error or the
 * whole file's result. Where the format has no checksum, `mayDiffer` says which damage can give other values.
 */
export async function expectDamageNoticed(
  bytes: Buffer,
  read: (damaged: Buffer) => Promise<unknown>,
  mayDiffer: { readonly overwritten?: boolean; readonly cutAt?: readonly number[] } = {},
): Promise<void> {
  const whole = await read(bytes);
  const place = fc.noBias(fc.nat(bytes.length - 1));
  const changes = fc.array(fc.tuple(place, fc.nat(255)), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(fc.oneof(place, changes), async (damage) => {
    const isCut = typeof damage === "number";
    const copy = Buffer.from(isCut ? bytes.subarray(0, damage) : bytes);
    if (!isCut) for (const [at, value] of damage) copy[at] = value;
    const outcome = await read(copy).catch((error: unknown) => {
      if (error instanceof TsdbtError && error.location?.file !== undefined) return whole;
      throw error;
    });
    if (!(isCut ? mayDiffer.cutAt?.includes(damage) : mayDiffer.overwritten)) expect(outcome).toEqual(whole);
  });
  await fc.assert(property, { seed: 5, numRuns: 200 });
}
