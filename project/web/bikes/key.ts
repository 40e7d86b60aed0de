import { element, swatch } from "../shared/dom.ts";
import { QUALITIES, SEVERITIES } from "./themes.ts";

export function lineSample(colour: string, width: number, style = "solid"): HTMLElement {
  const node = element("span", { class: "line", "aria-hidden": "true" });
  node.style.borderTop = `${width}px ${style} ${colour}`;
  return node;
}

/** What the shades within the crash and bikeway layers mean. */
export function colourKey(): HTMLElement[] {
  const list = (title: string, items: [HTMLElement, string][]): HTMLElement[] => [
    element("h2", {}, title),
    element("ul", { class: "key" }, ...items.map((item) => element("li", {}, ...item))),
  ];
  return [
    ...list(
      "Crashes, when zoomed in",
      Object.values(SEVERITIES).map(({ colour, label }) => [swatch(colour), label]),
    ),
    ...list(
      "Bikeways",
      Object.values(QUALITIES).map(({ colour, width, label }) => [lineSample(colour, width), label]),
    ),
  ];
}
