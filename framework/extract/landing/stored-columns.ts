import type { CatalogColumn } from "../../database/catalog.ts";
import { matchesAny } from "../columns/globs.ts";
import { OUR_COLUMNS } from "../columns/raw-name.ts";
import type { Landing } from "./landing.ts";

/** Marks the column that keeps a retyped column's values as they were: `zip__was_integer`. */
export const WAS = "__was_";

export function dataColumns({ raw }: Pick<Landing, "raw">): CatalogColumn[] {
  return raw.columns.filter(({ name }) => !OUR_COLUMNS.includes(name));
}

/** Whether `exclude` names a stored column, by any name that it has had. */
export function isStoredExcluded({ table, raw }: Pick<Landing, "table" | "raw">, storedName: string): boolean {
  return [storedName, storedName.split(WAS, 1)[0] ?? ""].some((rawName) => {
    const known = raw.state?.ledger.find((column) => column.rawName === rawName);
    return !OUR_COLUMNS.includes(storedName) && matchesAny(table.exclude, known ?? { name: rawName, rawName });
  });
}

export function warnOfExcluded(landing: Landing): void {
  const purged = landing.raw.state?.purged ?? [];
  const names = dataColumns(landing)
    .map(({ name }) => name)
    .filter((name) => isStoredExcluded(landing, name) && !purged.includes(name));
  if (names.length === 0) return;
  landing.report.warn(
    `Stored before it was excluded: ${names.join(", ")}. To erase: tsdbt purge ${landing.table.name}`,
  );
}
