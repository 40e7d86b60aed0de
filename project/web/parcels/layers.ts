import type { ExpressionSpecification, LayerSpecification } from "maplibre-gl";
import { type Kind, OTHER_COLOUR } from "./kinds.ts";

/** Below this a lot is a few pixels wide, and a dot stands for it. */
export const SHAPES_FROM_ZOOM = 14;

export interface Shown {
  /** Empty for every county. */
  readonly county: string;
  readonly hidden: ReadonlySet<string>;
  /** The findings whose popup is open. */
  readonly selected: readonly string[];
}

const SHAPES = { source: "shapes", "source-layer": "findings", minzoom: SHAPES_FROM_ZOOM };
const POINTS = { source: "points", "source-layer": "findings" };

const INK = "#1b2430";

export const CLICKABLE_LAYERS = ["fills", "dots"];

function isAmong(property: string, values: Iterable<string>): ExpressionSpecification {
  return ["in", ["get", property], ["literal", [...values]]];
}

export function findingLayers(kinds: readonly Kind[], { county, hidden, selected }: Shown): LayerSpecification[] {
  const colours = Object.fromEntries(kinds.map((kind) => [kind.name, kind.colour]));
  const colour: ExpressionSpecification = [
    "to-color",
    ["coalesce", ["get", ["get", "finding_kind"], ["literal", colours]], OTHER_COLOUR],
  ];
  const where = (...more: ExpressionSpecification[]): ExpressionSpecification => [
    "all",
    county === "" || isAmong("county_fips", [county]),
    ["!", isAmong("finding_kind", hidden)],
    ...more,
  ];
  const isStates = isAmong("geom_source", ["state"]);
  const isSelected = isAmong("finding_id", selected);
  // A sliver must lie above the whole lots around it.
  const smallestOnTop: ExpressionSpecification = ["-", ["coalesce", ["get", "area_sqft"], 0]];
  const outline = {
    "line-color": INK,
    "line-width": ["interpolate", ["linear"], ["zoom"], SHAPES_FROM_ZOOM, 0.5, 18, 1.5] as ExpressionSpecification,
  };
  return [
    {
      ...SHAPES,
      source: "outlines",
      "source-layer": "parcels",
      id: "overlapping-parcels",
      type: "fill",
      filter: where(),
      paint: { "fill-color": "#00000012", "fill-outline-color": "#6b7480" },
    },
    {
      ...SHAPES,
      id: "selection",
      type: "line",
      filter: where(isSelected),
      layout: { "line-join": "round" },
      paint: { "line-color": INK, "line-width": 12, "line-opacity": 0.35 },
    },
    // Gives a sliver its colour however thin it is. It would blur the state's dashes.
    {
      ...SHAPES,
      id: "rims",
      type: "line",
      filter: where(["!", isStates]),
      layout: { "line-join": "round" },
      paint: { "line-color": colour, "line-width": 4, "line-opacity": 0.6 },
    },
    {
      ...SHAPES,
      id: "fills",
      type: "fill",
      filter: where(),
      layout: { "fill-sort-key": smallestOnTop },
      paint: { "fill-color": colour, "fill-opacity": 0.75 },
    },
    { ...SHAPES, id: "county-outlines", type: "line", filter: where(["!", isStates]), paint: outline },
    {
      ...SHAPES,
      id: "state-outlines",
      type: "line",
      filter: where(isStates),
      paint: { ...outline, "line-dasharray": [3, 2] },
    },
    {
      ...POINTS,
      id: "dots",
      type: "circle",
      maxzoom: SHAPES_FROM_ZOOM,
      filter: where(),
      paint: {
        "circle-color": colour,
        "circle-radius": ["interpolate", ["linear"], ["zoom"], 6, 2.5, SHAPES_FROM_ZOOM, 5],
        "circle-stroke-color": INK,
        "circle-stroke-width": ["interpolate", ["linear"], ["zoom"], 8, 0, 12, 0.75],
      },
    },
  ];
}
