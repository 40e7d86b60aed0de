import type { Column } from "../extract/source.ts";

/** A column that a staging model may read. */
export interface RawColumn extends Omit<Column, "type"> {
  readonly rawName: string;
  /** As `format_type` prints it, though a shape is plain `geometry`. */
  readonly type: string;
}

/** All that is known of a source table when its staging model is written. */
export interface RawTable {
  readonly columns: readonly RawColumn[];
  /** Raw names of the columns that should identify a row. */
  readonly key: readonly string[];
  /** It holds closed versions beside the current rows. */
  readonly hasHistory: boolean;
  /** An extract writes it, so it has `_loaded_at`. */
  readonly isExtracted: boolean;
  readonly description: string;
  /** For text columns that were profiled, by raw name. */
  readonly casts: ReadonlyMap<string, TextCast>;
}

/** What a column's text turned out to hold: how to read it, or why it is left alone. */
export type TextCast = { readonly read: (column: string) => string } | { readonly doubt: string };
