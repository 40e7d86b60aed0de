import { type Map as MapLibre, Marker } from "maplibre-gl";
import { button, element } from "../shared/dom.ts";
import { formatCount, sumOf } from "../shared/format.ts";
import { boundsOf, type Figures, figuresOf } from "./data.ts";
import { SHAPES_FROM_ZOOM } from "./layers.ts";

/** With no basemap, these say where one is. Gives the function that sets which counties and kinds they count. */
export function addCountyMarkers(
  map: MapLibre,
  onChoose: (fips: string) => void,
): (figures: Figures, hidden: ReadonlySet<string>) => void {
  let markers: Marker[] = [];
  const showIfFar = (): void => {
    for (const marker of markers) marker.getElement().hidden = map.getZoom() >= SHAPES_FROM_ZOOM;
  };
  map.on("zoom", showIfFar);
  return (figures, hidden) => {
    for (const marker of markers) marker.remove();
    // With one county chosen, the page already says which.
    markers = (figures.counties.length > 1 ? figures.counties : []).flatMap((county) => {
      const bounds = boundsOf([county]);
      if (bounds === undefined) return [];
      const [west, south, east, north] = bounds;
      const { counts } = figuresOf(figures, county.county_fips);
      const total = formatCount(sumOf(counts, (row) => (hidden.has(row.finding_kind) ? 0 : row.mapped)));
      const attributes = { class: "county-marker", "aria-label": `${county.county_name}: ${total} findings` };
      const node = button(
        attributes,
        () => onChoose(county.county_fips),
        element("strong", {}, county.county_name),
        ` ${total}`,
      );
      // Otherwise the dots beneath would open a popup too.
      node.addEventListener("click", (event) => event.stopPropagation());
      const marker = new Marker({ element: node, anchor: "bottom", offset: [0, -8] });
      return marker.setLngLat([(west + east) / 2, (south + north) / 2]).addTo(map);
    });
    showIfFar();
  };
}
