import { writeLine, writePoint, writePolygon } from "./from-paths.ts";
import { asList, Paths } from "./paths.ts";
import { GeometryError, wkb, type Dimensions } from "./wkb-writer.ts";

/** A GeoJSON geometry before it is checked. */
export interface GeoJsonGeometry {
  readonly type?: unknown;
  readonly coordinates?: unknown;
  readonly geometries?: unknown;
}

export const MAX_NESTING = 32;

const PART_TYPES = { MultiPoint: "Point", MultiLineString: "LineString", MultiPolygon: "Polygon" } as const;
const paths = new Paths();

/**
 * EWKB of a GeoJSON geometry, as it is: nothing is rewound or repaired, but rings are closed. Without `dimensions`,
 * the longest position decides: a third number is Z and a fourth M. Throws `GeometryError` if it is malformed.
 */
export function wkbFromGeoJson(geometry: unknown, srid: number, dimensions?: Dimensions): Buffer {
  paths.reset(dimensions ?? "XY").longestPosition = 2;
  wkb.begin(paths.dimensions, srid);
  writeGeometry(geometry, 0);
  // Most shapes are flat, so writing the others twice is cheaper than walking all of them first.
  if (dimensions !== undefined || paths.longestPosition === 2) return wkb.finish();
  return wkbFromGeoJson(geometry, srid, paths.longestPosition === 3 ? "XYZ" : "XYZM");
}

function writeGeometry(geometry: unknown, depth: number): void {
  const { type, coordinates, geometries } = (geometry ?? {}) as GeoJsonGeometry;
  if (type === "GeometryCollection") {
    if (depth > MAX_NESTING) throw new GeometryError(`collections nest more than ${MAX_NESTING} deep`);
    const members = asList(geometries);
    wkb.header(type);
    wkb.count(members.length);
    for (const member of members) writeGeometry(member, depth + 1);
  } else if (type === "MultiPoint" || type === "MultiLineString" || type === "MultiPolygon") {
    const parts = asList(coordinates);
    wkb.header(type);
    wkb.count(parts.length);
    for (const part of parts) writePart(PART_TYPES[type], asList(part));
  } else if (type === "Point" || type === "LineString" || type === "Polygon") {
    writePart(type, asList(coordinates));
  } else {
    throw new GeometryError("its type is none of GeoJSON's seven");
  }
}

function writePart(type: "Point" | "LineString" | "Polygon", coordinates: readonly unknown[]): void {
  paths.reset(paths.dimensions);
  if (type === "Point") {
    if (coordinates.some((value) => value !== null)) paths.addPositions([coordinates]);
    writePoint(paths, 0);
  } else if (type === "LineString") {
    paths.addPositions(coordinates);
    writeLine(paths, 0);
  } else {
    const rings: number[] = [];
    for (const ring of coordinates) {
      if (asList(ring).length === 0) continue;
      rings.push(paths.count);
      paths.addPositions(ring);
    }
    writePolygon(paths, rings);
  }
}
