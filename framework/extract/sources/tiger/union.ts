import { TsdbtError } from "../../../errors/error.ts";
import { reconcileType } from "../../columns/column-type.ts";
import type { Table } from "../../formats/table.ts";
import type { Batch, Cell, Column, Description, ReadRequest, Source } from "../../source.ts";

export interface Part {
  readonly name: string;
  readonly table: Table;
  /** Columns that have one value in the whole file. One that the file has itself is left to it. */
  readonly constants: readonly (readonly [Column, Cell])[];
  /** The names of the columns that `keeps` is given. */
  readonly tested: readonly string[];
  keeps(values: readonly Cell[]): boolean;
}

/** Its cursor is the number of files that have been read. */
export interface Union extends Pick<Source, "read"> {
  readonly description: Description;
}

/** Several files as one table. Columns are matched by name, and are null in a file that lacks them. */
export function unionOf(parts: readonly Part[]): Union {
  const merged = new Map<string, Column>();
  const merge = (column: Column, part: Part): Column => {
    const known = merged.get(column.name) ?? column;
    const wider = reconcileType({ ...column, inferred: true }, known);
    if (wider === undefined) {
      throw new TsdbtError(
        "data",
        `${part.name} is in SRID ${column.srid}, but the files before it are in ${known.srid}.`,
      );
    }
    return { ...wider, inferred: column.inferred };
  };
  for (const part of parts) {
    for (const column of [...part.constants.map(([constant]) => constant), ...part.table.description.columns]) {
      merged.set(column.name, merge(column, part));
    }
  }
  const columns = [...merged.values()].sort((a, b) => Number(a.type === "geometry") - Number(b.type === "geometry"));

  async function* read(request: ReadRequest): AsyncGenerator<Batch> {
    const wanted = request.columns.map((column) => column.name);
    for (const [number, part] of [...parts.entries()].slice(Number(request.cursor ?? 0))) {
      const own = part.table.description.columns.filter(
        ({ name }) => wanted.includes(name) || part.tested.includes(name),
      );
      const placeOf = (name: string): number => own.findIndex((column) => column.name === name);
      const places = wanted.map(placeOf);
      const tested = part.tested.map(placeOf);
      const constants = wanted.map((name) => part.constants.find(([column]) => column.name === name)?.[1]);
      const retypeColumn: ReadRequest["retypeColumn"] = (name, change) => {
        merged.set(name, merge({ ...merged.get(name)!, ...change }, part));
        const { type, geometryType } = merged.get(name)!;
        if (wanted.includes(name)) request.retypeColumn(name, { type, geometryType });
      };
      for await (const { rows } of part.table.read({ ...request, columns: own, retypeColumn })) {
        const kept = rows.filter((row) => part.keeps(tested.map((place) => row[place])));
        yield { rows: kept.map((row) => places.map((place, index) => (place < 0 ? constants[index] : row[place]))) };
      }
      if (parts.length > 1) yield { rows: [], cursor: String(number + 1) };
    }
  }
  return { description: { columns }, read };
}
