import type { Random } from "./random.ts";

export type Position = [longitude: number, latitude: number];

/** The sample city is a grid of 77 rectangles, roughly where Chicago is. */
const GRID = { west: -87.81, south: 41.66, width: 0.03, height: 0.033, columns: 7, rows: 11 };
const CENTRE: Position = [-87.645, 41.88];

export const AREA_COUNT = GRID.columns * GRID.rows;

function round(degrees: number): number {
  return Number(degrees.toFixed(6));
}

export function areaRing(index: number): Position[] {
  const [column, row] = [index % GRID.columns, Math.floor(index / GRID.columns)];
  const corner = (east: number, north: number): Position => [
    round(GRID.west + (column + east) * GRID.width),
    round(GRID.south + (row + north) * GRID.height),
  ];
  return [corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1), corner(0, 0)];
}

/** Somewhere in the city, more often near its centre. */
export function somewhere(random: Random): Position {
  const pull = random.fraction() ** 2;
  const towards = (from: number, centre: number): number => round(from + (centre - from) * pull);
  return [
    towards(GRID.west + random.fraction() * GRID.columns * GRID.width, CENTRE[0]),
    towards(GRID.south + random.fraction() * GRID.rows * GRID.height, CENTRE[1]),
  ];
}
