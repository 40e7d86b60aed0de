import { LngLatBounds, type LngLatLike, type MapGeoJSONFeature, type Map as MapLibre } from "maplibre-gl";
import { byId, fill } from "../shared/dom.ts";
import { type Bounds, createMap, tileSource } from "../shared/map.ts";
import { distinctBy, MapPopup, onFeatureClick } from "../shared/popups.ts";
import type { Finding } from "./data.ts";
import { inViewList, popupContent } from "./details.ts";
import type { Kind } from "./kinds.ts";
import { CLICKABLE_LAYERS, findingLayers, SHAPES_FROM_ZOOM, type Shown } from "./layers.ts";

export type Filters = Omit<Shown, "selected">;

export interface FindingsMap {
  readonly map: MapLibre;
  filter(filters: Filters): void;
}

const CLOSE_ZOOM = SHAPES_FROM_ZOOM + 3;

const findingOf = (feature: MapGeoJSONFeature): Finding => feature.properties as Finding;

function centreOf({ geometry }: MapGeoJSONFeature): LngLatLike {
  const numbers = "coordinates" in geometry ? geometry.coordinates.flat(3) : [];
  const bounds = new LngLatBounds();
  for (let at = 0; at < numbers.length; at += 2) bounds.extend(numbers.slice(at, at + 2) as [number, number]);
  return bounds.getCenter();
}

/** Keeps the list of the findings nearest the centre up to date, and the focus where it was in it. */
function listFindings(
  map: MapLibre,
  popup: MapPopup,
  kinds: readonly Kind[],
  open: (finding: Finding, at: LngLatLike) => void,
): void {
  const list = byId("in-view");
  map.on("idle", () => {
    // While a popup is open the list stands still, so that closing it returns the reader to the same entry.
    if (popup.isOpen) return;
    const middle = map.project(map.getCenter());
    const places = new Map(
      distinctBy("finding_id", map.queryRenderedFeatures({ layers: CLICKABLE_LAYERS }))
        .map((feature) => ({ finding: findingOf(feature), at: centreOf(feature) }))
        .map((place) => ({ ...place, pixels: map.project(place.at).dist(middle) }))
        .sort((a, b) => a.pixels - b.pixels)
        .map(({ finding, at }) => [finding, at]),
    );
    const focused = list.querySelector<HTMLElement>(":focus")?.dataset.finding;
    fill(list, ...inViewList([...places.keys()], kinds, (finding) => open(finding, places.get(finding) as LngLatLike)));
    [...list.querySelectorAll("button")]
      .find((item) => item.dataset.finding === focused)
      ?.focus({ preventScroll: true });
  });
}

export async function createFindingsMap(
  kinds: readonly Kind[],
  filters: Filters,
  bounds: Bounds,
): Promise<FindingsMap | undefined> {
  let shown: Shown = { ...filters, selected: [] };
  const [shapes, points] = await Promise.all([tileSource("data/parcel_tiles"), tileSource("data/parcel_points")]);
  const content = {
    label: "Map of findings",
    bounds,
    sources: { shapes, points },
    layers: findingLayers(kinds, shown),
  };
  const map = await createMap(byId("map"), content);
  if (map === undefined) return undefined;
  const popup = new MapPopup(map);

  const show = (change: Partial<Shown>): void => {
    shown = { ...shown, ...change };
    for (const layer of findingLayers(kinds, shown)) if ("filter" in layer) map.setFilter(layer.id, layer.filter);
  };
  const open = (findings: readonly Finding[], at: LngLatLike): void => {
    popup.open(at, popupContent(findings, kinds), () => show({ selected: [] }));
    show({ selected: findings.map((finding) => finding.finding_id) });
  };
  onFeatureClick(map, CLICKABLE_LAYERS, (features, at) => {
    if (features.length === 0) popup.close();
    else open(distinctBy("finding_id", features).map(findingOf), at);
  });
  listFindings(map, popup, kinds, (finding, at) => {
    if (map.getZoom() < SHAPES_FROM_ZOOM) map.jumpTo({ center: at, zoom: CLOSE_ZOOM });
    open([finding], at);
  });
  return {
    map,
    filter(next) {
      popup.close();
      show(next);
    },
  };
}
