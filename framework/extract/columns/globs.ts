import type { SnapshotColumn } from "../snapshot.ts";
import { plainName } from "./raw-name.ts";

export type ColumnNames = Pick<SnapshotColumn, "name" | "rawName" | "partOf">;

/** Whether a glob (`*` and `?`, any letter case) matches any of a column's names. */
export function matchesGlob(glob: string, { name, rawName, partOf = name }: ColumnNames): boolean {
  const pattern = glob
    .replace(/[\\^$.+()[\]{}|]/g, "\\$&")
    .replace(/\*+/g, ".*")
    .replaceAll("?", ".");
  const expression = new RegExp(`^${pattern}$`, "isu");
  return [rawName, name, plainName(name), partOf, plainName(partOf)].some((each) => expression.test(each));
}

export function matchesAny(globs: readonly string[], column: ColumnNames): boolean {
  return globs.some((glob) => matchesGlob(glob, column));
}
