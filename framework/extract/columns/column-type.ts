import type { Column, ColumnType } from "../source.ts";

type Typed = Pick<Column, "type" | "srid" | "geometryType">;

/** As `format_type` prints it. */
export function sqlType({ type, srid = 0, geometryType = "Geometry" }: Typed): string {
  if (type !== "geometry" || geometryType === "mixed") return type;
  return srid === 0 ? `geometry(${geometryType})` : `geometry(${geometryType},${srid})`;
}

export function hasType(stored: { readonly type: string }, column: Typed): boolean {
  return stored.type.toLowerCase() === sqlType(column).toLowerCase();
}

/** Each type holds every value of those before it. */
const WIDENINGS: readonly (readonly ColumnType[])[] = [
  ["smallint", "integer", "double precision", "numeric"],
  ["smallint", "integer", "bigint", "numeric"],
  ["real", "double precision", "numeric"],
  ["date", "timestamp without time zone"],
];
const NUMBERS = new Set(WIDENINGS.slice(0, 3).flat());

function widerType(a: ColumnType, b: ColumnType): ColumnType {
  if (a === b) return a;
  const chain = WIDENINGS.find((types) => types.includes(a) && types.includes(b));
  return chain?.findLast((type) => type === a || type === b) ?? (NUMBERS.has(a) && NUMBERS.has(b) ? "numeric" : "text");
}

function widerShape(a = "Geometry", b = "Geometry"): string {
  if (a === b) return a;
  const [first, second] = [a, b].map((shape) => /(?:Z|M|ZM|mixed)?$/.exec(shape)?.[0]);
  return first === second ? `Geometry${first}` : "mixed";
}

/**
 * `column` with a type that also holds what was stored, if the difference is only one of guesses or of shapes in the
 * same CRS. Any other difference is the publisher's doing, and gives `undefined`.
 */
export function reconcileType<T extends Column>(column: T, known: Column): T | undefined {
  if (column.type === "geometry" || known.type === "geometry") {
    if (column.type !== known.type || column.srid !== known.srid) return undefined;
    return { ...column, geometryType: widerShape(column.geometryType, known.geometryType) };
  }
  if (column.type === known.type) return column;
  if (column.empty) return { ...column, type: known.type };
  return column.inferred ? { ...column, type: widerType(column.type, known.type) } : undefined;
}
