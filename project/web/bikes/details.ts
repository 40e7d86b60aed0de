import type { MapGeoJSONFeature } from "maplibre-gl";
import { element, swatch } from "../shared/dom.ts";
import { formatDate } from "../shared/format.ts";
import { factList } from "../shared/popups.ts";
import { QUALITIES, SEVERITIES, THEMES, type Theme } from "./themes.ts";

type Read = (property: string) => string | undefined;
type Details = [title: string, facts: Record<string, string | undefined>];

const MOST_SHOWN = 20;

const PUBLISHERS: Readonly<Record<string, string>> = {
  city: "City of Chicago",
  osm: "OpenStreetMap",
  both: "City of Chicago and OpenStreetMap",
  police: "Chicago Police",
  bike_index: "Bike Index, placed to about a kilometre",
};

const publisherOf = (read: Read): string | undefined => PUBLISHERS[read("source") ?? ""];

const DETAILS: Readonly<Record<Theme, (read: Read) => Details>> = {
  crashes: (read) => [
    read("is_dooring") === "true" ? "Dooring crash" : "Bike crash",
    {
      Date: formatDate(read("crashed_at") ?? null),
      Outcome: SEVERITIES[read("severity") ?? ""]?.label,
      Address: read("address"),
      Placed: read("location_source") === "address" ? "By its address" : undefined,
    },
  ],
  thefts: (read) => [
    "Theft",
    {
      Date: formatDate(read("stolen_on") ?? null),
      What: read("description"),
      Block: read("place"),
      Source: publisherOf(read),
    },
  ],
  parking: (read) => [
    "Bike parking",
    {
      Name: read("name"),
      Address: read("address"),
      Racks: read("racks"),
      Spaces: read("capacity"),
      Source: publisherOf(read),
    },
  ],
  bikeways: (read) => [
    QUALITIES[read("quality") ?? ""]?.label ?? "Bikeway",
    { Name: read("name"), Source: publisherOf(read) },
  ],
  stops: (read) => [read("name") ?? "Stop", { Kind: read("kind")?.replaceAll("_", " ") }],
  "crash-hotspots": (read) => [
    `Crash hotspot, rank ${read("rank")}`,
    { Crashes: read("crashes"), "Serious or fatal": read("severe_crashes"), "Crash score": read("severity_score") },
  ],
  "theft-hotspots": (read) => [
    `Theft hotspot, rank ${read("rank")}`,
    { "Police reports": read("police_reports"), "Bike Index reports": read("bike_index_reports") },
  ],
};

function describe({ source, properties }: MapGeoJSONFeature): HTMLElement {
  const theme = source as Theme;
  const [title, facts] = DETAILS[theme]((name) => (properties[name] as string | number | boolean | null)?.toString());
  return element("article", {}, element("h3", {}, swatch(THEMES[theme].colour), title), factList(facts));
}

/** A popup's content. Many reports can share one point. */
export function detailsOf(features: readonly MapGeoJSONFeature[]): HTMLElement[] {
  const more = features.length - MOST_SHOWN;
  const rest = more > 0 ? [element("p", { class: "quiet" }, `And ${more} more here.`)] : [];
  return [...features.slice(0, MOST_SHOWN).map(describe), ...rest];
}
