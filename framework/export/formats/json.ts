import { quoteIdentifier } from "../../database/quote.ts";
import type { ExportJob, Written } from "../job.ts";
import { writeFile } from "../output/file.ts";
import { type Column, jsonTextOf, textOf } from "../read/columns.ts";
import { copyOut } from "../read/copy.ts";
import { cutAtAntimeridian, MAX_LATITUDE, MAX_LONGITUDE, offTheGlobe, simpleShapeOf, WGS84 } from "../read/shapes.ts";

/** JSON holds no control character, so with these COPY passes each line through as it is. */
const VERBATIM = String.raw`format csv, delimiter E'\x01', quote E'\x02', encoding 'UTF8'`;
/** Stands in the place of a shape that is off the globe. SQL has no way to raise an error of our own. */
const OFF_THE_GLOBE = 0x03;
const LINE_FEED = 0x0a;

const GLOBE = `st_makeenvelope(-${MAX_LONGITUDE}, -${MAX_LATITUDE}, ${MAX_LONGITUDE}, ${MAX_LATITUDE}, ${WGS84})`;

/** The rows of the export as JSON objects, with the SQL that they are read from. */
interface JsonRows {
  readonly from: string;
  readonly object: string;
  /** The GeoJSON text of a geometry column. */
  readonly geometryOf: (column: Column) => string;
  /** Whether any shape, in an object or not, is off the globe. */
  readonly isOffTheGlobe: string;
}

/** RFC 7946 winds outer rings counterclockwise. st_forcepolygonccw() turns lines around too, or skips collections, by version. */
function wound(shape: string, { type }: Column): string {
  if (/\((?:Multi)?Polygon/.test(type)) return `st_forcepolygonccw(${shape})`;
  return `st_reverse(st_forcepolygoncw(st_reverse(${shape})))`;
}

/** Joins `shape_<n>`, which has the column's GeoJSON. `offset 0` keeps each step from running once for each use. */
function shapeJoin(column: Column, index: number, precision: number): string {
  return `, lateral (
    select st_asgeojson(${wound(cutAtAntimeridian(column, "placed"), column)}, ${precision}, 0) as text, placed @ ${GLOBE} or st_isempty(placed) as fits
    from (select ${simpleShapeOf(column, WGS84)} as placed offset 0) as step offset 0) as shape_${index}`;
}

function jsonRows({ columns, shape, from, node }: ExportJob): JsonRows {
  const shapes = [...new Set([...columns, ...(shape ? [shape] : [])])].filter(({ kind }) => kind === "geometry");
  const geometryOf = (column: Column): string => `shape_${shapes.indexOf(column)}.text`;
  function valueOf(column: Column): string {
    if (column.kind === "geometry") return `${geometryOf(column)}::json`;
    if (column.kind === "json" || (column.kind === "array" && (column.elementKind ?? "json") === "json"))
      return `${jsonTextOf(column)}::json`;
    return column.kind === "timestamptz" ? textOf(column) : column.sql;
  }
  const joins = shapes.map((column, index) => shapeJoin(column, index, node.settings.precision));
  const values = columns.map((column) => `${valueOf(column)} as ${quoteIdentifier(column.name)}`);
  // A shape's box overlooks a NaN among its vertices, and an infinite Z.
  const faults = shapes.map(
    (_, index) =>
      `not shape_${index}.fits or strpos(shape_${index}.text, 'NaN') + strpos(shape_${index}.text, 'Inf') > 0`,
  );
  return {
    from: `${from} as source${joins.join("")}, lateral (select ${values.join(", ")}) as properties`,
    object: "row_to_json(properties.*)::text",
    geometryOf,
    isOffTheGlobe: faults.join(" or ") || "false",
  };
}

interface Frame {
  readonly opening: string;
  readonly separator: string;
  readonly closing: string;
}

function writeLines(job: ExportJob, rows: JsonRows, line: string, frame: Frame): Promise<Written> {
  const query = `select case when ${rows.isOffTheGlobe} then chr(${OFF_THE_GLOBE}) else concat(${line}, '${frame.separator}') end from ${rows.from}`;
  return writeFile(job.draft, async (append) => {
    append(Buffer.from(frame.opening));
    // The last two bytes are held back, since the last line loses its separator.
    let held: Buffer = Buffer.alloc(0);
    const count = await copyOut(job, query, VERBATIM, (piece) => {
      if (piece.includes(OFF_THE_GLOBE)) throw offTheGlobe();
      const bytes = Buffer.concat([held, piece]);
      append(bytes.subarray(0, -2));
      held = bytes.subarray(-2);
      let lines = 0;
      for (let at = piece.indexOf(LINE_FEED); at >= 0; at = piece.indexOf(LINE_FEED, at + 1)) lines++;
      return lines;
    });
    append(held.subarray(frame.separator.length));
    append(Buffer.from(frame.closing));
    return { rows: count, notes: [] };
  });
}

export function writeJson(job: ExportJob): Promise<Written> {
  const rows = jsonRows(job);
  return writeLines(job, rows, rows.object, { opening: "[\n", separator: ",", closing: "]\n" });
}

export function writeJsonLines(job: ExportJob): Promise<Written> {
  const rows = jsonRows(job);
  return writeLines(job, rows, rows.object, { opening: "", separator: "", closing: "" });
}

export function writeGeoJson(job: ExportJob): Promise<Written> {
  const rows = jsonRows(job);
  const geometry = `coalesce(${rows.geometryOf(job.shape as Column)}, 'null')`;
  const feature = `'{"type":"Feature","properties":', ${rows.object}, ',"geometry":', ${geometry}, '}'`;
  const opening = '{"type":"FeatureCollection","features":[\n';
  return writeLines(job, rows, feature, { opening, separator: ",", closing: "]}\n" });
}
