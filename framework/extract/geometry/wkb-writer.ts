export type Dimensions = "XY" | "XYZ" | "XYM" | "XYZM";

/** In the order of their WKB codes, from 1. */
export const GEOMETRY_TYPES = [
  "Point",
  "LineString",
  "Polygon",
  "MultiPoint",
  "MultiLineString",
  "MultiPolygon",
  "GeometryCollection",
] as const;

export type GeometryType = (typeof GEOMETRY_TYPES)[number];

/** A geometry that cannot be read. It never quotes the value; the caller knows the file and the row. */
export class GeometryError extends Error {}

export const EWKB_Z = 0x8000_0000;
export const EWKB_M = 0x4000_0000;
export const EWKB_SRID = 0x2000_0000;

const FLAGS: Record<Dimensions, number> = { XY: 0, XYZ: EWKB_Z, XYM: EWKB_M, XYZM: EWKB_Z + EWKB_M };
const SLAB_BYTES = 256 * 1024;

export function dimensionsOf(hasZ: boolean | undefined, hasM: boolean | undefined): Dimensions {
  return hasZ ? (hasM ? "XYZM" : "XYZ") : hasM ? "XYM" : "XY";
}

/** Of EWKB that was written here. */
export function dimensionsOfWkb(geometry: Buffer): Dimensions {
  const flags = geometry[4]! << 24;
  return dimensionsOf((flags & EWKB_Z) !== 0, (flags & EWKB_M) !== 0);
}

/** Writes little-endian EWKB. Geometries are cut from shared slabs, which is much cheaper than a buffer for each. */
class WkbWriter {
  private slab = new ArrayBuffer(0);
  private view = new DataView(this.slab);
  private start = 0;
  private end = 0;
  private flags = 0;
  private srid = 0;

  /** Starts a geometry. An SRID of 0 is left out. */
  begin(dimensions: Dimensions, srid: number): void {
    this.end = this.start;
    this.flags = FLAGS[dimensions];
    this.srid = srid;
  }

  header(type: GeometryType): void {
    const hasSrid = this.srid !== 0 && this.end === this.start;
    this.reserve(1);
    this.view.setUint8(this.end++, 1);
    this.count(GEOMETRY_TYPES.indexOf(type) + 1 + this.flags + (hasSrid ? EWKB_SRID : 0));
    if (hasSrid) this.count(this.srid);
  }

  count(value: number): void {
    this.reserve(4);
    this.view.setUint32(this.end, value, true);
    this.end += 4;
  }

  ordinates(values: Float64Array, from: number, to: number): void {
    this.reserve((to - from) * 8);
    const { view } = this;
    let { end } = this;
    for (let index = from; index < to; index++, end += 8) view.setFloat64(end, values[index]!, true);
    this.end = end;
  }

  finish(): Buffer {
    const wkb = Buffer.from(this.slab, this.start, this.end - this.start);
    this.start = this.end;
    return wkb;
  }

  private reserve(bytes: number): void {
    if (this.end + bytes <= this.view.byteLength) return;
    const written = new Uint8Array(this.slab, this.start, this.end - this.start);
    this.slab = new ArrayBuffer(Math.max(SLAB_BYTES, (written.length + bytes) * 2));
    this.view = new DataView(this.slab);
    new Uint8Array(this.slab).set(written);
    this.start = 0;
    this.end = written.length;
  }
}

/** Encoding is synchronous, so one writer serves every caller. */
export const wkb = new WkbWriter();
