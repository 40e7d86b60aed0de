import { multiLineWkb, multiPointWkb, multiPolygonWkb, pointWkb } from "./from-paths.ts";
import { asList, Paths } from "./paths.ts";
import { groupByWinding } from "./polygons.ts";
import { GeometryError, type Dimensions } from "./wkb-writer.ts";

const paths = new Paths();

/**
 * EWKB of an Esri JSON geometry: a Point, MultiPoint, MultiLineString or MultiPolygon. `dimensions` are the
 * layer's, since a geometry does not say whether a third number is Z or M. Throws `GeometryError` if it is malformed.
 */
export function wkbFromEsri(geometry: object, srid: number, dimensions: Dimensions): Buffer {
  const { x, y, z, m, points, paths: lines, rings } = geometry as Record<string, unknown>;
  paths.reset(dimensions);
  if ("curveRings" in geometry || "curvePaths" in geometry) throw new GeometryError("true curves are not supported");
  if (rings !== undefined) {
    for (const ring of asList(rings)) paths.addPositions(ring);
    return multiPolygonWkb(paths, groupByWinding(paths), srid);
  }
  if (lines !== undefined) {
    for (const line of asList(lines)) paths.addPositions(line);
    return multiLineWkb(paths, srid);
  }
  if (points !== undefined) {
    paths.addPositions(points);
    return multiPointWkb(paths, srid);
  }
  if (x === undefined) throw new GeometryError("it has no x, points, paths or rings");
  if (x !== null && x !== "NaN") paths.addPositions([dimensions === "XYM" ? [x, y, m] : [x, y, z, m]]);
  return pointWkb(paths, srid);
}
