import { serveLoopback } from "tsdbt/publishers";
import { chicagoEnv, chicagoPublishers } from "./chicago/index.ts";
import { parcelPublisher } from "./parcels/publisher.ts";
import { philadelphiaSamples } from "./philadelphia/publisher.ts";

/** The share of Washington's parcels that is generated. */
const PARCEL_SCALE = 0.01;

export interface Samples {
  /** Points every extract of manifest.yml at the samples, and keeps real tokens from being sent. */
  readonly env: Readonly<Record<string, string>>;
  close(): Promise<void>;
}

/** Serves generated data for all of this project's sources on loopback. */
export async function serveSamples(
  parcels = parcelPublisher(PARCEL_SCALE),
  philadelphia = philadelphiaSamples(),
): Promise<Samples> {
  const server = await serveLoopback([...chicagoPublishers(), parcels.publisher, philadelphia.publisher]);
  return {
    env: {
      ...chicagoEnv(server.url),
      ...parcels.envFor(server.url),
      ...philadelphia.envFor(server.url),
      no_proxy: "127.0.0.1",
    },
    close: () => server.close(),
  };
}
