import { censusPublisher, socrataPublisher, type Publisher } from "tsdbt/publishers";
import { bikeIndexPublisher } from "../bike-index-publisher.ts";
import { acsTracts, tigerFiles } from "./census.ts";
import { osmExtract } from "./osm.ts";
import { arrests, crashTables, crimes } from "./police.ts";
import * as portal from "./portal.ts";
import { stolenBikes } from "./stolen-bikes.ts";

const OSM_PATH = "/sample-city.osm.pbf";

/** Generated data for each of the Chicago system's sources, in its publisher's protocol. */
export function chicagoPublishers(): Publisher[] {
  const files: Record<string, Uint8Array> = { ...tigerFiles(2023), [OSM_PATH]: osmExtract() };
  return [
    socrataPublisher([
      ...crashTables(),
      crimes(),
      arrests(),
      portal.bikeRacks(),
      portal.bikeRoutes(),
      portal.buildingPermits(),
      portal.foodInspections(),
      portal.ctaRidership(),
      portal.communityAreas(),
      portal.parcelSales(),
    ]),
    censusPublisher({ "/data/2023/acs/acs5": acsTracts() }),
    bikeIndexPublisher(stolenBikes()),
    ({ path }) => files[path] && { body: files[path] },
  ];
}

/** Points those sources at a server of `chicagoPublishers`, and keeps real tokens from being sent. */
export function chicagoEnv(url: string): Record<string, string> {
  return {
    CHICAGO_DATA_URL: url,
    COOK_COUNTY_DATA_URL: url,
    CENSUS_API_URL: url,
    TIGER_URL: url,
    OSM_URL: url + OSM_PATH,
    BIKE_INDEX_URL: url,
    SOCRATA_APP_TOKEN: "",
    CENSUS_API_KEY: "not-a-real-key",
  };
}
