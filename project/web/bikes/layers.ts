import type { ExpressionSpecification, LayerSpecification, SourceSpecification } from "maplibre-gl";
import { QUALITIES, ROUTES, SEVERITIES, THEME_NAMES, THEMES, type Theme } from "./themes.ts";

/** Clusters of different themes often share a centre, so each is drawn a little to its own side. */
const CLUSTER_SHIFTS: Partial<Record<Theme, [number, number]>> = {
  crashes: [0, -11],
  thefts: [-12, 9],
  parking: [12, 9],
  stops: [22, -11],
};

const IS_CLUSTER: ExpressionSpecification = ["has", "point_count"];

export function themeSource(theme: Theme): SourceSpecification {
  const clusters = theme in CLUSTER_SHIFTS && { cluster: true, clusterRadius: 65, clusterMaxZoom: 13 };
  return { type: "geojson", data: new URL(`data/${theme}.geojson`, location.href).href, ...clusters };
}

function byZoom(
  far: number | ExpressionSpecification,
  near: number | ExpressionSpecification,
): ExpressionSpecification {
  return ["interpolate", ["exponential", 1.4], ["zoom"], 9, far, 17, near];
}

function lookUp<Entry>(
  property: string,
  table: Readonly<Record<string, Entry>>,
  valueOf: (entry: Entry) => string | number,
): ExpressionSpecification {
  const values = Object.fromEntries(Object.entries(table).map(([key, entry]) => [key, valueOf(entry)]));
  return ["get", ["get", property], ["literal", values]];
}

function groundLayers(): LayerSpecification[] {
  const of = (
    kind: string,
  ): { id: string; source: string; "source-layer": string; filter: ExpressionSpecification } => ({
    id: kind,
    source: "ground",
    "source-layer": "ground",
    filter: ["==", ["get", "kind"], kind],
  });
  return [
    { ...of("land"), type: "fill", paint: { "fill-color": "#cfcabb", "fill-opacity": 0.3, "fill-antialias": false } },
    { ...of("park"), type: "fill", paint: { "fill-color": "#b5d6a7", "fill-opacity": 0.7 } },
    { ...of("street"), type: "line", paint: { "line-color": "#fff", "line-width": byZoom(0.3, 7) } },
    { ...of("arterial"), type: "line", paint: { "line-color": "#c4bdab", "line-width": byZoom(0.6, 10) } },
  ];
}

function hotspotLayer(theme: Theme, property: string, most: number): LayerSpecification {
  return {
    id: theme,
    source: theme,
    type: "fill",
    paint: {
      "fill-color": THEMES[theme].colour,
      "fill-opacity": ["+", 0.1, ["*", 0.8, ["sqrt", ["/", ["get", property], Math.max(1, most)]]]],
    },
  };
}

function pointLayers(theme: Theme): LayerSpecification[] {
  const { colour } = THEMES[theme];
  const shift = CLUSTER_SHIFTS[theme] ?? [0, 0];
  const outline = { "circle-stroke-color": "#fff", "circle-stroke-width": 1.5 };
  return [
    {
      id: theme,
      source: theme,
      type: "circle",
      filter: ["!", IS_CLUSTER],
      paint: {
        ...outline,
        "circle-color": theme === "crashes" ? lookUp("severity", SEVERITIES, (look) => look.colour) : colour,
        "circle-radius": byZoom(3, 9),
      },
    },
    {
      id: `${theme}-clusters`,
      source: theme,
      type: "circle",
      filter: IS_CLUSTER,
      paint: {
        ...outline,
        "circle-color": colour,
        "circle-radius": ["+", 7, ["*", 4, ["log10", ["get", "point_count"]]]],
        "circle-translate": shift,
      },
    },
    {
      id: `${theme}-counts`,
      source: theme,
      type: "symbol",
      filter: IS_CLUSTER,
      // A style without glyphs draws text in the browser's own fonts.
      layout: {
        "text-field": ["get", "point_count_abbreviated"],
        "text-font": ["Arial Bold", "sans-serif"],
        "text-size": 11,
        "text-allow-overlap": true,
      },
      paint: { "text-color": "#fff", "text-translate": shift },
    },
  ];
}

function routeLayers(): LayerSpecification[] {
  const layout = { "line-join": "round", "line-cap": "round" } as const;
  const line = (id: string, goal: string, paint: object): LayerSpecification => ({
    id,
    source: "route",
    type: "line",
    filter: ["==", ["get", "goal"], goal],
    layout,
    paint,
  });
  return [
    line("safer-edge", "safer", { "line-color": "#fff", "line-width": 11 }),
    line("shortest-edge", "shortest", { "line-color": "#fff", "line-width": 6 }),
    line("safer", "safer", { "line-color": ROUTES.safer.colour, "line-width": 7 }),
    line("shortest", "shortest", { "line-color": ROUTES.shortest.colour, "line-width": 3, "line-dasharray": [1, 2] }),
  ];
}

/** From the bottom up. A theme's layers have its name as their source. */
export function layersOf(peaks: { top_crash_score: number; top_theft_reports: number }): LayerSpecification[] {
  const width = lookUp("quality", QUALITIES, (look) => look.width);
  return [
    ...groundLayers(),
    hotspotLayer("theft-hotspots", "reports", peaks.top_theft_reports),
    hotspotLayer("crash-hotspots", "severity_score", peaks.top_crash_score),
    {
      id: "bikeways",
      source: "bikeways",
      type: "line",
      paint: {
        "line-color": lookUp("quality", QUALITIES, (look) => look.colour),
        "line-width": byZoom(["*", 0.5, width], ["*", 2, width]),
      },
    },
    ...THEME_NAMES.toReversed().flatMap((theme) => (theme in CLUSTER_SHIFTS ? pointLayers(theme) : [])),
    ...routeLayers(),
  ];
}
