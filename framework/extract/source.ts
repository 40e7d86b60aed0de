import type { z } from "zod";
import type { SourceLocation } from "../errors/error.ts";
import type { Secrets } from "../errors/secrets.ts";
import type { Http } from "./http/http.ts";

/** Postgres types, spelled as `format_type` prints them. */
export const COLUMN_TYPES = [
  "text",
  "boolean",
  "smallint",
  "integer",
  "bigint",
  "real",
  "double precision",
  "numeric",
  "date",
  "time without time zone",
  "timestamp without time zone",
  "timestamp with time zone",
  "uuid",
  "jsonb",
  "bytea",
  "text[]",
  "bigint[]",
  "geometry",
] as const;

export type ColumnType = (typeof COLUMN_TYPES)[number];

export interface Column {
  /** As the publisher spells it; the raw name is derived from it. A feature's shape is named `geom`. */
  readonly name: string;
  readonly type: ColumnType;
  /** The raw name to give it, if not one derived from `name`. */
  readonly preferredName?: string;
  /** The name of the column that it is derived from. Excluding that one excludes this one too. */
  readonly partOf?: string;
  /** Required for geometry. */
  readonly srid?: number;
  /** PostGIS's name, such as `Point` or `GeometryZ`. `Geometry` by default; `mixed` takes 2D and 3D shapes alike. */
  readonly geometryType?: string;
  /** The publisher's display name or alias. */
  readonly label?: string;
  readonly description?: string;
  readonly codedValues?: readonly { readonly code: string | number; readonly label: string }[];
  /** A row number or system field. A new value in it is not a change of the record. */
  readonly volatile?: boolean;
  /** The type is a guess from the values seen, so another guess on a later load is no change by the publisher. */
  readonly inferred?: boolean;
  /** No value was seen to guess from, so the type of an earlier load stands until `retypeColumn` gives one. */
  readonly empty?: boolean;
  /** Anything else to keep in the schema snapshot, as JSON. */
  readonly meta?: Readonly<Record<string, unknown>>;
}

/**
 * `null` and `undefined` are SQL's null. A string is in Postgres's input syntax for the column's type (JSON text for
 * `jsonb`). Bytes are WKB or EWKB for `geometry`. Arrays fill array types, and arrays and objects fill `jsonb`.
 */
export type Cell = string | number | bigint | boolean | Date | Uint8Array | object | null | undefined;

/** One cell for each wanted column, in order. Cells missing at the end are null. */
export type Row = readonly Cell[];

export interface Description {
  readonly columns: readonly Column[];
  /** More columns may turn up while reading: see `ReadRequest.addColumn`. */
  readonly openEnded?: boolean;
  /** The names are a file's first row, and so are values if the file lacks its header. */
  readonly namedByFirstRow?: boolean;
  readonly title?: string;
  readonly description?: string;
  /** Names of the columns that the publisher says identify a row. */
  readonly publisherKey?: readonly string[];
}

/** Proof of one state of the data. Two equal versions mean that nothing changed. */
export interface Version {
  readonly editedAt?: Date;
  /** An ETag, a content hash or the like. */
  readonly tag?: string;
}

export interface Batch {
  readonly rows: readonly Row[];
  /** Where to go on after these rows. With one, the rows so far are kept if the extract is interrupted. */
  readonly cursor?: string;
  /** For an incremental source: the `since` of the next load, should this batch be the last to give one. */
  readonly watermark?: string;
}

export interface ReadRequest {
  /** The wanted columns: the very objects that `describe` gave, in their order. Ask for no others if you can. */
  readonly columns: readonly Column[];
  /** Resume after the batch that gave this cursor. */
  readonly cursor?: string;
  /** For an incremental source: only rows changed since this watermark. */
  readonly since?: string;
  /** Only this many rows will be kept, so small pages are enough. */
  readonly limit?: number;
  /** Reports a column found while reading. If it is wanted (true), its cells follow those of all earlier columns. */
  addColumn(column: Column): boolean;
  /** Widens a wanted column, before yielding the batch that needs it. Rows already read are cast. */
  retypeColumn(name: string, change: Pick<Column, "type" | "geometryType">): void;
}

/** One table at one publisher. Calls come in the order below, though any may be the last before `close`. */
export interface Source {
  /**
   * When the data last changed, or `undefined` if the publisher does not say. `previous` is that of our last complete
   * load. Asked again after the read, to notice a republish, so answer afresh unless you read a private copy.
   */
  version(previous: Version | undefined): Promise<Version | undefined>;
  describe(): Promise<Description>;
  /** The publisher's own count of the rows that `read` should give, from the start, whatever the cursor. */
  count?(request: ReadRequest): Promise<number | undefined>;
  /** Batches of some hundreds to some thousands of rows. A batch's bytes may be reused once the next is asked for. */
  read(request: ReadRequest): AsyncIterable<Batch>;
  close?(): Promise<void>;
  /** It gives watermarks and honours `since`. */
  readonly incremental?: boolean;
}

export interface SourceContext {
  readonly http: Http;
  /** Absolute. Paths in settings are relative to it. */
  readonly projectDir: string;
  /** `source.table`. */
  readonly name: string;
  /** Whether the table has `exclude`. If so, keep no copy of what was downloaded and quote no values in errors. */
  readonly hasExclusions: boolean;
  /** Add every token and key to it before use. */
  readonly secrets: Secrets;
  readonly signal: AbortSignal;
  /** A private folder, made on first call and deleted when the source is closed. */
  scratchDir(): Promise<string>;
  /** Where a key of the `extract:` block stands, for errors. */
  locate(...path: PropertyKey[]): SourceLocation;
  /** Something that the user should know, shown with the table's result. */
  warn(message: string): void;
}

/** An `extract:` block before it is checked. */
export interface Block {
  readonly settings: Readonly<Record<string, unknown>>;
  readonly projectDir: string;
  readonly locate: (path: readonly PropertyKey[]) => SourceLocation;
}

/** What `type:` names. */
export interface SourceType<Settings = unknown> {
  /** Its own keys of the `extract:` block, as a strict object. The keys that all sources share are taken out first. */
  readonly settings: z.ZodType<Settings>;
  /** What else, besides the settings, decides what is loaded. A change of it is a change of the settings. */
  readonly fingerprint?: string;
  /** Should do no I/O that the source's methods can do later. */
  open(settings: Settings, context: SourceContext): Source | Promise<Source>;
}
