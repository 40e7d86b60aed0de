import { serveLoopback, socrataPublisher } from "tsdbt/publishers";
import { bikeIndexPublisher } from "./bike-index-publisher.ts";
import { bikeRacks, communityAreas, stolenBikes, trafficCrashes } from "./chicago.ts";

export interface Samples {
  /** Points every extract of manifest.yml at the samples, and keeps real tokens from being sent. */
  readonly env: Readonly<Record<string, string>>;
  close(): Promise<void>;
}

/** Serves generated data for all of this project's sources on loopback. */
export async function serveSamples(): Promise<Samples> {
  const server = await serveLoopback([
    socrataPublisher([bikeRacks(), communityAreas(), trafficCrashes()]),
    bikeIndexPublisher(stolenBikes()),
  ]);
  return {
    env: { CHICAGO_DATA_URL: server.url, BIKE_INDEX_URL: server.url, SOCRATA_APP_TOKEN: "", no_proxy: "127.0.0.1" },
    close: () => server.close(),
  };
}
