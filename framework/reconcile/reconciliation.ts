export const SIDES = ["ours", "theirs"] as const;
export type Side = (typeof SIDES)[number];

export const COMPARISONS = ["text", "exact", "number", "geometry", "none"] as const;
export const MERGES = ["min", "max", "sum", "union"] as const;
export type Merge = (typeof MERGES)[number];

/** A value that each side gives by an SQL expression. */
export interface Paired extends Readonly<Record<Side, string>> {
  readonly name: string;
}

export interface Field extends Partial<Paired> {
  readonly name: string;
  /** `none` only carries the value along, and is the one kind that a side may lack. */
  readonly compare: (typeof COMPARISONS)[number];
  /** For `number`, and in metres for `geometry`. */
  readonly tolerance?: number;
  readonly merge?: Merge;
  /** The SQL condition under which a difference is expected. */
  readonly drift?: string;
  /** The SQL condition under which the two values mean different things. */
  readonly incomparable?: string;
}

/** `ours` and `theirs` are what follows `from`. */
export interface Reconciliation extends Readonly<Record<Side, string>> {
  readonly keys: readonly Paired[];
  readonly fields: readonly Field[];
  /** Makes one record of the rows that share a key. Without it they are paired off. */
  readonly merge?: "min" | "max";
  /** Whether a value that only one side has makes its record `both_differ`. */
  readonly gapsDiffer?: boolean;
}

export const RECORD_STATUSES = [
  "both_match",
  "both_differ",
  "ours_only",
  "theirs_only",
  "ours_unidentified",
  "theirs_unidentified",
] as const;
export type RecordStatus = (typeof RECORD_STATUSES)[number];

export type FieldStatus =
  | "agree"
  | "disagree"
  | "drift"
  | "incomparable"
  | "ours_absent"
  | "theirs_absent"
  | "both_null";
