import { TsdbtError } from "../../errors/error.ts";
import { isRowNumber } from "../columns/raw-name.ts";
import { wkbFromGeoJson, type GeoJsonGeometry } from "../geometry/from-geojson.ts";
import { dimensionsOfWkb } from "../geometry/wkb-writer.ts";
import type { Cell, ReadRequest } from "../source.ts";
import { isJsonObject } from "./exact-json.ts";
import type { Input } from "./input.ts";
import { JsonColumns } from "./json-columns.ts";
import { readJsonLines, sampleOf, type JsonBatch, type JsonReader } from "./json-records.ts";
import { ShapeColumn } from "./shape-column.ts";
import { chooseSrid, GEOM, locateGeometryError, type Table, type TableBatch, type TableOptions } from "./table.ts";

const WGS84 = 4326;

export function openGeoJsonLines(input: Input, options: TableOptions): Promise<Table> {
  return openFeatures(readJsonLines, input, options);
}

export async function openFeatures(reader: JsonReader, input: Input, options: TableOptions): Promise<Table> {
  const file = input.name;
  const sample = await sampleOf(reader(input, options.encoding));
  const geometries = sample.records.map(geometryOf).filter((geometry) => geometry !== null);
  const srid = sridOf(sample.members?.crs ?? sample.records[0]?.crs, geometries, options, file);
  const hasIdProperty = sample.records.some(
    ({ properties }) => isJsonObject(properties) && Object.keys(properties).some((key) => key.toLowerCase() === "id"),
  );
  const propertiesOf = (feature: Record<string, unknown>, line: number | undefined): Record<string, unknown> => {
    const properties = feature.properties ?? {};
    const isFeature = feature.type === "Feature" || "properties" in feature || isBareGeometry(feature);
    // Some writers give an empty list for no properties.
    if (!isFeature || !(isJsonObject(properties) || (Array.isArray(properties) && properties.length === 0))) {
      throw new TsdbtError("data", "This object is not a GeoJSON feature.", {
        location: { file, line },
        hint: "For plain objects, one a line, set `format: jsonl`. For an ArcGIS layer, use `type: arcgis`.",
      });
    }
    return withId(properties as Record<string, unknown>, feature.id, hasIdProperty);
  };
  const records = sample.records.map((feature, index) => propertiesOf(feature, sample.lines[index]));
  const learn = (): JsonColumns => new JsonColumns(records, [GEOM], file);
  const shapeOf = (feature: Record<string, unknown>, line: number | undefined): Buffer | null => {
    const geometry = geometryOf(feature);
    try {
      return geometry === null ? null : wkbFromGeoJson(geometry, srid);
    } catch (error) {
      throw locateGeometryError(error, "The geometry of the feature that starts here", { file, line });
    }
  };
  const firstAt = sample.records.findIndex((feature) => geometryOf(feature) !== null);
  const first = firstAt < 0 ? undefined : dimensionsOfWkb(shapeOf(sample.records[firstAt]!, sample.lines[firstAt])!);
  const geom = new ShapeColumn("Geometry", first).column(srid);

  async function* read(request: ReadRequest): AsyncGenerator<TableBatch> {
    const columns = learn().start(request);
    const shape = new ShapeColumn("Geometry", first);
    const at = request.columns.indexOf(geom);
    const rowOf = (feature: Record<string, unknown>, line: number | undefined): Cell[] => {
      const row = columns.rowOf(propertiesOf(feature, line));
      if (at >= 0) row[at] = shape.see(shapeOf(feature, line));
      return row;
    };
    for await (const batch of reader(input, options.encoding)) {
      if (options.srid === undefined) refuseLateCrs(batch, srid, file);
      const rows = batch.records.map((feature, index) => rowOf(feature, batch.lines[index]));
      columns.settle(rows);
      shape.widen(request);
      yield { rows, lines: batch.lines };
    }
  }
  // Exports repeat a property as the feature's own id, which is then as private and as volatile as that one.
  const idName = hasIdProperty ? "feature_id" : "id";
  const partOf = Object.keys(records[0] ?? {}).find(
    (key) => key !== idName && records.every((record) => textOf(record[key]) === textOf(record[idName])),
  );
  const attributes = learn()
    .columns()
    .map((column) =>
      partOf && column.name === idName ? { ...column, partOf, volatile: isRowNumber(partOf) } : column,
    );
  return { description: { columns: [...attributes, geom], openEnded: true }, read };
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : JSON.stringify(value);
}

function isBareGeometry(object: Record<string, unknown>): boolean {
  return "type" in object && ("coordinates" in object || "geometries" in object);
}

function geometryOf(feature: Record<string, unknown>): unknown {
  return feature.geometry ?? (isBareGeometry(feature) && feature.type !== "Feature" ? feature : null);
}

/** A feature's own id is the column `id`, or `feature_id` in a file that has a property of that name. */
function withId(properties: Record<string, unknown>, id: unknown, hasIdProperty: boolean): Record<string, unknown> {
  if (id === undefined || id === null) return properties;
  let key = hasIdProperty ? "feature_id" : "id";
  while (key in properties && properties[key] !== id) key = `feature_${key}`;
  properties[key] = id;
  return properties;
}

function sridOf(crs: unknown, geometries: readonly unknown[], options: TableOptions, file: string): number {
  if (isJsonObject(crs)) return chooseSrid(sridNamedBy(crs), options, file, "its `crs` member names no EPSG code");
  if (options.srid !== undefined) return options.srid;
  // A few strays are dirty data; a file without one plausible position is in another system.
  const positions = geometries.map(firstPosition).filter((position) => position.length > 1);
  const isDegrees = positions.length === 0 || positions.some(([x, y]) => Math.abs(x!) <= 360 && Math.abs(y!) <= 90);
  const reason = "the file has no `crs` member, and its coordinates are not longitudes and latitudes";
  return chooseSrid(isDegrees ? WGS84 : undefined, options, file, reason);
}

function firstPosition(geometry: unknown): number[] {
  let list = (geometry as GeoJsonGeometry).coordinates;
  while (Array.isArray(list) && Array.isArray(list[0])) list = list[0];
  return Array.isArray(list) ? (list as number[]) : [];
}

function sridNamedBy(crs: Record<string, unknown>): number | undefined {
  const { name, code } = isJsonObject(crs.properties) ? crs.properties : ({} as Record<string, unknown>);
  if (typeof code === "number") return code;
  if (typeof name !== "string") return undefined;
  const ogc = { "84": WGS84, "83": 4269, "27": 4267 }[/CRS:?(\d\d)$/i.exec(name)?.[1] ?? ""];
  return ogc ?? (Number(/(?:EPSG|ESRI)\b.*?[:/](\d+)$/i.exec(name)?.[1]) || undefined);
}

function refuseLateCrs({ members }: JsonBatch, srid: number, file: string): void {
  if (!isJsonObject(members?.crs)) return;
  const named = sridNamedBy(members.crs);
  if (named === srid) return;
  throw new TsdbtError("data", "The file names its coordinate system only after its features.", {
    location: { file },
    hint: named === undefined ? "Set `srid` to its EPSG code." : `Set \`srid: ${named}\`.`,
  });
}
