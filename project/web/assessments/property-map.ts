import type { ExpressionSpecification, LayerSpecification } from "maplibre-gl";
import { byId } from "../shared/dom.ts";
import { type Bounds, createMap, tileSource } from "../shared/map.ts";
import { onFeatureClick } from "../shared/popups.ts";
import type { Details } from "./data.ts";
import { colourBy, type Measure } from "./measures.ts";

export interface PropertyMap {
  colour(measure: Measure): void;
  mark(property: Details): void;
  goTo(property: Details): void;
}

/** Below this zoom a row house is less than a pixel wide, and squares of the median stand in. */
const PARCEL_ZOOM = 14;
const MARK = "#e0004d";
const PROPERTIES = { source: "properties", "source-layer": "properties" };
const IS_POINT: ExpressionSpecification = ["==", ["geometry-type"], "Point"];

const pointsOf = (id: string): ExpressionSpecification => ["all", IS_POINT, shapeOf(id)];
const shapeOf = (id: string): ExpressionSpecification => ["==", ["get", "property_id"], id];

function layersOf(measure: Measure): LayerSpecification[] {
  const colour = colourBy(measure);
  return [
    {
      id: "areas",
      type: "fill",
      source: "areas",
      "source-layer": "areas",
      maxzoom: PARCEL_ZOOM,
      paint: { "fill-color": colour, "fill-opacity": 0.9, "fill-outline-color": "#39434f30" },
    },
    { id: "parcels", type: "fill", ...PROPERTIES, paint: { "fill-color": colour } },
    {
      id: "edges",
      type: "line",
      ...PROPERTIES,
      paint: { "line-color": "#39434f", "line-opacity": ["interpolate", ["linear"], ["zoom"], 15, 0, 17, 0.45] },
    },
    {
      id: "units",
      type: "circle",
      ...PROPERTIES,
      filter: IS_POINT,
      paint: {
        "circle-color": colour,
        "circle-radius": ["interpolate", ["linear"], ["zoom"], 14, 1.5, 18, 7],
        "circle-stroke-color": "#39434f",
        "circle-stroke-width": 0.5,
      },
    },
    { id: "marked", type: "line", ...PROPERTIES, filter: shapeOf(""), paint: { "line-color": MARK, "line-width": 4 } },
    {
      id: "marked-unit",
      type: "circle",
      ...PROPERTIES,
      filter: pointsOf(""),
      paint: { "circle-radius": 8, "circle-opacity": 0, "circle-stroke-color": MARK, "circle-stroke-width": 4 },
    },
  ];
}

export async function createPropertyMap(
  bounds: Bounds,
  measure: Measure,
  onChoose: (propertyId: string) => void,
): Promise<PropertyMap | undefined> {
  const [properties, areas] = await Promise.all([tileSource("tiles/properties"), tileSource("tiles/areas")]);
  const content = {
    label: "Map of property values",
    bounds,
    sources: { properties, areas },
    layers: layersOf(measure),
  };
  const map = await createMap(byId("map"), content);
  if (map === undefined) return undefined;
  onFeatureClick(map, ["units", "parcels", "areas"], ([feature], at) => {
    if (feature?.source === "areas") map.easeTo({ center: at, zoom: PARCEL_ZOOM + 2 });
    else if (feature) onChoose(String(feature.properties.property_id));
  });
  return {
    colour(next) {
      for (const layer of ["areas", "parcels"]) map.setPaintProperty(layer, "fill-color", colourBy(next));
      map.setPaintProperty("units", "circle-color", colourBy(next));
    },
    mark: ({ key }) => void map.setFilter("marked", shapeOf(key)).setFilter("marked-unit", pointsOf(key)),
    goTo({ centre }) {
      if (centre) map.flyTo({ center: centre.coordinates, zoom: 17.5, duration: 900 });
    },
  };
}
