import { MAX_NESTING, type GeoJsonGeometry } from "./from-geojson.ts";
import type { ParsedGeometry } from "./parse-wkt.ts";
import { dimensionsOf, EWKB_M, EWKB_SRID, EWKB_Z, GEOMETRY_TYPES, GeometryError } from "./wkb-writer.ts";

/** Reads ISO WKB or PostGIS's EWKB, in either byte order. Throws `GeometryError` if it is neither. */
export function parseWkb(bytes: Uint8Array): ParsedGeometry {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  let isLittleEndian = true;

  const advance = (size: number): number => {
    if (at + size > bytes.length) throw new GeometryError("its WKB is cut short");
    at += size;
    return at - size;
  };
  const integer = (): number => view.getUint32(advance(4), isLittleEndian);
  const repeat = <Item>(count: number, item: () => Item): Item[] => {
    const items: Item[] = [];
    while (items.length < count) items.push(item());
    return items;
  };

  function read(depth: number): ParsedGeometry {
    isLittleEndian = view.getUint8(advance(1)) === 1;
    const code = integer();
    const iso = Math.floor((code & 0xffff) / 1000);
    const type = GEOMETRY_TYPES[((code & 0xffff) % 1000) - 1];
    if (type === undefined || iso > 3 || depth > MAX_NESTING) {
      throw new GeometryError("its WKB type is not a point, line, polygon or collection of them");
    }
    const dimensions = dimensionsOf((code & EWKB_Z) !== 0 || iso % 2 === 1, (code & EWKB_M) !== 0 || iso >= 2);
    const srid = code & EWKB_SRID ? integer() : 0;
    const position = (): number[] => repeat(dimensions.length, () => view.getFloat64(advance(8), isLittleEndian));
    const line = (): number[][] => repeat(integer(), position);
    const members = (): GeoJsonGeometry[] => repeat(integer(), () => read(depth + 1).geometry);
    if (type === "GeometryCollection") return { geometry: { type, geometries: members() }, dimensions, srid };
    let coordinates: unknown[];
    if (type === "Point") coordinates = position();
    else if (type === "LineString") coordinates = line();
    else if (type === "Polygon") coordinates = repeat(integer(), line);
    else coordinates = members().map((member) => member.coordinates);
    return { geometry: { type, coordinates }, dimensions, srid };
  }

  const parsed = read(0);
  if (at < bytes.length) throw new GeometryError("bytes follow the end of its WKB");
  return parsed;
}
