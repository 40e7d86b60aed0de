import {
  type LayerSpecification,
  Map as MapLibre,
  NavigationControl,
  ScaleControl,
  setWorkerUrl,
  type SourceSpecification,
} from "maplibre-gl";
import { readSetting, writeSetting } from "./address.ts";
import { addBasemapControl } from "./basemap.ts";
import { element, fill } from "./dom.ts";
import { loadJson, showNotice } from "./page.ts";

export type Bounds = [west: number, south: number, east: number, north: number];

export interface MapContent {
  /** What the map shows, for screen readers. */
  readonly label: string;
  readonly bounds: Bounds;
  readonly sources: Readonly<Record<string, SourceSpecification>>;
  /** Text would need fonts from a server; use markers for labels. */
  readonly layers: readonly LayerSpecification[];
}

const BACKGROUND = "#f3f1ea";
const FIT = { padding: { top: 48, bottom: 24, left: 72, right: 72 }, maxZoom: 17 };

/** A `tiles` export as a source. Its address is made absolute, since the worker has no page to start from. */
export async function tileSource(folder: string): Promise<SourceSpecification> {
  const { minzoom, maxzoom, bounds } = await loadJson<{ minzoom: number; maxzoom: number; bounds?: Bounds }>(
    `${folder}/tiles.json`,
  );
  const tiles = [`${new URL(folder, location.href).href}/{z}/{x}/{y}.pbf`];
  return { type: "vector", tiles, minzoom, maxzoom, ...(bounds && { bounds }) };
}

export function fitTo(map: MapLibre, bounds: Bounds): void {
  map.fitBounds(bounds, { ...FIT, duration: 700 });
}

function restoreView(map: MapLibre): void {
  const [zoom = Number.NaN, lat = Number.NaN, lng = Number.NaN] = readSetting("view")?.split("_").map(Number) ?? [];
  if (Number.isFinite(zoom + lng) && Math.abs(lat) <= 90) map.jumpTo({ zoom, center: [lng, lat] });
  map.on("moveend", () => {
    const center = map.getCenter();
    writeSetting("view", [map.getZoom().toFixed(2), center.lat.toFixed(6), center.lng.toFixed(6)].join("_"));
  });
}

/** An empty tile has no file: hosts answer 404, or 403 if they may not list. Any other failure hides features. */
function reportLostTiles(map: MapLibre, sources: readonly string[]): void {
  let notice: HTMLElement | undefined;
  map.on("error", (event) => {
    const { sourceId, error } = event as { sourceId?: string; error: { status?: number; message: string } };
    if (error.status === 403 || (sourceId !== undefined && !sources.includes(sourceId))) return;
    notice ??= showNotice("error", "Part of the map did not load.", error.message);
  });
}

function start(container: HTMLElement, { label, bounds, sources, layers }: MapContent): MapLibre {
  setWorkerUrl(new URL("map-worker.js", import.meta.url).href);
  const map = new MapLibre({
    container,
    style: {
      version: 8,
      sources,
      layers: [{ id: "background", type: "background", paint: { "background-color": BACKGROUND } }, ...layers],
    },
    bounds,
    fitBoundsOptions: FIT,
    maxZoom: 20,
    maxPitch: 0,
    attributionControl: { compact: false },
    dragRotate: false,
    // On a phone, one finger must still scroll the page.
    cooperativeGestures: matchMedia("(pointer: coarse)").matches,
    locale: { "Map.Title": `${label}. Arrow keys move it, and plus and minus zoom.` },
  });
  map.touchZoomRotate.disableRotation();
  map.keyboard.disableRotation();
  return map;
}

/** A map that needs nothing from outside its site. In a browser that cannot draw one, it says so and gives nothing. */
export async function createMap(container: HTMLElement, content: MapContent): Promise<MapLibre | undefined> {
  if (document.createElement("canvas").getContext("webgl2") === null) {
    fill(container, element("p", { class: "no-map" }, "This browser cannot draw the map, which needs WebGL 2."));
    return undefined;
  }
  const map = start(container, content);
  map.addControl(new NavigationControl({ showCompass: false }));
  map.addControl(new ScaleControl({ unit: "imperial" }));
  restoreView(map);
  reportLostTiles(map, Object.keys(content.sources));
  map.on("dataloading", () => container.setAttribute("aria-busy", "true"));
  map.on("movestart", () => container.setAttribute("aria-busy", "true"));
  map.on("idle", () => container.setAttribute("aria-busy", "false"));
  await map.once("style.load");
  addBasemapControl(map, content.layers[0]?.id);
  return map;
}
