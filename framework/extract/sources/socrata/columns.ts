import { wkbFromGeoJson } from "../../geometry/from-geojson.ts";
import { wkbFromPoint } from "../../geometry/from-paths.ts";
import type { Cell, Column, ColumnType } from "../../source.ts";

export interface ViewColumn {
  readonly fieldName: string;
  readonly dataTypeName: string;
  readonly name?: string | null;
  readonly description?: string | null;
}

/** A column, the field that it is read from, and how. `convert` never sees a null. */
export interface Field {
  readonly column: Column;
  readonly fieldName: string;
  readonly convert: (value: unknown) => Cell;
}

/** Any other type is kept as the JSON that was sent: `url`, `document`, `location` and those yet to be invented. */
const TYPES: Readonly<Record<string, ColumnType>> = {
  text: "text",
  html: "text",
  email: "text",
  flag: "text",
  drop_down_list: "text",
  dataset_link: "text",
  photo: "text",
  blob: "text",
  number: "numeric",
  money: "numeric",
  percent: "numeric",
  stars: "numeric",
  double: "double precision",
  checkbox: "boolean",
  boolean: "boolean",
  calendar_date: "timestamp without time zone",
  floating_timestamp: "timestamp without time zone",
  date: "timestamp with time zone",
  fixed_timestamp: "timestamp with time zone",
};
const SHAPES = new Set(["point", "line", "polygon", "multipoint", "multiline", "multipolygon"]);

const SYSTEM_COLUMNS: readonly ViewColumn[] = [
  { fieldName: ":id", dataTypeName: "text", description: "Socrata's row id. A full replace changes it." },
  { fieldName: ":created_at", dataTypeName: "date", description: "When the row was created at Socrata." },
  { fieldName: ":updated_at", dataTypeName: "date", description: "When the row was last written at Socrata." },
];

/** Older servers send instants as epoch seconds. */
export function instantOf(value: unknown): string {
  return typeof value === "number" ? new Date(value * 1000).toISOString() : String(value);
}

function converterOf(type: ColumnType): Field["convert"] {
  if (type === "jsonb") return (value) => JSON.stringify(value);
  return type === "timestamp with time zone" ? instantOf : (value) => value as Cell;
}

function pointOf(location: unknown, srid: number): Cell {
  const { longitude, latitude } = location as { longitude?: string; latitude?: string };
  const [x, y] = [Number.parseFloat(longitude ?? ""), Number.parseFloat(latitude ?? "")];
  return Number.isFinite(x) && Number.isFinite(y) ? wkbFromPoint(x, y, srid) : null;
}

/** The dataset's own columns, then Socrata's. The first shape is `geom`. */
export function fieldsOf(columns: readonly ViewColumn[], srid: number): Field[] {
  const shape =
    columns.find(({ dataTypeName }) => SHAPES.has(dataTypeName)) ??
    columns.find(({ dataTypeName }) => dataTypeName === "location");
  return [...columns, ...SYSTEM_COLUMNS].flatMap((each): Field[] => {
    const { fieldName, dataTypeName } = each;
    const common = {
      name: fieldName,
      label: each.name ?? undefined,
      description: each.description || undefined,
      volatile: SYSTEM_COLUMNS.includes(each) || undefined,
    };
    const preferredName = each === shape ? "geom" : undefined;
    if (SHAPES.has(dataTypeName)) {
      const geometryType = dataTypeName === "point" ? "Point" : "Geometry";
      const column = { ...common, type: "geometry", srid, geometryType, preferredName } as const;
      return [{ column, fieldName, convert: (value) => wkbFromGeoJson(value, srid) }];
    }
    const type = TYPES[dataTypeName] ?? "jsonb";
    const field = { column: { ...common, type }, fieldName, convert: converterOf(type) };
    if (dataTypeName !== "location") return [field];
    const point = { ...common, name: `${fieldName}.geom`, partOf: fieldName, preferredName };
    const column = { ...point, type: "geometry", srid, geometryType: "Point" } as const;
    return [field, { column, fieldName, convert: (value) => pointOf(value, srid) }];
  });
}
