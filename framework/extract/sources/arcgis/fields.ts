import type { Cell, Column, ColumnType } from "../../source.ts";
import type { Field, Layer } from "./layer.ts";

/** By `esriFieldType…`. Any other is text. */
const TYPES: Readonly<Record<string, ColumnType>> = {
  OID: "bigint",
  SmallInteger: "smallint",
  Integer: "integer",
  BigInteger: "bigint",
  BigInt: "bigint",
  Single: "real",
  Double: "double precision",
  Date: "timestamp with time zone",
  DateOnly: "date",
  TimeOnly: "time without time zone",
  TimestampOffset: "timestamp with time zone",
  GUID: "uuid",
  GlobalID: "uuid",
  Blob: "bytea",
};

export function attributeColumns(layer: Layer): Column[] {
  return layer.fields.filter((field) => field.type !== "Geometry").map((field) => columnOf(field, layer));
}

function columnOf(field: Field, layer: Layer): Column {
  const isLocalTime = field.type === "Date" && layer.datesInUnknownTimezone;
  const codedValues = codedValuesOf(field, layer);
  return {
    name: field.name,
    type: isLocalTime ? "timestamp without time zone" : (TYPES[field.type] ?? "text"),
    ...(field.alias && field.alias !== field.name && { label: field.alias }),
    ...(field.description && { description: plainDescription(field.description) }),
    ...(codedValues.length > 0 && { codedValues }),
    ...(field.type === "OID" && { volatile: true }),
    meta: { esriType: field.type, ...(field.domain?.name && { domain: field.domain.name }) },
  };
}

function codedValuesOf(field: Field, layer: Layer): NonNullable<Column["codedValues"]> {
  // The field that tells a layer's subtypes apart has their names in place of a domain.
  const isSubtype = field.name.toLowerCase() === layer.typeIdField?.toLowerCase();
  const subtypes = isSubtype ? layer.types?.map(({ id, name }) => ({ code: id, name })) : undefined;
  return (field.domain?.codedValues ?? subtypes ?? []).flatMap(({ code, name }) =>
    code === null || name === null ? [] : [{ code, label: name }],
  );
}

/** Hosted layers wrap a field's description in JSON. */
function plainDescription(description: string): string {
  try {
    const { value } = JSON.parse(description) as { value?: unknown };
    return typeof value === "string" ? value : description;
  } catch {
    return description;
  }
}

/** Whether servers leave this column out of query results. */
export function mayBeWithheld(column: Column): boolean {
  return column.meta?.esriType === "Blob" || column.meta?.esriType === "Raster";
}

export function hasBigIntegers(layer: Layer): boolean {
  return layer.fields.some((field) => field.type.startsWith("BigInt"));
}

/** Turns an attribute's value, which is not null, into a cell. */
export function converterFor(type: ColumnType): (value: NonNullable<Cell>) => Cell {
  const convert = CONVERTERS[type];
  if (type === "text") return (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return (value) => (value === "" ? null : convert ? convert(value) : value);
}

const CONVERTERS: Partial<Record<ColumnType, (value: NonNullable<Cell>) => Cell>> = {
  "timestamp with time zone": (value) => (typeof value === "number" ? new Date(value) : value),
  "timestamp without time zone": (value) => (typeof value === "number" ? isoOf(value).slice(0, -1) : value),
  date: (value) => (typeof value === "number" ? isoOf(value).slice(0, 10) : value),
  uuid: (value) => (typeof value === "string" ? value.replace(/[{}]/g, "") : value),
  bytea: (value) => (typeof value === "string" ? Buffer.from(value, "base64") : value),
};

function isoOf(epochMs: number): string {
  return new Date(epochMs).toISOString();
}
