import { wkbFromGeoJson } from "./from-geojson.ts";
import { parseWkb } from "./parse-wkb.ts";
import { parseWkt, type ParsedGeometry } from "./parse-wkt.ts";
import { GeometryError } from "./wkb-writer.ts";

const HEX_WKB = /^\s*(?:\\x|0x)?(0[01][\da-f]+)\s*$/i;

/** Reads WKT, EWKT or hex WKB. Throws `GeometryError` if it is none of them. */
export function parseGeometry(text: string): ParsedGeometry {
  const hex = HEX_WKB.exec(text)?.[1];
  return hex === undefined ? parseWkt(text) : parseWkb(Buffer.from(hex, "hex"));
}

/** EWKB of WKT, EWKT or hex WKB. Throws `GeometryError` if the text is malformed or names another SRID. */
export function wkbFromText(text: string, srid: number): Buffer {
  const parsed = parseGeometry(text);
  if (parsed.srid !== 0 && parsed.srid !== srid) {
    throw new GeometryError(`its SRID is ${parsed.srid}, but the column's is ${srid}`);
  }
  return wkbFromGeoJson(parsed.geometry, srid, parsed.dimensions);
}
