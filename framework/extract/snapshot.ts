import type { Column, Description } from "./source.ts";

/** A published column and what became of it. */
export interface SnapshotColumn extends Column {
  /** Its name in the raw table. */
  readonly rawName: string;
  /** `held`: new on a table with exclusions, and not fetched until accepted. Only `loaded` columns are stored. */
  readonly status: "loaded" | "excluded" | "held";
}

/** What a publisher offered at one load. */
export interface SchemaSnapshot extends Omit<Description, "columns" | "openEnded"> {
  readonly columns: readonly SnapshotColumn[];
}
