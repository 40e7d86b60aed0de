import { type GeoJSONSource, LngLat, type MapGeoJSONFeature, type Map as MapLibre } from "maplibre-gl";
import { readSetting, writeSetting } from "../shared/address.ts";
import { legend } from "../shared/controls.ts";
import { byId, fill } from "../shared/dom.ts";
import { formatCount, formatDate } from "../shared/format.ts";
import { type Bounds, createMap, tileSource } from "../shared/map.ts";
import { loadJson, showSampleNotice, startPage } from "../shared/page.ts";
import { MapPopup, onFeatureClick } from "../shared/popups.ts";
import { detailsOf } from "./details.ts";
import { colourKey } from "./key.ts";
import { layersOf, themeSource } from "./layers.ts";
import { RoutePlanner } from "./route-planner.ts";
import { formatMiles, THEME_NAMES, THEMES, type Theme } from "./themes.ts";

/** The row of bike_map_summary. */
interface Summary {
  readonly crashes: number;
  readonly unlocated_crashes: number;
  readonly first_crash_on: string | null;
  readonly last_crash_on: string | null;
  readonly top_crash_score: number;
  readonly thefts: number;
  readonly unlocated_thefts: number;
  readonly top_theft_reports: number;
  readonly parking_places: number;
  readonly stops: number;
  readonly bikeway_m: number;
  readonly bounds: Bounds;
  readonly is_sample: boolean;
}

const CREDIT = "© <a href='https://www.openstreetmap.org/copyright'>OpenStreetMap</a>";

function aboutOf(summary: Summary): string {
  const unlocated = summary.unlocated_crashes + summary.unlocated_thefts;
  return [
    `Crashes from ${formatDate(summary.first_crash_on)} to ${formatDate(summary.last_crash_on)}.`,
    unlocated > 0 ? `Reports without a place, and so not drawn: ${formatCount(unlocated)}.` : "",
    "Police theft reports include scooters and motorcycles.",
    "The safer route prefers bikeways and streets with fewer recorded crashes. It is no promise of safety.",
    "Data from the City of Chicago, Bike Index and OpenStreetMap's contributors.",
  ].join(" ");
}

function showLegend(summary: Summary, shown: Set<string>, onToggle: () => void): void {
  const counts: Partial<Record<Theme, string>> = {
    crashes: formatCount(summary.crashes),
    thefts: formatCount(summary.thefts),
    parking: formatCount(summary.parking_places),
    bikeways: formatMiles(summary.bikeway_m),
    stops: formatCount(summary.stops),
  };
  const entries = THEME_NAMES.map((theme) => ({
    ...THEMES[theme],
    count: counts[theme] ?? "",
    isOn: shown.has(theme),
    onToggle(isOn: boolean) {
      if (isOn) shown.add(theme);
      else shown.delete(theme);
      writeSetting("layers", [...shown].join(".") || "none");
      onToggle();
    },
  }));
  fill(byId("legend"), legend("Layers", entries));
}

async function zoomInto(map: MapLibre, { source, properties, geometry }: MapGeoJSONFeature): Promise<void> {
  const zoom = await map.getSource<GeoJSONSource>(source)?.getClusterExpansionZoom(Number(properties.cluster_id));
  if (geometry.type === "Point") map.easeTo({ center: geometry.coordinates as [number, number], zoom });
}

function handleClicks(map: MapLibre, layers: string[], popup: MapPopup): void {
  const planner = new RoutePlanner(map);
  onFeatureClick(map, layers, (features, at) => {
    const [top] = planner.isPicking ? [] : features;
    if (top?.properties.cluster) {
      popup.close();
      void zoomInto(map, top);
    } else if (top) {
      const alike = features.filter(({ layer }) => layer.id === top.layer.id);
      // Tiles cut lines and cells into pieces, which would each be listed.
      popup.open(at, detailsOf(top.layer.type === "circle" ? alike : [top]), () => {});
    } else {
      if (planner.isPicking || !(popup.isOpen || planner.hasRoute)) planner.pick(LngLat.convert(at).toArray());
      popup.close();
    }
  });
}

startPage(async () => {
  const [[summary], ground] = await Promise.all([loadJson<[Summary]>("data/summary.json"), tileSource("data/ground")]);
  if (summary.is_sample) showSampleNotice("Chicago");
  const shown = new Set(readSetting("layers")?.split(".") ?? THEME_NAMES.filter((theme) => THEMES[theme].isOn));
  let applyToggles = (): void => {};
  showLegend(summary, shown, () => applyToggles());
  fill(byId("key"), ...colourKey());
  fill(byId("about"), aboutOf(summary));

  const layers = layersOf(summary);
  const map = await createMap(byId("map"), {
    label: "Map of bike crashes, thefts, parking and bikeways",
    bounds: summary.bounds,
    sources: {
      ground: { ...ground, attribution: CREDIT } as typeof ground,
      route: { type: "geojson", data: { type: "FeatureCollection", features: [] } },
      ...Object.fromEntries(THEME_NAMES.map((theme) => [theme, themeSource(theme)])),
    },
    layers,
  });
  if (map === undefined) return;
  const popup = new MapPopup(map);
  const themed = layers.flatMap((layer) => ("source" in layer && layer.source in THEMES ? [layer] : []));
  applyToggles = () => {
    popup.close();
    for (const { id, source } of themed)
      map.setLayoutProperty(id, "visibility", shown.has(source) ? "visible" : "none");
  };
  applyToggles();
  const clickable = themed.filter(({ type }) => type !== "symbol").map(({ id }) => id);
  handleClicks(map, clickable, popup);
});
