import { type Child, element } from "../shared/dom.ts";
import { formatCount, formatDate } from "../shared/format.ts";
import { factList } from "../shared/popups.ts";
import type { Details, Summary } from "./data.ts";
import { formatChange, formatDollars, formatEstimate } from "./money.ts";

const REASONS: Readonly<Record<string, string>> = {
  not_residential: "The model values only homes and mixed-use buildings.",
  no_livable_area: "The city's record has no livable area.",
  no_location: "The city's record has no location.",
  too_few_sales: "There are too few recent sales to learn from.",
};

function valuationOf({ value, low, high, change, unvalued_reason: reason }: Details, summary: Summary): HTMLElement {
  const lines =
    value === null
      ? [element("strong", {}, "No model value"), element("p", {}, REASONS[reason ?? ""] ?? reason)]
      : [
          element("strong", {}, formatEstimate(value)),
          change !== null && element("span", {}, ` ${formatChange(change)} on tax year ${summary.tax_year}`),
          element("p", {}, `Model value, likely from ${formatEstimate(low)} to ${formatEstimate(high)}`),
        ];
  return element("div", { class: "valuation" }, ...lines);
}

function historyOf({ history }: Details): HTMLElement {
  if (history === null) return element("p", { class: "quiet" }, "The city has no assessment history for it.");
  const highest = Math.max(1, ...history.map(([, value]) => value));
  const rows = history.toReversed().map(([year, value]) => {
    const bar = element("span", { class: "bar" });
    bar.style.width = `${(100 * value) / highest}%`;
    const cells = [element("td", { "aria-hidden": "true" }, bar), element("td", {}, formatDollars(value))];
    return element("tr", {}, element("th", { scope: "row" }, String(year)), ...cells);
  });
  return element("table", { class: "history" }, element("caption", {}, "The city's value by tax year"), ...rows);
}

export function propertyPanel(property: Details, summary: Summary): Child[] {
  const { livable_area: area, year_built: built, sale_date: soldOn } = property;
  return [
    element("h3", {}, property.address),
    valuationOf(property, summary),
    factList({
      "OPA number": property.key,
      Category: property.category ?? undefined,
      Building:
        [area && `${formatCount(area)} sq ft`, built && `built ${built}`].filter(Boolean).join(", ") || undefined,
      "Last sale": soldOn === null ? undefined : `${formatDollars(property.sale_price)} on ${formatDate(soldOn)}`,
    }),
    historyOf(property),
  ];
}
