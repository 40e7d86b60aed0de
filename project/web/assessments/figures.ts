import type { Card } from "../shared/cards.ts";
import { formatCount, formatDate, formatShare, MISSING } from "../shared/format.ts";
import { aside, dataTable, type TableColumn } from "../shared/table.ts";
import type { Figures, StudyRow } from "./data.ts";
import { formatChange, formatEstimate, formatShortDollars } from "./money.ts";

function rowOf({ study }: Figures, valuer: StudyRow["valuer"], decile: number | null): StudyRow | undefined {
  return study.find((row) => row.valuer === valuer && row.price_decile === decile);
}

export function headlinesOf(figures: Figures): Card[] {
  const { summary } = figures;
  const [model, city] = [rowOf(figures, "model", null), rowOf(figures, "official", null)];
  return [
    { label: "Properties valued", value: formatCount(summary.valued), note: `of ${formatCount(summary.properties)}` },
    {
      label: "Median model value",
      value: formatEstimate(summary.median_value),
      note: `on ${formatDate(summary.valued_on)}`,
    },
    {
      label: "Median city value",
      value: formatEstimate(summary.median_tax_year_value),
      note: `in tax year ${summary.tax_year ?? MISSING}`,
    },
    { label: "Median change", value: formatChange(summary.median_change), note: "from city to model" },
    {
      label: "Median error",
      value: formatShare(model?.median_error),
      note: `the city's is ${formatShare(city?.median_error)}`,
    },
    {
      label: "Sold within range",
      value: formatShare(model?.interval_coverage),
      note: `of ${formatCount(model?.sales ?? 0)} held-out sales`,
    },
  ];
}

export function studyTable(figures: Figures): HTMLElement {
  const pair = (title: string, format: (row: StudyRow) => string): TableColumn<StudyRow>[] =>
    (["model", "official"] as const).map((valuer) => ({
      title: `${title}, ${valuer === "model" ? "model" : "city"}`,
      cell({ price_decile: decile }) {
        const row = rowOf(figures, valuer, decile);
        return row ? format(row) : MISSING;
      },
    }));
  const rows = figures.study.filter((row) => row.valuer === "model");
  return dataTable({
    label: "Ratio study",
    columns: [
      {
        title: "Price",
        cell: (row) => [
          row.price_decile === null ? "All sales" : `Decile ${row.price_decile}`,
          aside(`${formatShortDollars(row.lowest_price)} to ${formatShortDollars(row.highest_price)}`),
        ],
      },
      { title: "Sales", cell: (row) => formatCount(row.sales) },
      ...pair("Median ratio", (row) => row.median_ratio.toFixed(3)),
      ...pair("COD", (row) => row.cod.toFixed(1)),
      ...pair("PRD", (row) => row.prd.toFixed(3)),
    ],
    groups: [{ rows: rows.sort((a, b) => (a.price_decile ?? 0) - (b.price_decile ?? 0)) }],
  });
}
