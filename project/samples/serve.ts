import { serveLoopback, socrataPublisher } from "tsdbt/publishers";
import { bikeIndexPublisher } from "./bike-index-publisher.ts";
import { bikeRacks, communityAreas, stolenBikes, trafficCrashes } from "./chicago.ts";
import { parcelPublisher } from "./parcels/publisher.ts";

/** The share of Washington's parcels that is generated. */
const PARCEL_SCALE = 0.01;

export interface Samples {
  /** Points every extract of manifest.yml at the samples, and keeps real tokens from being sent. */
  readonly env: Readonly<Record<string, string>>;
  close(): Promise<void>;
}

/** Serves generated data for all of this project's sources on loopback. */
export async function serveSamples(parcels = parcelPublisher(PARCEL_SCALE)): Promise<Samples> {
  const server = await serveLoopback([
    socrataPublisher([bikeRacks(), communityAreas(), trafficCrashes()]),
    bikeIndexPublisher(stolenBikes()),
    parcels.publisher,
  ]);
  return {
    env: {
      CHICAGO_DATA_URL: server.url,
      BIKE_INDEX_URL: server.url,
      SOCRATA_APP_TOKEN: "",
      ...parcels.envFor(server.url),
      no_proxy: "127.0.0.1",
    },
    close: () => server.close(),
  };
}
