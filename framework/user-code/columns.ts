import * as z from "zod";
import { TsdbtError } from "../errors/error.ts";
import { wkbFromGeoJson } from "../extract/geometry/from-geojson.ts";
import { type Cell, type Column, COLUMN_TYPES } from "../extract/source.ts";

const columnShape = z
  .looseObject({ type: z.enum(COLUMN_TYPES), srid: z.int().optional() })
  .refine(({ type, srid }) => type !== "geometry" || srid !== undefined, "a geometry needs its `srid`");

/** The `columns` of an extractor or a model, as a list. */
export const columnsShape = z
  .record(
    z.string(),
    z.preprocess((value) => (typeof value === "string" ? { type: value } : value), columnShape),
  )
  .transform((columns): Column[] => Object.entries(columns).map(([name, column]) => ({ ...column, name })));

/** Checks a file's default export. `usage` shows how to write one. */
export function checkExport<Checked>(
  shape: z.ZodType<Checked>,
  value: unknown,
  file: string,
  role: string,
  usage: string,
): Checked {
  const checked = shape.safeParse(value);
  if (checked.success) return checked.data;
  throw new TsdbtError("project", `The default export of ${file} is not a valid ${role}.`, {
    location: { file },
    details: checked.error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`),
    hint: `Write: export default ${usage}`,
  });
}

/** A value of a user's record, ready for COPY. */
export function cellOf(value: unknown, { type, srid = 0 }: Column): Cell {
  if (value === null || value === undefined) return null;
  if (type === "jsonb") return JSON.stringify(value);
  // A string is WKT, or the hex that Postgres prints.
  if (type !== "geometry" || typeof value !== "object") return value;
  // PostGIS keeps an unclosed ring that comes as hex, but refuses it as bytes.
  return value instanceof Uint8Array ? Buffer.from(value).toString("hex") : wkbFromGeoJson(value, srid);
}
