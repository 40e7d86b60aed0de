import { LngLatBounds, type LngLatLike, type MapGeoJSONFeature, type Map as MapLibre } from "maplibre-gl";
import { byId, fill } from "../shared/dom.ts";
import { type Bounds, createMap, tileSource } from "../shared/map.ts";
import { distinctBy, MapPopup, onFeatureClick } from "../shared/popups.ts";
import type { Finding } from "./data.ts";
import { inViewList, MAX_IN_LIST, popupContent } from "./details.ts";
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

/** Searches outwards, since the whole view may hold tens of thousands. */
function nearestFindings(map: MapLibre): Map<Finding, LngLatLike> {
  const middle = map.project(map.getCenter());
  let features: MapGeoJSONFeature[] = [];
  for (let reach = 16; features.length < MAX_IN_LIST && reach < 2 * Math.max(middle.x, middle.y); reach *= 2) {
    const [x, y] = [Math.min(reach, middle.x), Math.min(reach, middle.y)];
    const found = map.queryRenderedFeatures(
      [
        [middle.x - x, middle.y - y],
        [middle.x + x, middle.y + y],
      ],
      { layers: CLICKABLE_LAYERS },
    );
    features = distinctBy("finding_id", found);
  }
  return new Map(
    features
      .map((feature) => ({ finding: findingOf(feature), at: centreOf(feature) }))
      .map((place) => ({ ...place, pixels: map.project(place.at).dist(middle) }))
      .sort((a, b) => a.pixels - b.pixels || a.finding.finding_id.localeCompare(b.finding.finding_id))
      .map(({ finding, at }) => [finding, at]),
  );
}

/** Lists the findings nearest the centre again, and keeps the focus in the list if it was there. */
function listFindings(map: MapLibre, kinds: readonly Kind[], open: (finding: Finding, at: LngLatLike) => void): void {
  const list = byId("in-view");
  const places = nearestFindings(map);
  const focused = list.querySelector<HTMLElement>(":focus")?.dataset.finding;
  fill(list, ...inViewList([...places.keys()], kinds, (finding) => open(finding, places.get(finding) as LngLatLike)));
  if (focused === undefined) return;
  const items = [...list.querySelectorAll("button")];
  (items.find((item) => item.dataset.finding === focused) ?? items[0])?.focus({ preventScroll: true });
}

export async function createFindingsMap(
  kinds: readonly Kind[],
  filters: Filters,
  bounds: Bounds,
): Promise<FindingsMap | undefined> {
  let shown: Shown = { ...filters, selected: [] };
  const [shapes, points, outlines] = await Promise.all([
    tileSource("data/parcel_tiles"),
    tileSource("data/parcel_points"),
    tileSource("data/parcel_outlines"),
  ]);
  const content = {
    label: "Map of findings",
    bounds,
    sources: { shapes, points, outlines },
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
  const visit = (finding: Finding, at: LngLatLike): void => {
    if (map.getZoom() < SHAPES_FROM_ZOOM) map.jumpTo({ center: at, zoom: CLOSE_ZOOM });
    open([finding], at);
  };
  // While a popup is open the list stands still, so that closing it returns the reader to the same entry.
  map.on("idle", () => popup.isOpen || listFindings(map, kinds, visit));
  return {
    map,
    filter(next) {
      popup.close();
      show(next);
    },
  };
}
