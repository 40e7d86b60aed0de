import type { CatalogColumn } from "../database/catalog.ts";
import { quoteRelation } from "../database/quote.ts";
import type { ColumnPair, Matching } from "./diff-columns.ts";
import type { DiffInput } from "./diff-inputs.ts";
import type { DiffAnswer } from "./diff-sql.ts";
import type { FieldStatus, RecordStatus } from "./reconciliation.ts";

interface Column {
  readonly name: string;
  readonly type: string;
}

export interface DiffSide {
  readonly name: string;
  readonly relation: string;
  readonly current_rows_only: boolean;
  readonly rows: number;
  /** Rows whose key the other side lacks, or has fewer times. */
  readonly only: number;
  readonly only_keys: readonly string[][];
  readonly without_key: number;
  readonly unmatched_columns: readonly Column[];
}

export interface DiffColumn {
  readonly a: Column;
  readonly b: Column;
  readonly same: number;
  readonly differ: number;
  readonly null_in_a: number;
  readonly null_in_b: number;
  /** How many of those three would be the same under `--normalize`. */
  readonly case_or_space: number;
  readonly commonest: readonly { a: string | null; b: string | null; count: number; key: string[] }[];
}

/** As `--output json` prints it. */
export interface DiffReport {
  readonly identical: boolean;
  readonly a: DiffSide;
  readonly b: DiffSide;
  readonly key: readonly { readonly a: Column; readonly b: Column }[];
  readonly in_both: number;
  readonly same: number;
  readonly differ: number;
  readonly differing_keys: readonly string[][];
  readonly repeated_keys: number;
  readonly columns: readonly DiffColumn[];
}

interface Compared {
  readonly a: DiffInput;
  readonly b: DiffInput;
  readonly keys: readonly ColumnPair[];
  readonly matching: Matching;
}

const columnOf = ({ name, type }: CatalogColumn): Column => ({ name, type });
const pairOf = ({ a, b }: ColumnPair): { a: Column; b: Column } => ({ a: columnOf(a), b: columnOf(b) });

function columnReport(pair: ColumnPair, place: number, inBoth: number, answer: DiffAnswer): DiffColumn {
  const counts = answer.counts.filter((row) => row.place === place);
  const count = (status: FieldStatus): number => counts.find((row) => row.status === status)?.count ?? 0;
  return {
    ...pairOf(pair),
    same: counts.reduce((left, row) => left - row.count, inBoth),
    differ: count("disagree"),
    null_in_a: count("ours_absent"),
    null_in_b: count("theirs_absent"),
    case_or_space: counts.reduce((sum, row) => sum + row.respelled, 0),
    commonest: answer.commonest
      .filter((row) => row.place === place)
      .map(({ a, b, count, key }) => ({ a, b, count, key })),
  };
}

export function reportOf({ a, b, keys, matching }: Compared, answer: DiffAnswer): DiffReport {
  const records = (status: RecordStatus): { count: number; keys: string[][] } =>
    answer.records.find((row) => row.status === status) ?? { count: 0, keys: [] };
  const [same, differ] = [records("both_match"), records("both_differ")];
  const inBoth = same.count + differ.count;
  const side = (input: DiffInput, name: "ours" | "theirs", unmatched: readonly CatalogColumn[]): DiffSide => {
    const [only, withoutKey] = [records(`${name}_only`), records(`${name}_unidentified`)];
    return {
      name: input.name,
      relation: quoteRelation(input.relation),
      current_rows_only: input.isCurrentOnly,
      rows: inBoth + only.count + withoutKey.count,
      only: only.count,
      only_keys: only.keys,
      without_key: withoutKey.count,
      unmatched_columns: unmatched.map(columnOf),
    };
  };
  const sides = { a: side(a, "ours", matching.onlyInA), b: side(b, "theirs", matching.onlyInB) };
  return {
    identical: Object.values(sides).every((it) => it.rows === same.count && it.unmatched_columns.length === 0),
    ...sides,
    key: keys.map(pairOf),
    in_both: inBoth,
    same: same.count,
    differ: differ.count,
    differing_keys: differ.keys,
    repeated_keys: answer.repeated,
    columns: matching.pairs.map((pair, place) => columnReport(pair, place, inBoth, answer)),
  };
}
