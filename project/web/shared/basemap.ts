import type { Map as MapLibre } from "maplibre-gl";
import { toggle } from "./controls.ts";
import { element } from "./dom.ts";

const ID = "basemap";

/**
 * Offers the raster tiles that the page names in `<meta name="basemap">`, under the layer `below`.
 * They come from someone else's server, so none is requested until the reader asks.
 */
export function addBasemapControl(map: MapLibre, below: string | undefined): void {
  const meta = document.querySelector<HTMLMetaElement>('meta[name="basemap"]');
  if (!meta?.content) return;
  const status = element("span", { role: "status" });
  const show = (isOn: boolean): void => {
    status.textContent = "";
    if (!isOn) return void map.removeLayer(ID).removeSource(ID);
    const attribution = meta.dataset.attribution ?? "";
    map.addSource(ID, { type: "raster", tiles: [meta.content], tileSize: 256, maxzoom: 19, attribution });
    map.addLayer(
      { id: ID, type: "raster", source: ID, paint: { "raster-saturation": -0.9, "raster-opacity": 0.7 } },
      below,
    );
  };
  map.on("error", (event) => {
    if ("sourceId" in event && event.sourceId === ID) status.textContent = "cannot be reached";
  });
  const control = element("div", { class: "maplibregl-ctrl basemap" }, toggle(false, show, "Street map"), status);
  map.addControl({ onAdd: () => control, onRemove: () => control.remove() }, "top-left");
}
