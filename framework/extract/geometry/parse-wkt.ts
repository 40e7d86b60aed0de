import { MAX_NESTING, type GeoJsonGeometry } from "./from-geojson.ts";
import { GEOMETRY_TYPES, GeometryError, type Dimensions, type GeometryType } from "./wkb-writer.ts";

/** A geometry read from text, for `wkbFromGeoJson`. Positions are as long as `dimensions` says. */
export interface ParsedGeometry {
  readonly geometry: GeoJsonGeometry;
  readonly dimensions: Dimensions;
  /** 0 if the text names none. */
  readonly srid: number;
}

const TYPES = new Map(GEOMETRY_TYPES.map((type) => [type.toUpperCase(), type]));
const DEPTHS = { Point: 1, LineString: 1, Polygon: 2, MultiPoint: 1, MultiLineString: 2, MultiPolygon: 3 };
const UNSUPPORTED =
  /^(CIRCULARSTRING|COMPOUNDCURVE|CURVEPOLYGON|MULTICURVE|MULTISURFACE|POLYHEDRALSURFACE|TIN|TRIANGLE)$/;
const SRID = /\s*SRID\s*=\s*(\d{1,6})\s*;/iy;
const TAG = /\s*([A-Z]+?)\s*(?:(ZM|Z|M)\s*)?(?=\(|EMPTY)/iy;
const EMPTY = /\s*EMPTY/iy;
const NUMBER = /\s*([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|NaN)(?=[\s,)])/iy;

/** Reads WKT or PostGIS's EWKT. Throws `GeometryError` if it is neither. */
export function parseWkt(text: string): ParsedGeometry {
  const reader = new WktReader(text);
  const srid = Number(reader.match(SRID)?.[1] ?? 0);
  const geometry = reader.geometry(0);
  if (text.slice(reader.at).trim() !== "") reader.fail();
  return { geometry, dimensions: reader.dimensions ?? "XY", srid };
}

class WktReader {
  at = 0;
  dimensions: Dimensions | undefined;
  private readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  geometry(depth: number): GeoJsonGeometry {
    const [, name = "", suffix] = this.match(TAG) ?? [];
    const type = TYPES.get(name.toUpperCase());
    if (UNSUPPORTED.test(name.toUpperCase())) throw new GeometryError(`${name.toUpperCase()} is not supported`);
    if (type === undefined || depth > MAX_NESTING) return this.fail();
    if (suffix !== undefined) this.dimensions ??= `XY${suffix.toUpperCase()}` as Dimensions;
    if (type === "GeometryCollection") return { type, geometries: this.list(() => this.geometry(depth + 1)) };
    const coordinates = this.nested(type, DEPTHS[type]);
    if (type !== "Point") return { type, coordinates };
    return coordinates.length > 1 ? this.fail() : { type, coordinates: coordinates[0] ?? [] };
  }

  match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  fail(): never {
    throw new GeometryError(`it stops being WKT at character ${this.at + 1}`);
  }

  private nested(type: GeometryType, depth: number): unknown[] {
    if (depth > 1) return this.list(() => this.nested(type, depth - 1));
    return this.list(() => (type === "MultiPoint" ? this.member() : this.position()));
  }

  // The members of a MULTIPOINT are written with or without brackets.
  private member(): number[] {
    if (this.match(EMPTY)) return [];
    if (!this.take("(")) return this.position();
    const position = this.position();
    return this.take(")") ? position : this.fail();
  }

  private list<Item>(item: () => Item): Item[] {
    const items: Item[] = [];
    if (!this.take("(")) return this.match(EMPTY) ? items : this.fail();
    do items.push(item());
    while (this.take(","));
    return this.take(")") ? items : this.fail();
  }

  private position(): number[] {
    const position: number[] = [];
    for (let found = this.match(NUMBER); found; found = this.match(NUMBER)) position.push(Number(found[1]));
    this.dimensions ??= position.length === 4 ? "XYZM" : position.length === 3 ? "XYZ" : "XY";
    return position.length === this.dimensions.length ? position : this.fail();
  }

  private take(character: string): boolean {
    while (this.text.charCodeAt(this.at) <= 32) this.at++;
    if (this.text[this.at] !== character) return false;
    this.at++;
    return true;
  }
}
