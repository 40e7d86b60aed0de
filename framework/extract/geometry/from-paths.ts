import { Paths } from "./paths.ts";
import type { PolygonPaths } from "./polygons.ts";
import { wkb, type GeometryType } from "./wkb-writer.ts";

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
  return multiWkb("MultiPoint", paths, srid, paths.positions(0), writePoint);
}

export function lineWkb(paths: Paths, srid: number): Buffer {
  wkb.begin(paths.dimensions, srid);
  writeLine(paths, 0);
  return wkb.finish();
}

export function multiLineWkb(paths: Paths, srid: number): Buffer {
  return multiWkb("MultiLineString", paths, srid, paths.count, writeLine);
}

export function multiPolygonWkb(paths: Paths, polygons: readonly PolygonPaths[], srid: number): Buffer {
  return multiWkb("MultiPolygon", paths, srid, polygons.length, (_, part) => writePolygon(paths, polygons[part]!));
}

function multiWkb(
  type: GeometryType,
  paths: Paths,
  srid: number,
  parts: number,
  writePart: (paths: Paths, part: number) => void,
): Buffer {
  wkb.begin(paths.dimensions, srid);
  wkb.header(type);
  wkb.count(parts);
  for (let part = 0; part < parts; part++) writePart(paths, part);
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
