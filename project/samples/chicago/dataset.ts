import type { ServedSocrataDataset } from "tsdbt/publishers";
import type { Random } from "../random.ts";
import { PUBLISHED_SECONDS, secondsInLastYear, type Address } from "./city.ts";

export type Row = ServedSocrataDataset["rows"][number];

type Columns = Readonly<Record<string, readonly [type: string, description?: string]>>;

export const COORDINATES: Columns = { latitude: ["number"], longitude: ["number"] };

/** Generated rows under a real dataset's id and field names. */
export function dataset(
  about: { readonly id: string; readonly name: string; readonly description: string },
  columns: Columns,
  rows: readonly Row[],
): ServedSocrataDataset {
  return {
    ...about,
    name: `${about.name} (generated sample)`,
    rowsUpdatedAt: PUBLISHED_SECONDS,
    columns: Object.entries(columns).map(([fieldName, [dataTypeName, description]]) => ({
      fieldName,
      dataTypeName,
      description,
    })),
    rows,
  };
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function coordinatesOf({ position: [longitude, latitude] }: Address): Row {
  return { latitude: String(latitude), longitude: String(longitude) };
}

export function pointOf({ position }: Address): object {
  return { type: "Point", coordinates: position };
}

export function timestampOf(seconds: number): string {
  return new Date(seconds * 1000).toISOString().slice(0, -1);
}

export function someTime(random: Random): string {
  return timestampOf(secondsInLastYear(random));
}
