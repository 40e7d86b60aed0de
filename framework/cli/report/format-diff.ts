import type { Secrets } from "../../errors/secrets.ts";
import type { DiffColumn, DiffReport, DiffSide } from "../../reconcile/diff-report.ts";
import { plainLine } from "./plain-text.ts";
import { formatTable } from "./table.ts";

const figure = (count: number): string => count.toLocaleString("en-US");
const keyText = (key: readonly string[]): string => (key.length === 1 ? key.join("") : `(${key.join(", ")})`);
const pairName = ({ a, b }: Pick<DiffColumn, "a" | "b">): string =>
  a.name === b.name ? a.name : `${a.name} = ${b.name}`;

/** Quotes show what the eye would miss: outer spaces, an empty text, the word null. */
function valueText(value: string | null): string | null {
  return value !== null && /^$|^\s|\s$|^null$/.test(value) ? JSON.stringify(value) : value;
}

function sideLine(letter: string, side: DiffSide): string {
  const rows = `${figure(side.rows)} ${side.current_rows_only ? "current " : ""}row${side.rows === 1 ? "" : "s"}`;
  return `${letter}: ${side.name} (${side.relation}), ${rows}`;
}

function rowCounts({ a, b, ...report }: DiffReport): string[][] {
  const row = (label: string, count: number, keys: readonly string[][] = []): string[] => [
    label,
    figure(count),
    keys.map(keyText).join(", "),
  ];
  return [
    row("in both", report.in_both),
    row("  the same", report.same),
    row("  different", report.differ, report.differing_keys),
    row("only in a", a.only, a.only_keys),
    row("only in b", b.only, b.only_keys),
    ...(a.without_key > 0 ? [row("null key in a", a.without_key)] : []),
    ...(b.without_key > 0 ? [row("null key in b", b.without_key)] : []),
  ];
}

function notes(report: DiffReport): string[] {
  const retyped = [...report.key, ...report.columns].filter(({ a, b }) => a.type !== b.type);
  const respelled = report.columns.filter((column) => column.case_or_space > 0);
  const lists: [string, string[]][] = [
    ["Columns only in a", report.a.unmatched_columns.map(({ name }) => name)],
    ["Columns only in b", report.b.unmatched_columns.map(({ name }) => name)],
    ["Types differ", retyped.map((pair) => `${pairName(pair)} (${pair.a.type}, ${pair.b.type})`)],
    [
      "Different only in case or spaces, which --normalize allows",
      respelled.map((column) => `${pairName(column)} (${figure(column.case_or_space)})`),
    ],
    ["Keys that repeat, whose rows were paired off", report.repeated_keys > 0 ? [figure(report.repeated_keys)] : []],
  ];
  return lists.filter(([, items]) => items.length > 0).map(([label, items]) => `${label}: ${items.join(", ")}`);
}

export function formatDiff(report: DiffReport, secrets: Secrets): string {
  const lines = (...texts: string[]): string[] => texts.map((text) => plainLine(text, secrets));
  const table = (columns: string[], rows: (string | null)[][]): string[] =>
    rows.length > 0 ? formatTable({ columns, rows }, secrets) : [];
  const blocks = [
    lines(sideLine("a", report.a), sideLine("b", report.b), `key: ${report.key.map(pairName).join(", ")}`),
    table(["rows", "count", "first keys"], rowCounts(report)),
    table(
      ["column", "same", "different", "null in a", "null in b"],
      report.columns.map((it) => [pairName(it), ...[it.same, it.differ, it.null_in_a, it.null_in_b].map(figure)]),
    ),
    table(
      ["commonest differences", "a", "b", "rows", "such as"],
      report.columns.flatMap((column) =>
        column.commonest.map((it) => [
          pairName(column),
          valueText(it.a),
          valueText(it.b),
          figure(it.count),
          keyText(it.key),
        ]),
      ),
    ),
    lines(...notes(report)),
    report.identical ? ["No differences."] : [],
  ];
  return blocks.flatMap((block) => (block.length > 0 ? block.join("\n") : [])).join("\n\n");
}
