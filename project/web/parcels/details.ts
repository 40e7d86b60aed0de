import { button, type Child, element, swatch } from "../shared/dom.ts";
import { formatCount } from "../shared/format.ts";
import { factList } from "../shared/popups.ts";
import type { Finding } from "./data.ts";
import { findKind, type Kind } from "./kinds.ts";

const MAX_IN_POPUP = 20;
export const MAX_IN_LIST = 12;

function describe(finding: Finding, kinds: readonly Kind[]): HTMLElement {
  const { label, colour } = findKind(kinds, finding.finding_kind);
  const { area_sqft: area } = finding;
  return element(
    "article",
    {},
    element("h3", {}, swatch(colour), label),
    finding.detail && element("p", {}, finding.detail),
    factList({
      Parcel: finding.parcel_uid ?? "no id",
      Address: finding.address,
      County: finding.county_name,
      Area: area === undefined ? undefined : `${formatCount(area)} sq ft`,
      Shape: `the ${finding.geom_source}'s`,
    }),
  );
}

export function popupContent(findings: readonly Finding[], kinds: readonly Kind[]): HTMLElement[] {
  const shown = findings.slice(0, MAX_IN_POPUP).map((finding) => describe(finding, kinds));
  if (findings.length === 1) return shown;
  const cut = findings.length > MAX_IN_POPUP ? `; these are the first ${MAX_IN_POPUP}` : "";
  return [element("p", { class: "quiet" }, `${formatCount(findings.length)} findings here${cut}`), ...shown];
}

/** The way to a popup without a pointer. `findings` come nearest the centre first. */
export function inViewList(
  findings: readonly Finding[],
  kinds: readonly Kind[],
  open: (finding: Finding) => void,
): Child[] {
  const items = findings.slice(0, MAX_IN_LIST).map((finding) => {
    const { label, colour } = findKind(kinds, finding.finding_kind);
    const name = finding.address ?? finding.parcel_uid ?? "No id or address";
    const text = element("span", {}, name, element("small", {}, label));
    return element(
      "li",
      {},
      button({ "data-finding": finding.finding_id }, () => open(finding), swatch(colour), text),
    );
  });
  return [
    element("h2", {}, "Nearest the map's centre"),
    items.length > 0
      ? element("ul", {}, ...items)
      : element("p", { class: "quiet" }, "No finding is in view. Zoom out, or choose a county."),
  ];
}
