import type { CatalogColumn } from "../database/catalog.ts";
import { quoteIdentifier } from "../database/quote.ts";
import { TsdbtError } from "../errors/error.ts";
import { didYouMean } from "../errors/suggest.ts";
import type { DiffInput } from "./diff-inputs.ts";

export interface ColumnPair {
  readonly a: CatalogColumn;
  readonly b: CatalogColumn;
}

/** What two columns are compared as, and the SQL that brings each to it. */
export interface CommonForm {
  readonly kind: "text" | "number" | "geometry" | "other";
  readonly ours: string;
  readonly theirs: string;
}

const FAMILIES: Readonly<Record<string, readonly string[]>> = {
  number: ["int2", "int4", "int8", "numeric", "float4", "float8"],
  geometry: ["geometry", "geography"],
  time: ["date", "timestamp", "timestamptz"],
  json: ["json", "jsonb"],
};

/** Their `=` is exact. Any other type is compared as it prints: some have no `=`, and a box's compares areas. */
const NATIVE_TYPES = new Set(["bool", "uuid", "bytea", "time", "interval"]);

const NUMBER_PATTERN = "'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})? *$'";

function familyOf({ typeName }: CatalogColumn): string | undefined {
  return Object.keys(FAMILIES).find((family) => FAMILIES[family]?.includes(typeName));
}

/** `1.50` and 1.5 give the same text, and what is no number stays as it is. */
function numberText(column: string): string {
  return `case when ${column}::text ~ ${NUMBER_PATTERN} then trim_scale(${column}::text::numeric)::text else ${column}::text end`;
}

export function commonForm({ a, b }: ColumnPair, role: "key" | "value"): CommonForm {
  const form = (kind: CommonForm["kind"], cast = (column: string): string => column): CommonForm => ({
    kind,
    ours: cast(quoteIdentifier(a.name)),
    theirs: cast(quoteIdentifier(b.name)),
  });
  const family = familyOf(a) === familyOf(b) ? familyOf(a) : undefined;
  const isSameType = a.typeName === b.typeName;
  if (family === "number") {
    // Widening a float would give it digits that it never showed.
    const hasFloat = [a, b].some(({ typeName }) => typeName.startsWith("float"));
    return hasFloat && !isSameType ? form("number", (column) => `${column}::text::numeric`) : form("number");
  }
  if (family === "geometry") return form("geometry", (column) => `${column}::geometry`);
  if (family === "json") return form("other", (column) => `${column}::jsonb`);
  if (family === "time" || (isSameType && NATIVE_TYPES.has(a.typeName))) return form("other");
  // As keys, '007' and '7' must stay two.
  const isNumberAndText = role === "value" && [a, b].some((column) => familyOf(column) === "number");
  return form("text", (column) => `(${isNumberAndText ? numberText(column) : `${column}::text`}) collate "C"`);
}

/** By its exact name, or else in any letter case if only one column is spelled so. */
export function findColumn(columns: readonly CatalogColumn[], name: string): CatalogColumn | undefined {
  const alike = columns.filter((column) => column.name.toLowerCase() === name.toLowerCase());
  return alike.length === 1 ? alike[0] : alike.find((column) => column.name === name);
}

export function noSuchColumn(flag: string, name: string, inputs: readonly DiffInput[]): TsdbtError {
  const names = inputs.flatMap(({ columns }) => columns.map((column) => column.name));
  return new TsdbtError(
    "usage",
    `${flag}: there is no column '${name}' in ${inputs.map((it) => it.name).join(" or ")}.`,
    {
      hint:
        didYouMean(name, names) ?? `There are ${[...new Set(names)].join(", ")}. For two names, write a_name=b_name.`,
    },
  );
}

/** Reads `name` or `a_name=b_name`. */
export function namedPair(flag: string, text: string, a: DiffInput, b: DiffInput): ColumnPair {
  const [aName = "", bName = aName] = findColumn(a.columns, text) ? [text] : text.split(/=(.*)/s);
  const find = (input: DiffInput, name: string): CatalogColumn => {
    const column = findColumn(input.columns, name.trim());
    if (column === undefined) throw noSuchColumn(flag, name.trim(), [input]);
    return column;
  };
  return { a: find(a, aName), b: find(b, bName) };
}

export interface Matching {
  readonly pairs: readonly ColumnPair[];
  readonly onlyInA: readonly CatalogColumn[];
  readonly onlyInB: readonly CatalogColumn[];
}

/** Pairs by name: exact namesakes first, and then those that differ only in case. */
export function matchByName(a: readonly CatalogColumn[], b: readonly CatalogColumn[]): Matching {
  const left = new Set(b);
  const pairs = a.flatMap((column) => {
    const free = [...left].filter(({ name }) => name === column.name || !a.some((other) => other.name === name));
    const partner = findColumn(free, column.name);
    return partner && left.delete(partner) ? [{ a: column, b: partner }] : [];
  });
  return { pairs, onlyInA: a.filter((column) => !pairs.some((pair) => pair.a === column)), onlyInB: [...left] };
}
