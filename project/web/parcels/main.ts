import { readSetting, writeSetting } from "../shared/address.ts";
import { cardList } from "../shared/cards.ts";
import { choice, legend } from "../shared/controls.ts";
import { byId, fill } from "../shared/dom.ts";
import { formatCount, sumOf } from "../shared/format.ts";
import { type Bounds, fitTo } from "../shared/map.ts";
import { showSampleNotice, startPage } from "../shared/page.ts";
import { addCountyMarkers } from "./county-markers.ts";
import { boundsOf, type Figures, figuresOf, loadFigures } from "./data.ts";
import { createFindingsMap } from "./findings-map.ts";
import { headlinesOf } from "./headlines.ts";
import { type Kind, kindsOf } from "./kinds.ts";
import { countyTable, fieldTable, scorecardTable } from "./tables.ts";

const WASHINGTON: Bounds = [-124.8, 45.5, -116.9, 49];

function showFigures(figures: Figures): void {
  fill(byId("headlines"), cardList(headlinesOf(figures.counties)));
  fill(byId("counties"), countyTable(figures));
  fill(byId("scorecard"), scorecardTable(figures));
  fill(byId("fields"), fieldTable(figures));
  const unmapped = sumOf(figures.counts, (row) => row.findings - row.mapped);
  fill(byId("unmapped"), unmapped > 0 && `Counted, but with no shape to draw: ${formatCount(unmapped)}.`);
}

function showLegend({ counts }: Figures, kinds: readonly Kind[], hidden: Set<string>, onChange: () => void): void {
  const entries = kinds.map((kind) => ({
    ...kind,
    count: formatCount(sumOf(counts, (row) => (row.finding_kind === kind.name ? row.findings : 0))),
    isOn: !hidden.has(kind.name),
    onToggle(isOn: boolean) {
      if (isOn) hidden.delete(kind.name);
      else hidden.add(kind.name);
      writeSetting("hide", [...hidden].join("."));
      onChange();
    },
  }));
  fill(byId("legend"), legend("Findings", entries));
}

startPage(async () => {
  const all = await loadFigures();
  const isSample = all.counties.some((county) => county.is_sample);
  if (isSample) showSampleNotice("Washington");
  const kinds = kindsOf(all.counts);
  const hidden = new Set(readSetting("hide")?.split("."));
  let county = all.counties.find((it) => it.county_fips === readSetting("county"))?.county_fips ?? "";
  const area = (): Bounds => boundsOf(figuresOf(all, county).counties) ?? WASHINGTON;
  // The figures do not wait for the map, and stand without it.
  let filterMap = (): void => {};
  let fitMap = (): void => {};

  const showCounty = (): void => {
    showFigures(figuresOf(all, county));
    showLegend(figuresOf(all, county), kinds, hidden, () => filterMap());
  };
  const options = all.counties.map((it) => ({ value: it.county_fips, label: it.county_name }));
  const picker = choice("County", [{ value: "", label: "All counties" }, ...options], county, (fips) => {
    county = fips;
    writeSetting("county", fips);
    showCounty();
    filterMap();
    fitMap();
  });
  fill(byId("county"), picker);
  showCounty();

  // Sample counties are small patches far apart, which seen together are specks.
  const firstPatch = isSample && county === "" ? boundsOf(all.counties.slice(0, 1)) : undefined;
  const findings = await createFindingsMap(kinds, { county, hidden }, firstPatch ?? area());
  if (findings === undefined) return;
  const showMarkers = addCountyMarkers(findings.map, (fips) => {
    [...picker.querySelectorAll("input")].find((input) => input.value === fips)?.click();
    findings.map.getCanvas().focus({ preventScroll: true });
  });
  filterMap = () => {
    findings.filter({ county, hidden });
    showMarkers(figuresOf(all, county), hidden);
  };
  fitMap = () => fitTo(findings.map, area());
  filterMap();
});
