import { osmPbfOf, type SampleOsm } from "tsdbt/publishers";
import { Random } from "../random.ts";
import { cellAlong, COLUMNS, fullName, positionAt, PUBLISHED_SECONDS, rectangle, ROWS } from "./city.ts";
import { someAddress, STREETS, type Position, type Street } from "./city.ts";
import { times } from "./dataset.ts";
import { rackAddresses } from "./portal.ts";

type Tags = Record<string, string>;

/** This many of the city's racks are mapped again, a few metres off. */
export const RACKS_MAPPED_TWICE = 60;
export const RACKS_ONLY_IN_OSM = 100;

function tagsOf(street: Street): Tags {
  const { index, isArterial } = street;
  return {
    name: fullName(street),
    highway: isArterial ? "secondary" : "residential",
    ...(index % 4 === 3 && { oneway: index % 8 === 3 ? "yes" : "-1" }),
    ...(index % 16 === 6 && { cycleway: "lane" }),
  };
}

/** The street grid with a diagonal avenue and a shore trail, parks, bike parking and places to stop. */
export function osmExtract(): Uint8Array {
  const random = new Random(12);
  const nodes: SampleOsm["nodes"][number][] = [];
  const ways: { id: number; refs: number[]; tags: Tags }[] = [];
  const addNode = ([lon, lat]: Position, tags?: Tags): number => nodes.push({ id: nodes.length + 1, lon, lat, tags });
  const addWay = (refs: number[], tags: Tags): number => ways.push({ id: ways.length + 1, refs, tags });
  const addRing = (ring: Position[], tags: Tags): number => {
    const corners = ring.slice(1).map((corner) => addNode(corner));
    return addWay([...corners, ...corners.slice(0, 1)], tags);
  };
  const crossing = (column: number, row: number): number => row * (COLUMNS + 1) + column + 1;

  for (let row = 0; row <= ROWS; row++) times(COLUMNS + 1, (column) => addNode(positionAt(column, row)));
  for (const street of STREETS) {
    const refs = times(street.blocks + 1, (block) => crossing(...cellAlong(street, block)));
    addWay(refs, tagsOf(street));
  }
  const diagonal = times(27, (step) => crossing(33 - step, 40 + step));
  addWay(diagonal, { name: "Sample Diagonal", highway: "primary" });
  const shore = times(ROWS + 1, (row) =>
    row % 6 === 0 ? crossing(COLUMNS, row) : addNode(positionAt(COLUMNS + Math.sin(((row % 6) * Math.PI) / 6), row)),
  );
  addWay(shore, { name: "Sample Shore Trail", highway: "cycleway" });

  const park = (index: number): Tags => ({ name: `Sample Park ${index}`, leisure: "park" });
  for (let index = 1; index <= 30; index++) {
    const [column, row] = [random.integer(0, COLUMNS - 2), random.integer(0, ROWS - 2)];
    addRing(rectangle(column + 0.05, row + 0.05, random.integer(1, 2) - 0.1, random.integer(1, 2) - 0.1), park(index));
  }
  const rings = [addRing(rectangle(38.05, 36.05, 3.9, 3.9), {}), addRing(rectangle(39.2, 37.2, 0.6, 0.6), {})];

  const parking = (): Tags => ({ amenity: "bicycle_parking", capacity: String(2 * random.integer(1, 8)) });
  for (const { position } of rackAddresses().slice(0, RACKS_MAPPED_TWICE)) {
    addNode([position[0] + 0.00003, position[1]], parking());
  }
  // In the middle of blocks, where the city has no racks.
  times(RACKS_ONLY_IN_OSM, (index) =>
    addNode(positionAt(28.5 + (index % 10), 30.5 + 2 * Math.floor(index / 10)), parking()),
  );
  for (let index = 1; index <= 80; index++) {
    const kind = random.pick<Tags>([{ shop: "bicycle" }, { amenity: "cafe" }, { amenity: "drinking_water" }]);
    const { position, number, street } = someAddress(random);
    const address = { "addr:housenumber": String(number), "addr:street": fullName(street), "addr:city": "Chicago" };
    addNode(position, { ...kind, ...address, name: `Sample Stop ${index}` });
  }
  const relations = [{ id: 1, ways: rings, tags: { type: "multipolygon", ...park(31) } }];
  return osmPbfOf({ nodes, ways, relations, replicatedAt: new Date(PUBLISHED_SECONDS * 1000) });
}
