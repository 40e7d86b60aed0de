import { byId, element, fill } from "../shared/dom.ts";
import { formatCount, sumOf } from "../shared/format.ts";
import type { Bin, Figures } from "./data.ts";
import { formatShortDollars } from "./money.ts";

const BINS_PER_TICK = 10;

function histogram(bins: readonly Bin[], top: number): HTMLElement {
  const columns = bins.map(({ lower_bound: lower, upper_bound: upper, property_count: count }, index) => {
    const text = `${formatShortDollars(lower)} up to ${formatShortDollars(upper)}: ${formatCount(count)}`;
    const bar = element("span", { class: "bar" });
    bar.style.height = count > 0 ? `max(1px, ${(100 * count) / top}%)` : "0";
    const tick = `${formatShortDollars(lower)}${index === bins.length - 1 ? "+" : ""}`;
    return element(
      "li",
      { title: text, "aria-label": text, ...(index % BINS_PER_TICK === 0 && { "data-tick": tick }) },
      bar,
    );
  });
  const axis = [top, top / 2, 0].map((count) => element("span", {}, formatCount(count)));
  return element(
    "div",
    { class: "histogram" },
    element("div", { "aria-hidden": "true" }, ...axis),
    element("ol", {}, ...columns),
  );
}

/** Both charts have one scale in all years, so that their bars can be compared. */
export function showCharts({ modelBins, cityBins }: Figures): void {
  const most = Math.max(2, ...[...modelBins, ...cityBins].map((bin) => bin.property_count));
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(most / 4)));
  const top = Math.ceil(most / unit) * unit;
  const total = (bins: readonly Bin[]): string => `${formatCount(sumOf(bins, (bin) => bin.property_count))} properties`;
  fill(
    byId("model-chart"),
    element(
      "figcaption",
      {},
      element("strong", {}, "Model values"),
      element("span", { class: "quiet" }, total(modelBins)),
    ),
    histogram(modelBins, top),
  );

  const years = [...new Set(cityBins.map((bin) => bin.tax_year))].sort((a, b) => b - a);
  const picker = element("select", {}, ...years.map((year) => element("option", {}, String(year))));
  const [count, chart] = [element("span", { class: "quiet" }), element("div")];
  const showYear = (): void => {
    const bins = cityBins.filter((bin) => String(bin.tax_year) === picker.value);
    fill(count, total(bins));
    fill(chart, histogram(bins, top));
  };
  picker.addEventListener("change", showYear);
  const title = element("label", {}, element("strong", {}, "The city's values in tax year "), picker);
  fill(byId("city-chart"), element("figcaption", {}, title, count), chart);
  showYear();
}
