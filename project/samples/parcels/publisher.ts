import { arcgisPublisher, type Publisher, type ServedLayer } from "tsdbt/publishers";
import { COUNTIES, countyLayer, type PublishingCounty } from "./counties.ts";
import { stateLayers } from "./state.ts";

export interface ParcelPublisher {
  readonly publisher: Publisher;
  /** The variables that point manifest.yml at this publisher, once it is served at `url`. */
  envFor(url: string): Record<string, string>;
  /** Gives a county a newer edit date and new values. */
  republish(county: string): void;
}

const pathOf = (organization: string, service: string, layer: number): string =>
  `/${organization}/arcgis/rest/services/${service}/FeatureServer/${layer}`;

/** The counties' and the state's services, with generated data. At `scale` 1 they are as large as the real ones. */
export function parcelPublisher(
  scale: number,
  counties: Readonly<Record<string, PublishingCounty>> = COUNTIES,
): ParcelPublisher {
  const layers: Record<string, ServedLayer> = Object.fromEntries(
    stateLayers(scale).map((layer, index) => [pathOf("wa_state", "Current_Parcels", index), layer]),
  );
  const editions = new Map<string, number>();
  function publish(name: string): void {
    const county = counties[name];
    if (county === undefined) throw new Error(`There is no sample county '${name}'.`);
    const edition = editions.get(name) ?? 0;
    layers[pathOf(name, county.service, 0)] = countyLayer(county, scale, edition);
    editions.set(name, edition + 1);
  }
  const names = Object.keys(counties);
  for (const name of names) publish(name);
  return {
    publisher: arcgisPublisher(layers),
    envFor: (url) =>
      Object.fromEntries([...names, "wa_state"].map((name) => [`${name.toUpperCase()}_GIS_URL`, `${url}/${name}`])),
    republish: publish,
  };
}
