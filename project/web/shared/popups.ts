import { type LngLatLike, type MapGeoJSONFeature, type Map as MapLibre, type Point, Popup } from "maplibre-gl";
import { element } from "./dom.ts";

/** A fingertip is wider than a sliver of land. */
const REACH_PIXELS = 8;

/** The facts that have a value. */
export function factList(facts: Readonly<Record<string, string | undefined>>): HTMLElement {
  const rows = Object.entries(facts).flatMap(([name, value]) =>
    value === undefined ? [] : [element("dt", {}, name), element("dd", {}, value)],
  );
  return element("dl", { class: "facts" }, ...rows);
}

/** Tiles cut a feature into pieces, and several layers may draw it. */
export function distinctBy(property: string, features: readonly MapGeoJSONFeature[]): MapGeoJSONFeature[] {
  return [...new Map(features.map((feature) => [feature.properties[property], feature])).values()];
}

export function onFeatureClick(
  map: MapLibre,
  layers: string[],
  handle: (features: MapGeoJSONFeature[], at: LngLatLike) => void,
): void {
  const featuresAt = (point: Point): MapGeoJSONFeature[] => {
    const under = map.queryRenderedFeatures(point, { layers });
    if (under.length > 0) return under;
    const corner = (by: number): [number, number] => [point.x + by, point.y + by];
    return map.queryRenderedFeatures([corner(-REACH_PIXELS), corner(REACH_PIXELS)], { layers });
  };
  map.on("mousemove", ({ point }) => (map.getCanvas().style.cursor = featuresAt(point).length > 0 ? "pointer" : ""));
  map.on("click", ({ point, lngLat }) => handle(featuresAt(point), lngLat));
}

/** The map's one popup. It takes the focus; Escape closes it and gives the focus back. */
export class MapPopup {
  private readonly map: MapLibre;
  private popup: Popup | undefined;

  constructor(map: MapLibre) {
    this.map = map;
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
  }

  get isOpen(): boolean {
    return this.popup?.isOpen() ?? false;
  }

  open(at: LngLatLike, content: readonly HTMLElement[], onClose: () => void): void {
    this.close();
    const opener = document.activeElement;
    const body = element("div", { class: "popup", role: "dialog", "aria-label": "Details", tabindex: "0" }, ...content);
    const popup = new Popup({ maxWidth: "none", offset: 10, closeOnClick: false, focusAfterOpen: false });
    popup.on("close", () => {
      const target = opener instanceof HTMLElement && opener.isConnected ? opener : this.map.getCanvas();
      if (document.activeElement === document.body) target.focus({ preventScroll: true });
      onClose();
    });
    this.popup = popup.setLngLat(at).setDOMContent(body).addTo(this.map);
    body.focus({ preventScroll: true });
    this.bringIntoView(popup.getElement());
  }

  close(): void {
    this.popup?.remove();
    this.popup = undefined;
  }

  /** On a narrow screen, no side of the point may have room. */
  private bringIntoView(node: HTMLElement): void {
    const container = this.map.getContainer();
    const [box, frame] = [node.getBoundingClientRect(), container.getBoundingClientRect()];
    const beyond = (low: number, high: number): number => Math.min(low - 4, 0) || Math.max(high + 4, 0);
    const x = beyond(box.left - frame.left, box.right - frame.right);
    const y = beyond(box.top - frame.top, box.bottom - frame.bottom);
    if (x !== 0 || y !== 0) this.map.panBy([x, y], { animate: false });
    container.scrollIntoView({ block: "nearest" });
  }
}
