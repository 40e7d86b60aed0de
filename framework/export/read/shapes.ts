import { QueryError } from "../../database/query-error.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { ExportJob } from "../job.ts";
import type { Column } from "./columns.ts";
import { survey } from "./survey.ts";

export const WGS84 = 4326;

/** Somewhat wider than the globe: some data runs from 0 to 360, and reprojection rounds. */
export const MAX_LONGITUDE = 360.001;
export const MAX_LATITUDE = 90.001;

const SET_SRID = "Say which one it is in the model, such as st_setsrid(geom, 4326).";

function declaredSrid({ type }: Column): number | undefined {
  const srid = /,(\d+)\)$/.exec(type)?.[1];
  return srid === undefined ? undefined : Number(srid);
}

/** The shape in `srid`, or as it is without one. */
export function reprojected(column: Column, srid: number | undefined): Column {
  if (column.kind !== "geometry" || srid === undefined || srid === declaredSrid(column)) return column;
  return { ...column, sql: `st_transform(${column.sql}, ${srid})` };
}

/** The same with curves and surfaces made into the lines and polygons that the formats have. */
export function simpleShapeOf(column: Column, srid: number | undefined): string {
  const isSimple = /\((Multi)?(Point|LineString|Polygon)Z?M?[,)]/.test(column.type);
  return reprojected(isSimple ? column : { ...column, sql: `st_forcesfs(${column.sql})` }, srid).sql;
}

/**
 * The shape in WGS 84, given the name of its plain reprojection. One that crosses the antimeridian is cut there, or it
 * would go the long way around the map. Vertices along its edges tell it from one that really is that wide.
 */
export function cutAtAntimeridian(column: Column, placed: string): string {
  const isGeography = column.type.startsWith("geography");
  if (/\((Multi)?PointZ?M?[,)]/.test(column.type) || (!isGeography && declaredSrid(column) === WGS84)) return placed;
  const own = simpleShapeOf(column, undefined);
  const dense = isGeography
    ? `st_segmentize(${own}::geography, 500000)::geometry`
    : `st_segmentize(${own}, st_length(st_boundingdiagonal(st_force2d(${own}))) / 16)`;
  const width = (shape: string): string => `st_xmax(${shape}) - st_xmin(${shape})`;
  // The first test is cheap, and ends it for nearly all shapes.
  return `case when not ${placed} && 'SRID=${WGS84};LINESTRING(0 -90, 0 90)'::geometry then ${placed}
    when ${width(placed)} not between 180 and 360.001 or st_dimension(${placed}) = 0
      ${isGeography ? "" : `or st_srid(${own}) = ${WGS84}`} then ${placed}
    when ${width(`st_shiftlongitude(st_transform(${dense}, ${WGS84}))`)} >= 180 then ${placed}
    else st_collectionhomogenize(st_wrapx(st_shiftlongitude(${placed}), 180, -360)) end`;
}

export interface Crs {
  readonly srid: number;
  readonly authority: string | null;
  readonly code: number | null;
  readonly wkt: string | null;
}

/** The one coordinate system that a column is written in, if it has any. */
export async function readCrs(job: ExportJob, column: Column): Promise<Crs | undefined> {
  let srid = job.node.settings.srid ?? declaredSrid(column);
  if (srid === undefined) {
    const [least, most] = await survey(job, [`min(st_srid(${column.sql}))`, `max(st_srid(${column.sql}))`]);
    if (least !== most) {
      throw new TsdbtError("data", `'${column.name}' mixes SRIDs ${least} and ${most}, and a file has only one.`, {
        hint: least === "0" ? SET_SRID : "Give the export `srid:`, or use st_transform in the model.",
      });
    }
    srid = Number(least);
  }
  if (srid === 0) return undefined;
  const { rows } = await job.connection.query<Crs>(
    "select srid, auth_name as authority, auth_srid as code, srtext as wkt from spatial_ref_sys where srid = $1",
    [srid],
  );
  if (rows[0] !== undefined) return rows[0];
  throw new TsdbtError("data", `SRID ${srid} is not in spatial_ref_sys.`, {
    location: job.node.locate(["srid"]),
    hint: "Use an EPSG code, or add the coordinate system to that table.",
  });
}

export function offTheGlobe(): TsdbtError {
  return new TsdbtError(
    "data",
    "A shape does not lie on the globe: its coordinates are not longitudes and latitudes.",
    {
      hint: "Check the column's SRID and the order of x and y. st_setsrid only labels; st_transform converts.",
    },
  );
}

export function explainShapeError(error: unknown): unknown {
  if (!(error instanceof QueryError)) return error;
  if (error.message.includes("GeoJson: geometry not supported")) {
    return new TsdbtError("data", "A shape is a collection within a collection, which is not written as GeoJSON.", {
      hint: "Use st_collectionhomogenize in the model.",
      cause: error,
    });
  }
  if (!error.message.includes("unknown (0) SRID")) return error;
  return new TsdbtError("data", "A shape has no SRID, so its coordinate system is unknown.", {
    hint: SET_SRID,
    cause: error,
  });
}
