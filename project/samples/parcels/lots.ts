// The generated ground: neighbourhoods of adjoining lots, back to back between streets, each with the same planted faults.
import { Random } from "../random.ts";

/** In feet, in Washington State Plane South. */
export type Point = [x: number, y: number];
/** Clockwise and closed, as Esri's outer rings are. */
export type Ring = Point[];

/** What is wrong with a lot, or unusual about it. `rows.ts` says what each does to the two publishers' rows. */
export const FAULTS = [
  "bow_tie",
  "missing_id",
  "missing_shape",
  "collapsed",
  "stacked",
  "split",
  "units",
  "encroaching",
  "readdressed",
  "changed_use",
  "unknown_use",
  "other_case",
  "revalued",
  "county_only",
  "state_only",
  "sliver",
  "bad_zip",
  "bad_acres",
  "retired",
] as const;
export type Fault = (typeof FAULTS)[number];

export interface Place {
  readonly origin: Point;
  /** Streets that followed the axes would give lots bounding boxes that are unfairly easy to tell apart. */
  readonly bearingDegrees: number;
  readonly neighbourhoods: number;
}

export const LOTS_PER_NEIGHBOURHOOD = 240;
const LOTS_PER_BLOCK = 24;
const FEET = { width: 60, depth: 110, street: 50 };
const BLOCK = { width: (LOTS_PER_BLOCK / 2) * FEET.width + FEET.street, height: 2 * FEET.depth + FEET.street };
/** Faults lie this many lots apart, so that the lot behind a faulty one is always sound. */
const SPACING = Math.floor(LOTS_PER_NEIGHBOURHOOD / FAULTS.length);

/** Lots are numbered from 0 through a county. Each neighbourhood starts its faults at another lot. */
export function lotAt(neighbourhood: number, slot: number): number {
  const shift = new Random(neighbourhood).integer(0, LOTS_PER_NEIGHBOURHOOD - 1);
  return neighbourhood * LOTS_PER_NEIGHBOURHOOD + ((slot + shift) % LOTS_PER_NEIGHBOURHOOD);
}

export function faultAt(slot: number): Fault | undefined {
  return slot % SPACING === 0 ? FAULTS[slot / SPACING] : undefined;
}

export function lotsWith(fault: Fault, { neighbourhoods }: Place): number[] {
  return Array.from({ length: neighbourhoods }, (_, index) => lotAt(index, FAULTS.indexOf(fault) * SPACING));
}

export function lotBehind(lot: number): number {
  return lot ^ 1;
}

// prettier-ignore
const FRONT: Point[] = [[0, 110], [0.2, 112], [0.4, 113], [0.6, 113], [0.8, 112], [1, 110]];
/** Each outline's corners, as a share of the lot's width and as feet from its back line. */
// prettier-ignore
const OUTLINES = {
  whole: [[0, 0], ...FRONT, [1, 0]],
  bow_tie: [[0, 0], [1, 110], [0, 110], [1, 0]],
  collapsed: [[0, 0], [0, 110], [0, 0]],
  encroaching: [[0, 0], ...FRONT, [1, 0], [0.5, -12]],
  sliver: [[0, 0], [0, 20], [0.01, 20], [0.01, 1]],
  front_half: [[0, 0], ...FRONT],
  back_half: [[0, 0], [1, 110], [1, 0]],
} satisfies Record<string, Point[]>;
export type Outline = keyof typeof OUTLINES;

/** Neighbours share their corners exactly, and each lot's frontage bows into the street. */
export function ringOf(place: Place, lot: number, outline: Outline): Ring {
  const column = (lot % LOTS_PER_BLOCK) >> 1;
  const block = Math.floor(lot / LOTS_PER_BLOCK);
  const side = (line: number): number => line * FEET.width + new Random(block * 16 + line).integer(-10, 10);
  const left = side(column);
  const width = side(column + 1) - left;
  // Odd lots are mirrored across the block's spine, which also turns their rings around.
  const facing = lot % 2 === 0 ? 1 : -1;
  const toMap = blockToMap(place, block);
  const ring = OUTLINES[outline].map((corner) => toMap(left + corner[0] * width, facing * corner[1]));
  ring.push(toMap(left, 0));
  return facing === 1 ? ring : ring.reverse();
}

/** A neighbourhood is two blocks by five, and a county is a square of them. */
function blockToMap({ origin, bearingDegrees, neighbourhoods }: Place, block: number): (x: number, y: number) => Point {
  const [neighbourhood, inside] = [Math.floor(block / 10), block % 10];
  const perRow = Math.ceil(Math.sqrt(neighbourhoods));
  const east = (2 * (neighbourhood % perRow) + (inside % 2)) * BLOCK.width;
  const north = (5 * Math.floor(neighbourhood / perRow) + (inside >> 1)) * BLOCK.height;
  const radians = (bearingDegrees * Math.PI) / 180;
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  return (x, y) => [origin[0] + (east + x) * cos - (north + y) * sin, origin[1] + (east + x) * sin + (north + y) * cos];
}

export function squareFeet(ring: Ring): number {
  let twice = 0;
  for (let index = 1; index < ring.length; index++) {
    const from = ring[index - 1] as Point;
    const to = ring[index] as Point;
    twice += (to[0] - from[0]) * (to[1] + from[1]);
  }
  return Math.abs(twice) / 2;
}
