import type { Secrets } from "../../errors/secrets.ts";
import type { RowSample } from "../../events.ts";
import { plainLine } from "./plain-text.ts";

/** Geometries and documents would otherwise fill the screen. */
const MAX_CELL_LENGTH = 60;

export function formatTable({ columns, rows }: RowSample, secrets: Secrets): string[] {
  const cells = [columns, ...rows].map((row) =>
    row.map((value) => {
      // Secrets go first: one that was cut short would not be recognised.
      const text = value === null ? "null" : plainLine(value, secrets);
      return text.length > MAX_CELL_LENGTH ? `${text.slice(0, MAX_CELL_LENGTH - 1).replace(/\p{Cs}$/u, "")}…` : text;
    }),
  );
  const widths = columns.map((_, index) => cells.reduce((widest, row) => Math.max(widest, row[index]?.length ?? 0), 1));
  cells.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  return cells.map((row) => `| ${row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join(" | ")} |`);
}
