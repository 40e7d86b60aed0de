import { type Geometry, LINES, type Path, POINTS, ringArea } from "./geometry.ts";

/** The units along a tile's side. */
export const EXTENT = 4096;

export interface TileAddress {
  readonly z: number;
  readonly x: number;
  readonly y: number;
}

/** Below this many numbers, a path has nothing to gain from simplifying. */
const SHORT_PATH = 16;

function toGrid(points: readonly number[], { z, x, y }: TileAddress, keepsRepeats: boolean): number[] {
  const scale = EXTENT * (1 << z);
  const snapped: number[] = [];
  let lastX = NaN;
  let lastY = NaN;
  for (let at = 0; at < points.length; at += 2) {
    const gridX = Math.round((points[at] as number) * scale - x * EXTENT) | 0;
    const gridY = Math.round((points[at + 1] as number) * scale - y * EXTENT) | 0;
    if (keepsRepeats || gridX !== lastX || gridY !== lastY) snapped.push(gridX, gridY);
    lastX = gridX;
    lastY = gridY;
  }
  return snapped;
}

/** Douglas and Peucker's method, dropping vertices that lie within one unit of the rest. */
function simplify(points: number[]): number[] {
  if (points.length < SHORT_PATH) return points;
  const kept = [points[0] as number, points[1] as number];
  const ends = [points.length - 2];
  for (let first = 0; ends.length > 0;) {
    const last = ends.at(-1) as number;
    const x = points[first] as number;
    const y = points[first + 1] as number;
    const dx = (points[last] as number) - x;
    const dy = (points[last + 1] as number) - y;
    let farthest = -1;
    let most = 1;
    for (let at = first + 2; at < last; at += 2) {
      const px = (points[at] as number) - x;
      const py = (points[at + 1] as number) - y;
      const along = Math.max(0, Math.min(1, (px * dx + py * dy) / (dx * dx + dy * dy || 1)));
      const squared = (px - along * dx) ** 2 + (py - along * dy) ** 2;
      if (squared <= most) continue;
      most = squared;
      farthest = at;
    }
    if (farthest >= 0) {
      ends.push(farthest);
    } else {
      if (dx !== 0 || dy !== 0) kept.push(x + dx, y + dy);
      first = ends.pop() as number;
    }
  }
  return kept;
}

function reversed(points: readonly number[]): number[] {
  return points.map((_, at) => points[points.length - 2 - at + (at % 2) * 2] as number);
}

/** For a shape that has no length or area on the grid: a line, or a strip one unit wide, along what is left of it. */
function standIn(type: number, points: readonly number[]): number[] {
  const [x, y] = points as [number, number];
  let [dx, dy] = [0, 0];
  for (let at = 2; at < points.length; at += 2) {
    const [px, py] = [(points[at] as number) - x, (points[at + 1] as number) - y];
    if (px * px + py * py > dx * dx + dy * dy) [dx, dy] = [px, py];
  }
  // It grows towards the middle, so that a reader that crops the tile still sees it.
  if (dx === 0 && dy === 0) dx = x < EXTENT / 2 ? 1 : -1;
  if (type === LINES) return [x, y, x + dx, y + dy];
  const [wx, wy] = Math.abs(dx) < Math.abs(dy) ? [x < EXTENT / 2 ? 1 : -1, 0] : [0, y < EXTENT / 2 ? 1 : -1];
  const strip = [x, y, x + dx, y + dy, x + dx + wx, y + dy + wy, x + wx, y + wy];
  return ringArea(strip) > 0 ? strip : reversed(strip);
}

/** A geometry's paths in whole units of a tile, wound as the specification says. There is always at least one. */
export function snap({ type, paths }: Geometry, tile: TileAddress, simplifies: boolean): number[][] {
  if (type === POINTS) return [paths.flatMap(({ points }) => toGrid(points, tile, true))];
  const snapped: number[][] = [];
  let hasOuterRing = false;
  for (const { points, isHole } of paths) {
    if (isHole && !hasOuterRing) continue;
    const whole = toGrid(points, tile, false);
    const path = simplifies ? simplify(whole) : whole;
    if (type === LINES) {
      if (path.length >= 4) snapped.push(path);
      continue;
    }
    if (path.length > 2 && path[0] === path.at(-2) && path[1] === path.at(-1)) path.length -= 2;
    const area = ringArea(path);
    if (!isHole) hasOuterRing = area !== 0;
    if (area !== 0) snapped.push(area < 0 === isHole ? path : reversed(path));
  }
  return snapped.length > 0 ? snapped : [standIn(type, toGrid((paths[0] as Path).points, tile, false))];
}
