// Record layouts are those of the ESRI Shapefile Technical Description (1998).
import { multiLineWkb, multiPointWkb, multiPolygonWkb, pointWkb } from "../../geometry/from-paths.ts";
import { Paths } from "../../geometry/paths.ts";
import { groupByWinding, type PolygonPaths } from "../../geometry/polygons.ts";
import { dimensionsOf, GeometryError, type GeometryType } from "../../geometry/wkb-writer.ts";

export interface ShapeType {
  readonly code: number;
  readonly geometryType: GeometryType;
  readonly hasZ: boolean;
  readonly hasM: boolean;
}

const NULL_SHAPE = 0;
const MULTIPATCH = 31;
const FLAT_TYPES: Record<number, GeometryType> = {
  1: "Point",
  3: "MultiLineString",
  5: "MultiPolygon",
  8: "MultiPoint",
};
const PATCH = { strip: 0, fan: 1, innerRing: 3, ring: 5 };
/** Any measure below this means that there is none. */
const NO_MEASURE = -1e38;
const RANGE_BYTES = 16;

export function shapeTypeOf(code: number): ShapeType | undefined {
  if (code === NULL_SHAPE) return { code, geometryType: "Point", hasZ: false, hasM: false };
  const geometryType = code === MULTIPATCH ? "MultiPolygon" : code < 30 ? FLAT_TYPES[code % 10] : undefined;
  const hasM = code > 20 && code < 30;
  return geometryType && { code, geometryType, hasZ: code > 10 && !hasM, hasM };
}

/** Decodes the records of one file. */
export class ShapeDecoder {
  private readonly type: ShapeType;
  private readonly srid: number;
  private readonly paths = new Paths();
  private view: DataView = new DataView(new ArrayBuffer(0));
  private xyAt = 0;
  private zAt = 0;
  /** 0 if the record has no measures. */
  private mAt = 0;

  constructor(type: ShapeType, srid: number) {
    this.type = type;
    this.srid = srid;
  }

  /** EWKB of the record content from `at` up to `end`, or null for a null shape. Throws `GeometryError`. */
  decode(view: DataView, at: number, end: number): Buffer | null {
    const { code, geometryType } = this.type;
    const own = view.getInt32(at, true);
    if (own === NULL_SHAPE) return null;
    if (own !== code) throw new GeometryError("its type is not that of the file");
    this.view = view;
    if (geometryType === "Point") {
      this.locate(at + 4, 1, 0, end);
      this.addRun(0, 1);
      return pointWkb(this.paths, this.srid);
    }
    const isMultiPoint = geometryType === "MultiPoint";
    const partsAt = at + (isMultiPoint ? 40 : 44);
    if (partsAt > end) throw new GeometryError("it is too short");
    const parts = isMultiPoint ? 0 : view.getUint32(at + 36, true);
    const points = view.getUint32(partsAt - 4, true);
    this.locate(partsAt + parts * (code === MULTIPATCH ? 8 : 4), points, RANGE_BYTES, end);
    if (isMultiPoint) {
      this.addRun(0, points);
      return multiPointWkb(this.paths, this.srid);
    }
    if (parts === 0 && points > 0) throw new GeometryError("it has points but no parts");
    const patches: PolygonPaths[] = [];
    for (let part = 0; part < parts; part++) {
      const from = view.getUint32(partsAt + part * 4, true);
      const to = part + 1 < parts ? view.getUint32(partsAt + part * 4 + 4, true) : points;
      if (from > to || to > points || (part === 0 && from > 0)) throw new GeometryError("its parts are out of order");
      if (code !== MULTIPATCH) this.addRun(from, to);
      else if (to > from) this.addPatch(view.getUint32(partsAt + (parts + part) * 4, true), from, to, patches);
    }
    if (geometryType === "MultiLineString") return multiLineWkb(this.paths, this.srid);
    return multiPolygonWkb(this.paths, code === MULTIPATCH ? patches : groupByWinding(this.paths), this.srid);
  }

  /** Finds the arrays of X and Y, of Z and of M. Measures are optional, and are kept beside Z only if one is real. */
  private locate(xyAt: number, points: number, rangeBytes: number, end: number): void {
    const { hasZ, hasM } = this.type;
    this.xyAt = xyAt;
    this.zAt = xyAt + points * 16 + rangeBytes;
    const required = hasZ ? this.zAt + points * 8 : xyAt + points * 16;
    if (required > end) throw new GeometryError("it is too short for its points");
    this.mAt = (hasZ || hasM) && required + rangeBytes + points * 8 <= end ? required + rangeBytes : 0;
    let isMeasured = hasM;
    for (let point = 0; this.mAt > 0 && !isMeasured && point < points; point++) {
      isMeasured = !Number.isNaN(this.measure(point));
    }
    this.paths.reset(dimensionsOf(hasZ, isMeasured));
  }

  private measure(point: number): number {
    const value = this.mAt > 0 ? this.view.getFloat64(this.mAt + point * 8, true) : NaN;
    return value > NO_MEASURE ? value : NaN;
  }

  private addRun(from: number, to: number): void {
    this.copy(from, to, this.paths.add(to - from));
  }

  private copy(from: number, to: number, offset: number): number {
    const { view, xyAt, zAt } = this;
    const { ordinates, dimensions } = this.paths;
    const { hasZ } = this.type;
    const hasM = dimensions === "XYM" || dimensions === "XYZM";
    for (let point = from; point < to; point++) {
      ordinates[offset++] = view.getFloat64(xyAt + point * 16, true);
      ordinates[offset++] = view.getFloat64(xyAt + point * 16 + 8, true);
      if (hasZ) ordinates[offset++] = view.getFloat64(zAt + point * 8, true);
      if (hasM) ordinates[offset++] = this.measure(point);
    }
    return offset;
  }

  /** A strip or a fan becomes its triangles; an inner ring is a hole in the ring before it. */
  private addPatch(kind: number, from: number, to: number, polygons: PolygonPaths[]): void {
    if (kind !== PATCH.strip && kind !== PATCH.fan) {
      const shell = kind === PATCH.innerRing || kind === PATCH.ring ? polygons.at(-1) : undefined;
      if (shell) shell.push(this.paths.count);
      else polygons.push([this.paths.count]);
      return this.addRun(from, to);
    }
    for (let last = from + 2; last < to; last++) {
      const first = kind === PATCH.fan ? from : last - 2;
      polygons.push([this.paths.count]);
      const offset = this.copy(first, first + 1, this.paths.add(4));
      this.copy(first, first + 1, this.copy(last - 1, last + 1, offset));
    }
  }
}
