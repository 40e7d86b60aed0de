/** The vector tile specification's codes. */
export const POINTS = 1;
export const LINES = 2;
export const POLYGONS = 3;

export interface Path {
  /** x, y, x, y... A ring does not repeat its first vertex. */
  readonly points: number[];
  /** Holes follow their outer ring. */
  readonly isHole: boolean;
}

/** In web Mercator, where the world runs from 0 to 1 and y points south. */
export interface Geometry {
  readonly type: number;
  readonly paths: readonly Path[];
}

/** Positive for a ring that is clockwise on screen. Measured from the first vertex, so that tiny rings keep their digits. */
export function ringArea(points: readonly number[]): number {
  const x = points[0] as number;
  const y = points[1] as number;
  let twice = 0;
  for (let at = 4; at < points.length; at += 2) {
    twice +=
      ((points[at - 2] as number) - x) * ((points[at + 1] as number) - y) -
      ((points[at] as number) - x) * ((points[at - 1] as number) - y);
  }
  return twice / 2;
}

export function polygonArea(paths: readonly Path[]): number {
  return paths.reduce((sum, { points, isHole }) => sum + Math.abs(ringArea(points)) * (isHole ? -1 : 1), 0);
}
