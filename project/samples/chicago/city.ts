// The sample city: a grid of streets, roughly where Chicago is. No name or number describes a real place.
import type { Random } from "../random.ts";

export type Position = [longitude: number, latitude: number];

export interface Street {
  readonly direction: "N" | "E";
  /** With its type, such as `Alder Ave`. */
  readonly name: string;
  /** Its place among the streets that run the same way. */
  readonly index: number;
  readonly blocks: number;
  readonly isArterial: boolean;
}

export interface Address {
  readonly street: Street;
  readonly number: number;
  readonly position: Position;
}

export const PUBLISHED_SECONDS = Date.UTC(2026, 0, 1) / 1000;
export const AREA_COUNT = 77;
/** Blocks from west to east, and from south to north. */
export const [COLUMNS, ROWS] = [42, 66];

const BLOCK = { west: -87.81, south: 41.66, width: 0.005, height: 0.0055 };
const AREA_BLOCKS = 6;
const CENTRE = { column: 33, row: 40 };
const YEAR_MINUTES = 365 * 24 * 60;
const STEMS = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak"];
const ENDINGS = ["wood", "field", "gate", "mont", "ridge"];

export function positionAt(column: number, row: number): Position {
  const round = (degrees: number): number => Number(degrees.toFixed(6));
  return [round(BLOCK.west + column * BLOCK.width), round(BLOCK.south + row * BLOCK.height)];
}

/** Clockwise from its south-west corner. */
export function rectangle(column: number, row: number, width: number, height: number): Position[] {
  const [east, north] = [column + width, row + height];
  const start = positionAt(column, row);
  return [start, positionAt(column, north), positionAt(east, north), positionAt(east, row), start];
}

export function areaRing(index: number): Position[] {
  const across = COLUMNS / AREA_BLOCKS;
  return rectangle((index % across) * AREA_BLOCKS, Math.floor(index / across) * AREA_BLOCKS, AREA_BLOCKS, AREA_BLOCKS);
}

/** The avenue that runs north along a column. */
export function avenue(index: number): Street {
  const name = `${STEMS[index % STEMS.length]}${ENDINGS[Math.floor(index / STEMS.length)]} Ave`;
  return { direction: "N", name, index, blocks: ROWS, isArterial: index % 4 === 1 };
}

/** The street that runs east along a row. */
export function crossStreet(index: number): Street {
  const number = index + 1;
  const ending = (Math.floor(number / 10) !== 1 && ["th", "st", "nd", "rd"][number % 10]) || "th";
  return { direction: "E", name: `${number}${ending} St`, index, blocks: COLUMNS, isArterial: index % 4 === 0 };
}

export const STREETS = [
  ...Array.from({ length: COLUMNS + 1 }, (_, index) => avenue(index)),
  ...Array.from({ length: ROWS + 1 }, (_, index) => crossStreet(index)),
];

export function cellAlong({ direction, index }: Street, blocks: number): [column: number, row: number] {
  return direction === "N" ? [index, blocks] : [blocks, index];
}

export function along(street: Street, blocks: number): Position {
  return positionAt(...cellAlong(street, blocks));
}

export function fullName({ direction, name }: Street): string {
  return `${direction} ${name}`;
}

/** More often near the centre, and on an arterial. A street's first block has the numbers from 100 to 199. */
export function someAddress(random: Random): Address {
  const pull = random.fraction() ** 1.5;
  const towards = (size: number, centre: number): number =>
    Math.min(size - 1, Math.round(random.fraction() * size * (1 - pull) + centre * pull));
  const [column, row] = [towards(COLUMNS, CENTRE.column), towards(ROWS, CENTRE.row)];
  const isBusy = random.chance(0.75);
  const [street, block] = random.chance(0.5)
    ? [avenue(isBusy ? column - (column % 4) + 1 : column), row]
    : [crossStreet(isBusy ? row - (row % 4) : row), column];
  const house = random.integer(1, 98);
  return { street, number: 100 * (block + 1) + house, position: along(street, block + house / 100) };
}

export function secondsInLastYear(random: Random): number {
  return PUBLISHED_SECONDS - 60 * random.integer(1, YEAR_MINUTES);
}
