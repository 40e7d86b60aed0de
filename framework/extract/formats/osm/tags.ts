import type { Block, Tags } from "./block.ts";

/** Keys, each with the values to accept or with none for any value. An element needs one match. */
export type TagFilter = ReadonlyMap<string, ReadonlySet<string> | undefined>;

const anyBut =
  (...values: string[]) =>
  (value: string): boolean =>
    value !== "no" && !values.includes(value);
const only =
  (...values: string[]) =>
  (value: string): boolean =>
    values.includes(value);

const AREA_KEYS = [
  "amenity",
  "area:highway",
  "boundary",
  "building",
  "building:part",
  "craft",
  "golf",
  "healthcare",
  "historic",
  "indoor",
  "landuse",
  "military",
  "office",
  "place",
  "public_transport",
  "shop",
  "tourism",
  "water",
  "wetland",
];

/** The tags that make a closed way an area, such as a building, and not a line, such as a roundabout. */
const AREA_TAGS = new Map([
  ...AREA_KEYS.map((key) => [key, anyBut()] as const),
  ["aeroway", anyBut("taxiway", "runway")],
  ["highway", only("services", "rest_area", "platform", "elevator")],
  ["leisure", anyBut("track", "slipway")],
  ["man_made", anyBut("cutline", "embankment", "pipeline")],
  ["natural", anyBut("coastline", "cliff", "ridge", "arete", "tree_row")],
  ["power", only("plant", "substation", "generator", "transformer")],
  ["railway", only("station", "turntable", "roundhouse", "platform")],
  ["waterway", only("riverbank", "dock", "boatyard", "dam")],
]);

export function matches(filter: TagFilter | undefined, tags: Tags, block: Block): boolean {
  if (filter === undefined) return true;
  for (let at = 0; at < tags.length; at += 2) {
    const key = block.string(tags[at]!);
    if (filter.has(key) && (filter.get(key)?.has(block.string(tags[at + 1]!)) ?? true)) return true;
  }
  return false;
}

export function describesArea(tags: Tags, block: Block): boolean {
  const stated = block.tag(tags, "area");
  if (stated !== undefined) return stated !== "no";
  for (let at = 0; at < tags.length; at += 2) {
    if (AREA_TAGS.get(block.string(tags[at]!))?.(block.string(tags[at + 1]!))) return true;
  }
  return false;
}
