import type { SchemaElement } from "hyparquet-writer";
import type { ExportJob } from "../job.ts";
import { asText, type Column, type Kind, textOf } from "../read/columns.ts";
import { fitColumns, type Misfit, survey } from "../read/survey.ts";

type Decode = (bytes: Buffer, start: number, end: number) => unknown;

/** A column of the file: its schema, the SQL of its value, and how to read that from Postgres's binary form. */
export interface Field {
  readonly schema: readonly SchemaElement[];
  readonly sql: string;
  readonly decode: Decode;
}

interface Scalar {
  readonly element: Omit<SchemaElement, "name">;
  readonly decode: Decode;
}

/** Postgres counts from 2000, and Parquet from 1970. */
const EPOCH_DAYS = 10_957;
const EPOCH_MICROSECONDS = BigInt(EPOCH_DAYS) * 86_400_000_000n;
/** The widest decimal that readers agree on, which takes 16 bytes. */
const MAX_DIGITS = 38;

const slice: Decode = (bytes, start, end) => bytes.subarray(start, end);

function timestamp(isAdjustedToUTC: boolean): Scalar {
  return {
    element: { type: "INT64", logical_type: { type: "TIMESTAMP", isAdjustedToUTC, unit: "MICROS" } },
    decode: (bytes, start) => bytes.readBigInt64BE(start) + EPOCH_MICROSECONDS,
  };
}

const SCALARS: Partial<Record<Kind, Scalar>> = {
  boolean: { element: { type: "BOOLEAN" }, decode: (bytes, start) => bytes[start] === 1 },
  integer: { element: { type: "INT32" }, decode: (bytes, start, end) => bytes.readIntBE(start, end - start) },
  bigint: { element: { type: "INT64" }, decode: (bytes, start) => bytes.readBigInt64BE(start) },
  real: { element: { type: "FLOAT" }, decode: (bytes, start) => bytes.readFloatBE(start) },
  double: { element: { type: "DOUBLE" }, decode: (bytes, start) => bytes.readDoubleBE(start) },
  date: {
    element: { type: "INT32", converted_type: "DATE", logical_type: { type: "DATE" } },
    decode: (bytes, start) => bytes.readInt32BE(start) + EPOCH_DAYS,
  },
  timestamp: timestamp(false),
  timestamptz: timestamp(true),
  bytes: { element: { type: "BYTE_ARRAY" }, decode: slice },
  text: {
    element: { type: "BYTE_ARRAY", converted_type: "UTF8", logical_type: { type: "STRING" } },
    decode: (bytes, start, end) => bytes.toString("utf8", start, end),
  },
};

/** With the older `converted_type` as well, the library would encode the text as JSON a second time. */
const JSON_TEXT: Scalar = { element: { type: "BYTE_ARRAY", logical_type: { type: "JSON" } }, decode: slice };

function scalarField(name: string, sql: string, { element, decode }: Scalar): Field {
  return { schema: [{ ...element, name, repetition_type: "OPTIONAL" }], sql, decode };
}

function listField({ name, sql }: Column, { element, decode }: Scalar): Field {
  return {
    schema: [
      { name, repetition_type: "OPTIONAL", converted_type: "LIST", logical_type: { type: "LIST" }, num_children: 1 },
      { name: "list", repetition_type: "REPEATED", num_children: 1 },
      { ...element, name: "element", repetition_type: "OPTIONAL" },
    ],
    sql,
    decode(bytes, start, end) {
      const items: unknown[] = [];
      // An array of one dimension has 20 bytes before its items, and an empty one ends sooner.
      for (let at = start + 20; at < end;) {
        const length = bytes.readInt32BE(at);
        items.push(length < 0 ? null : decode(bytes, at + 4, at + 4 + length));
        at += 4 + Math.max(length, 0);
      }
      return items;
    },
  };
}

function decimalField({ name, sql }: Column, precision: number, scale: number): Field {
  return scalarField(name, `round(${sql}, ${scale})::text`, {
    element: {
      type: "FIXED_LEN_BYTE_ARRAY",
      type_length: 16,
      converted_type: "DECIMAL",
      logical_type: { type: "DECIMAL", precision, scale },
      precision,
      scale,
    },
    decode: (bytes, start, end) => BigInt(bytes.toString("latin1", start, end).replace(".", "")),
  });
}

function misfitOf({ kind, elementKind, sql }: Column): Misfit | undefined {
  const endless = (value: string): string => `not isfinite(${value})`;
  const isTime = (each: Kind | undefined): boolean => each === "date" || each === "timestamp" || each === "timestamptz";
  if (isTime(kind)) return { when: endless(sql), why: "Parquet's dates have no infinity" };
  if (kind === "decimal")
    return {
      when: `${sql}::text in ('NaN', 'Infinity', '-Infinity')`,
      why: "Parquet's decimals have no NaN or infinity",
    };
  if (kind !== "array" || !(elementKind && SCALARS[elementKind])) return undefined;
  const nested = `array_ndims(${sql}) > 1`;
  if (!isTime(elementKind)) return { when: nested, why: "it has arrays of several dimensions" };
  return {
    when: `${nested} or exists (select from unnest(${sql}) as item where ${endless("item")})`,
    why: "it has arrays of several dimensions, or infinity",
  };
}

/** The precision and scale of each decimal column that has some that Parquet can hold: as declared, or as its values need. */
async function measureDecimals(job: ExportJob, columns: readonly Column[]): Promise<Map<Column, [number, number]>> {
  const sizes = new Map<Column, [number, number]>();
  const open: Column[] = [];
  for (const column of columns.filter(({ kind }) => kind === "decimal")) {
    const [, precision = NaN, scale = NaN] = /\((\d+),(\d+)\)/.exec(column.type)?.map(Number) ?? [];
    if (precision <= MAX_DIGITS && scale <= precision) sizes.set(column, [precision, scale]);
    else open.push(column);
  }
  const answers = await survey(
    job,
    open.flatMap(({ sql }) => [`max(scale(${sql}))`, `length(ltrim(trunc(max(abs(${sql})))::text, '0'))`]),
  );
  for (const [index, column] of open.entries()) {
    const scale = Number(answers[index * 2]);
    if (scale + Number(answers[index * 2 + 1]) <= MAX_DIGITS) sizes.set(column, [MAX_DIGITS, scale]);
  }
  return sizes;
}

/** A field for each of the export's columns. Those in `given` are taken as they are. */
export async function parquetFields(
  job: ExportJob,
  given: ReadonlyMap<string, Field>,
): Promise<{ fields: Field[]; notes: string[] }> {
  const { columns, notes } = await fitColumns(job, misfitOf);
  const sizes = await measureDecimals(job, columns);
  function fieldOf(column: Column): Field {
    const { name, kind, elementKind, sql } = column;
    if (kind === "decimal") {
      const size = sizes.get(column);
      if (size) return decimalField(column, ...size);
      notes.push(
        `'${name}' is written as text: its values need more than ${MAX_DIGITS} digits. For a number, round it in the model.`,
      );
      return fieldOf(asText(column));
    }
    const scalar = SCALARS[elementKind ?? kind];
    if (scalar === undefined) return scalarField(name, textOf(column), JSON_TEXT);
    return kind === "array" ? listField(column, scalar) : scalarField(name, sql, scalar);
  }
  return { fields: columns.map((column) => given.get(column.name) ?? fieldOf(column)), notes };
}
