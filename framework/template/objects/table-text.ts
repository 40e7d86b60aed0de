import { Decimal } from "../values/decimal.ts";
import { toText } from "../values/text.ts";
import { isInt, type Value } from "../values/value.ts";

interface Limits {
  readonly rows: number;
  readonly columns: number;
  /** Characters in a cell. */
  readonly width: number;
}

const ELLIPSIS = "...";

/** A result as a Markdown table, with numbers aligned to the right. */
export function tableText(
  names: readonly string[],
  rows: readonly (readonly Value[])[],
  limits: Limits = { rows: Infinity, columns: Infinity, width: Infinity },
): string {
  const cellText = (value: Value): string => {
    const text = value === null ? "" : toText(value).replaceAll("\n", "↵");
    return text.length > limits.width ? text.slice(0, limits.width - ELLIPSIS.length) + ELLIPSIS : text;
  };
  const shown = [names, ...rows.slice(0, limits.rows)];
  if (rows.length > limits.rows) shown.push(names.map(() => ELLIPSIS));
  const lines = shown.map((row) => [
    ...row.slice(0, limits.columns).map(cellText),
    ...(names.length > limits.columns ? [ELLIPSIS] : []),
  ]);
  const layout = (lines[0] ?? []).map((_, index) => ({
    width: lines.reduce((width, line) => Math.max(width, line[index]?.length ?? 0), 1),
    isNumeric: rows.some((row) => isInt(row[index]) || row[index] instanceof Decimal),
  }));
  const rule = layout.map(({ width }) => "-".repeat(width));
  return lines
    .toSpliced(1, 0, rule)
    .map((line) => {
      const cells = layout.map(({ width, isNumeric }, index) =>
        line[index]?.[isNumeric ? "padStart" : "padEnd"](width),
      );
      return `| ${cells.join(" | ")} |`;
    })
    .join("\n");
}
