import type { TextRow } from "../../database/connection.ts";

const SHOWN_ROWS = 20;

/** The rows of `these` that `those` lack, counting repeats. */
function surplus(these: readonly TextRow[], those: readonly TextRow[]): TextRow[] {
  const unmatched = new Map<string, number>();
  for (const key of those.map((row) => JSON.stringify(row))) unmatched.set(key, (unmatched.get(key) ?? 0) + 1);
  return these.filter((row) => {
    const key = JSON.stringify(row);
    const left = unmatched.get(key) ?? 0;
    unmatched.set(key, left - 1);
    return left <= 0;
  });
}

/** Quotes whatever could be mistaken for something else. */
function showValue(value: string | null | undefined): string {
  if (value === null || value === undefined) return "null";
  return /^$|^null$|^\s|\s$|[\n\r\t]/.test(value) ? JSON.stringify(value) : value;
}

function showRow(columns: readonly string[], row: TextRow): string {
  return columns.map((column, index) => `${column}: ${showValue(row[index])}`).join(", ");
}

function showChange(columns: readonly string[], expected: TextRow, actual: TextRow): string[] {
  const same = columns.flatMap((column, index) =>
    expected[index] === actual[index] ? [`${column}: ${showValue(actual[index])}`] : [],
  );
  const changes = columns.flatMap((column, index) =>
    expected[index] === actual[index]
      ? []
      : [`    ${column}: expected ${showValue(expected[index])}, got ${showValue(actual[index])}`],
  );
  return [`different row  ${same.join(", ")}`.trimEnd(), ...changes];
}

/** Takes from `candidates` the row most like `row`, if they agree in at least `least` columns. */
function takeNearest(row: TextRow, candidates: TextRow[], least: number): TextRow | undefined {
  const scores = candidates.map((candidate) => candidate.filter((value, index) => value === row[index]).length);
  const best = scores.reduce((most, score) => Math.max(most, score), -1);
  return best >= least ? candidates.splice(scores.indexOf(best), 1)[0] : undefined;
}

export interface Difference {
  /** How many rows are different, missing or unexpected. */
  readonly count: number;
  readonly lines: string[];
}

/** Compares rows in any order. A missing row and an unexpected one that are alike are shown as one that differs. */
export function differenceOf(
  columns: readonly string[],
  expected: readonly TextRow[],
  actual: readonly TextRow[],
): Difference {
  const missing = surplus(expected, actual);
  const unexpected = surplus(actual, expected);
  const least = missing.length === 1 && unexpected.length === 1 ? 0 : Math.ceil(columns.length / 2);
  const entries = missing.map((row) => {
    const nearest = takeNearest(row, unexpected, least);
    return nearest ? showChange(columns, row, nearest) : [`missing row    ${showRow(columns, row)}`];
  });
  for (const row of unexpected) entries.push([`unexpected row ${showRow(columns, row)}`]);
  const more = entries.length > SHOWN_ROWS ? [`and ${entries.length - SHOWN_ROWS} more`] : [];
  return { count: entries.length, lines: [...entries.slice(0, SHOWN_ROWS).flat(), ...more] };
}
