import type { z } from "zod";
import type { Column, ColumnType, SourceContext, Version } from "./source.ts";

/** A GeoJSON geometry. */
export interface GeoJsonGeometry {
  readonly type: string;
  readonly coordinates?: unknown;
  readonly geometries?: readonly GeoJsonGeometry[];
}

interface ValueByType extends Record<ColumnType, unknown> {
  text: string;
  boolean: boolean;
  smallint: number;
  integer: number;
  bigint: number | bigint | string;
  real: number;
  "double precision": number;
  numeric: number | bigint | string;
  date: string;
  "time without time zone": string;
  "timestamp without time zone": string;
  "timestamp with time zone": Date | string;
  uuid: string;
  jsonb: unknown;
  bytea: Uint8Array;
  "text[]": readonly (string | null)[];
  "bigint[]": readonly (number | bigint | null)[];
  geometry: GeoJsonGeometry | Uint8Array;
}

/** By the publisher's name: a type, or a type with more. */
export type ExtractorColumns = Readonly<Record<string, ColumnType | Omit<Column, "name">>>;

type TypeOf<Declared> = Declared extends { readonly type: infer Type } ? Type : Declared;

/** One row. What is missing is null, and properties that are not declared are ignored. */
export type ExtractorRecord<Columns extends ExtractorColumns> = {
  readonly [Name in keyof Columns]?: ValueByType[TypeOf<Columns[Name]> & ColumnType] | null;
};

export interface ExtractorPage<Columns extends ExtractorColumns> {
  readonly records: readonly ExtractorRecord<Columns>[];
  /** Where to go on after this page. With one, an interrupted extract can resume. */
  readonly cursor?: string;
  /** For an incremental extractor: the `since` of the next load. */
  readonly watermark?: string;
}

export interface ExtractorContext<Settings> extends SourceContext {
  /** The `extract:` block's own keys. */
  readonly settings: Settings;
}

export interface ExtractorReadContext<Settings> extends ExtractorContext<Settings> {
  /** The columns that will be stored. The others are dropped anyway, but need not be fetched. */
  readonly wanted: ReadonlySet<string>;
  readonly cursor?: string;
  readonly since?: string;
  /** Under `--sample`, how many rows will be kept. */
  readonly limit?: number;
}

export interface Extractor<Settings = unknown, Columns extends ExtractorColumns = ExtractorColumns> {
  /** Checks the `extract:` block's own keys. Without it, the block may have none. */
  readonly settings?: z.ZodType<Settings>;
  readonly description?: string;
  readonly columns: Columns;
  /** The columns that the publisher says identify a row. */
  readonly publisherKey?: readonly (keyof NoInfer<Columns> & string)[];
  /** It gives watermarks and honours `since`. */
  readonly incremental?: boolean;
  /** When the data last changed. Without an answer, every extract does the work. */
  version?(context: ExtractorContext<Settings>): Promise<Version | undefined>;
  /** The publisher's own count. A read that gives another number of rows is not published. */
  count?(context: ExtractorReadContext<Settings>): Promise<number | undefined>;
  read(context: ExtractorReadContext<Settings>): AsyncIterable<ExtractorPage<NoInfer<Columns>>>;
}

/**
 * Types a source of your own. Export it as the default of a file that `extract: { type: custom, module: ... }` names.
 *
 * @example
 * export default defineExtractor({
 *   columns: { id: "integer", geom: { type: "geometry", srid: 4326 } },
 *   async *read() {
 *     yield { records: [{ id: 1, geom: { type: "Point", coordinates: [-87.6, 41.9] } }] };
 *   },
 * });
 */
export function defineExtractor<const Columns extends ExtractorColumns, Settings = Record<string, never>>(
  extractor: Extractor<Settings, Columns>,
): Extractor<Settings, Columns> {
  return extractor;
}
