import { Paths } from "./paths.ts";
import type { PolygonPaths } from "./polygons.ts";
import { wkb } from "./wkb-writer.ts";

const EMPTY_POINT = new Float64Array(4).fill(NaN);
const pair = new Paths();

/** EWKB of a point from two coordinates. */
export function wkbFromPoint(x: number, y: number, srid: number): Buffer {
  pair.reset("XY").add(1);
  pair.ordinates[0] = x;
  pair.ordinates[1] = y;
  return pointWkb(pair, srid);
}

/** The first position as a point, or the empty point if there is none. */
export function pointWkb(paths: Paths, srid: number): Buffer {
  wkb.begin(paths.dimensions, srid);
  writePoint(paths, 0);
  return wkb.finish();
}

/** The positions of the first path. */
export function multiPointWkb(paths: Paths, srid: number): Buffer {
  wkb.begin(paths.dimensions, srid);
  wkb.header("MultiPoint");
  wkb.count(paths.positions(0));
  for (let position = 0; position < paths.positions(0); position++) writePoint(paths, position);
  return wkb.finish();
}

export function lineWkb(paths: Paths, srid: number): Buffer {
  wkb.begin(paths.dimensions, srid);
  writeLine(paths, 0);
  return wkb.finish();
}

export function multiLineWkb(paths: Paths, srid: number): Buffer {
  wkb.begin(paths.dimensions, srid);
  wkb.header("MultiLineString");
  wkb.count(paths.count);
  for (let path = 0; path < paths.count; path++) writeLine(paths, path);
  return wkb.finish();
}

export function multiPolygonWkb(paths: Paths, polygons: readonly PolygonPaths[], srid: number): Buffer {
  wkb.begin(paths.dimensions, srid);
  wkb.header("MultiPolygon");
  wkb.count(polygons.length);
  for (const polygon of polygons) writePolygon(paths, polygon);
  return wkb.finish();
}

export function writePoint(paths: Paths, position: number): void {
  const { stride } = paths;
  wkb.header("Point");
  if (paths.count === 0) wkb.ordinates(EMPTY_POINT, 0, stride);
  else wkb.ordinates(paths.ordinates, position * stride, (position + 1) * stride);
}

export function writeLine(paths: Paths, path: number): void {
  wkb.header("LineString");
  paths.writeLine(path);
}

export function writePolygon(paths: Paths, rings: PolygonPaths): void {
  wkb.header("Polygon");
  wkb.count(rings.length);
  for (const ring of rings) paths.writeRing(ring);
}
