import { crsKeys } from "./crs-definition.ts";
import { CRS_TABLE } from "./crs-table.ts";

export interface EsriSpatialReference {
  readonly wkid?: number | null | undefined;
  readonly latestWkid?: number | null | undefined;
  readonly wkt?: string | null | undefined;
}

const MAX_EPSG_CODE = 32767;

/** The SRID of an ArcGIS spatial reference, or undefined if it is custom and the user must name one. */
export function sridFromEsri({ wkid, latestWkid, wkt }: EsriSpatialReference): number | undefined {
  const id = latestWkid ?? wkid ?? 0;
  const srid = lookUp(String(id)) ?? (id > 0 && id <= MAX_EPSG_CODE ? id : undefined);
  return srid ?? (wkt ? sridFromWkt(wkt) : undefined);
}

/**
 * The SRID of a coordinate system in WKT, such as a `.prj` file: the EPSG code that it states, or that of the system
 * with the same definition. A name alone proves nothing, since people change the units and keep the name.
 */
export function sridFromWkt(wkt: string): number | undefined {
  const stated = /(?:AUTHORITY|ID)\s*\[\s*"EPSG"\s*,\s*"?(\d+)"?\s*\]\s*\]\s*$/i.exec(wkt);
  if (stated) return Number(stated[1]);
  const { named, definition } = crsKeys(wkt);
  return lookUp(named) ?? lookUp(definition);
}

function lookUp(key: string): number | undefined {
  const at = CRS_TABLE.indexOf(` ${key}=`);
  return at < 0 ? undefined : Number.parseInt(CRS_TABLE.slice(at + key.length + 2, at + key.length + 9), 10);
}
