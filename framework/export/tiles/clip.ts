import type { Box } from "../read/wkb.ts";
import { type Geometry, LINES, type Path, POINTS, polygonArea, POLYGONS } from "./geometry.ts";

/** Less than this share of a tile is rounding error. */
const NO_AREA = 1e-12;

/** Keeps what lies between `low` and `high` along one axis. A ring stays one ring, and a line may fall into pieces. */
function clipPath(type: number, { points, isHole }: Path, axis: number, low: number, high: number, kept: Path[]): void {
  let piece: number[] = [];
  const other = 1 - axis;
  function cross(from: number, to: number, edge: number): void {
    const share =
      (edge - (points[from + axis] as number)) / ((points[to + axis] as number) - (points[from + axis] as number));
    const across =
      (points[from + other] as number) + ((points[to + other] as number) - (points[from + other] as number)) * share;
    if (axis === 0) piece.push(edge, across);
    else piece.push(across, edge);
  }
  function endPiece(): void {
    if (piece.length > 0) kept.push({ points: piece, isHole });
    piece = [];
  }
  for (let at = 0; at < points.length; at += 2) {
    const here = points[at + axis] as number;
    if (here >= low && here <= high) piece.push(points[at] as number, points[at + 1] as number);
    const next = (at + 2) % points.length;
    if (type === POINTS || (type === LINES && next === 0)) continue;
    const there = points[next + axis] as number;
    if (here < low && there >= low) cross(at, next, low);
    else if (here > high && there <= high) cross(at, next, high);
    const exit = there > high && here <= high ? high : there < low && here >= low ? low : undefined;
    if (exit === undefined) continue;
    cross(at, next, exit);
    if (type === LINES) endPiece();
  }
  endPiece();
}

function hasVertexInside({ points }: Path, [west, north, east, south]: Box): boolean {
  for (let at = 0; at < points.length; at += 2) {
    const x = points[at] as number;
    const y = points[at + 1] as number;
    if (x > west && x < east && y > north && y < south) return true;
  }
  return false;
}

/** What of a geometry lies in the box, if anything does. */
export function clip({ type, paths }: Geometry, box: Box): Geometry | undefined {
  const kept: Path[] = [];
  for (let start = 0, end = 1; start < paths.length; start = end++) {
    while (paths[end]?.isHole) end++;
    const columns: Path[] = [];
    const pieces: Path[] = [];
    for (let index = start; index < end; index++) clipPath(type, paths[index] as Path, 0, box[0], box[2], columns);
    for (const path of columns) clipPath(type, path, 1, box[1], box[3], pieces);
    if (type === POLYGONS) {
      if (pieces[0]?.isHole !== false) continue;
      // A ring that only passes around the box, or a hole that holds it all, leaves edges along its border.
      const isHollow = polygonArea(pieces) < NO_AREA * (box[2] - box[0]) ** 2;
      if (isHollow && !pieces.some((path) => hasVertexInside(path, box))) continue;
    }
    for (const piece of pieces) kept.push(piece);
  }
  return kept.length > 0 ? { type, paths: kept } : undefined;
}
