type Figure = number | null | undefined;

export const MISSING = "–";

export function formatCount(count: Figure): string {
  return count?.toLocaleString("en-US", { maximumFractionDigits: 0 }) ?? MISSING;
}

/** Rounding never turns a few into none, or nearly all into all. */
export function formatShare(share: Figure): string {
  if (share === null || share === undefined) return MISSING;
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return `${(share * 100).toFixed(1)}%`;
}

/** Takes an ISO date, and keeps its day in every time zone. */
export function formatDate(date: string | null): string {
  if (date === null) return MISSING;
  return new Date(date.slice(0, 10)).toLocaleDateString("en-US", { dateStyle: "medium", timeZone: "UTC" });
}

export function shareOf(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

export function sumOf<Row>(rows: readonly Row[], value: (row: Row) => Figure): number {
  return rows.reduce((sum, row) => sum + (value(row) ?? 0), 0);
}
