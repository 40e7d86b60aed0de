import type { RelationName } from "../database/quote.ts";
import type { SourceLocation, TsdbtError } from "../errors/error.ts";
import type { Column } from "../extract/source.ts";
import type { CodeModel } from "../user-code/define-model.ts";
import type { BaseConfig, ModelConfig, SeedConfig, SnapshotConfig, TestConfig } from "./node-config.ts";

/** A relation as dbt names it. */
export interface NodeRelation extends RelationName {
  readonly database: string;
  /** Which parts templates print in quotes. Postgres folds the others to lower case. */
  readonly quoting: { readonly database: boolean; readonly schema: boolean; readonly identifier: boolean };
}

export interface Constraint {
  readonly type: "not_null" | "unique" | "primary_key" | "foreign_key" | "check" | "custom";
  readonly name?: string;
  readonly expression?: string;
  readonly columns?: readonly string[];
  /** A foreign key's `ref()` or `source()`, as written and resolved to a unique id. */
  readonly to?: string;
  readonly toId?: string;
  readonly toColumns?: readonly string[];
}

export interface ColumnDoc {
  readonly name: string;
  readonly description: string;
  readonly dataType?: string;
  readonly quote?: boolean;
  readonly granularity?: unknown;
  readonly constraints: readonly Constraint[];
  readonly meta: Readonly<Record<string, unknown>>;
  readonly tags: readonly string[];
}

export interface RefCall {
  readonly name: string;
  readonly package?: string;
  readonly version?: string | number;
  readonly location?: SourceLocation;
}

export interface SourceCall {
  readonly sourceName: string;
  readonly tableName: string;
  readonly location?: SourceLocation;
}

export interface NodeBase {
  readonly uniqueId: string;
  readonly name: string;
  readonly packageName: string;
  readonly fqn: readonly string[];
  /** dbt's `path`: relative to the folder of its kind, such as `models`. */
  readonly path: string;
  /** dbt's `original_file_path`: relative to its package. */
  readonly originalFilePath: string;
  /** Where it is defined, for errors. */
  readonly location: SourceLocation;
  readonly description: string;
  readonly tags: readonly string[];
  /** Unique ids of its parents. */
  readonly dependsOn: readonly string[];
  /** Its config as written, which is the same under every target. */
  readonly unrenderedConfig?: Readonly<Record<string, unknown>>;
  /** The property file that describes it, as `package://path`. */
  readonly patchPath?: string;
  /** Further keys for `manifest.json`, which tsdbt itself does not act on. */
  readonly properties?: Readonly<Record<string, unknown>>;
}

/** A node whose SQL is a template. */
export interface TemplatedNode extends NodeBase {
  /** Its first character is at `location`. */
  readonly rawCode: string;
  /** What its template reads as `item`, in a model under `for_each` and in that model's tests. */
  readonly item?: string;
  readonly refs: readonly RefCall[];
  readonly sources: readonly SourceCall[];
  /** Why it cannot be built. As under dbt, the rest of a dbt project runs all the same. */
  readonly refusal?: TsdbtError;
  /** Unique ids of the macros that it calls. */
  readonly macros: readonly string[];
  readonly relation: NodeRelation;
  readonly columns: readonly ColumnDoc[];
}

/** The TypeScript behind a model whose `rawCode` only stands for it. */
export interface ModelCode {
  readonly model: CodeModel;
  readonly columns: readonly Column[];
  /** A template that prints each input, by the name that the code uses. */
  readonly inputs: ReadonlyMap<string, string>;
  /** A template that prints its vars as JSON. */
  readonly varsTemplate: string;
  /** Selects a null for each column. */
  readonly emptySelect: string;
  readonly blame: (error: unknown) => TsdbtError;
}

export interface ModelNode extends TemplatedNode {
  readonly code?: ModelCode;
  readonly resourceType: "model";
  readonly config: ModelConfig;
  readonly constraints: readonly Constraint[];
  readonly version?: string | number;
  readonly latestVersion?: string | number;
}

export interface SeedNode extends TemplatedNode {
  readonly resourceType: "seed";
  readonly config: SeedConfig;
}

export interface SnapshotNode extends TemplatedNode {
  readonly resourceType: "snapshot";
  readonly config: SnapshotConfig;
}

export interface AnalysisNode extends TemplatedNode {
  readonly resourceType: "analysis";
  readonly config: BaseConfig;
}

/** An `on-run-start` or `on-run-end` hook. */
export interface OperationNode extends TemplatedNode {
  readonly resourceType: "operation";
  readonly config: BaseConfig;
  readonly when: "start" | "end";
}

/** One use of a generic test in a property file. */
export interface GenericTest {
  readonly name: string;
  readonly namespace?: string;
  /** As written, with `column_name` and without `model`. Strings may hold Jinja or a bare `ref(...)`. */
  readonly arguments: Readonly<Record<string, unknown>>;
  /** The node that it is declared on. */
  readonly subject: RefCall | SourceCall;
  readonly columnName?: string;
}

/** A data test. Its `relation` is where its failing rows are stored. */
export interface TestNode extends TemplatedNode {
  readonly resourceType: "test";
  readonly config: TestConfig;
  /** Absent for a singular test. */
  readonly generic?: GenericTest;
  /** The unique id of `generic.subject`. */
  readonly attachedTo?: string;
}

/** Rows for a unit test, with any fixture file already read. */
export type Fixture =
  | { readonly format: "rows"; readonly rows: readonly Readonly<Record<string, unknown>>[] }
  | { readonly format: "sql"; readonly sql: string };

export interface UnitTestNode extends NodeBase {
  readonly resourceType: "unit_test";
  readonly config: BaseConfig;
  readonly modelId: string;
  /** `inputId` is the model's own id for `this`. */
  readonly given: readonly { readonly input: string; readonly inputId: string; readonly fixture: Fixture }[];
  readonly expect: Fixture;
  readonly overrides: {
    readonly macros: Readonly<Record<string, unknown>>;
    readonly vars: Readonly<Record<string, unknown>>;
    readonly env_vars: Readonly<Record<string, unknown>>;
  };
}

export interface FreshnessLimit {
  readonly count: number;
  readonly period: "minute" | "hour" | "day";
}

export interface SourceNode extends NodeBase {
  readonly resourceType: "source";
  readonly config: BaseConfig;
  readonly sourceName: string;
  readonly relation: NodeRelation;
  readonly columns: readonly ColumnDoc[];
  readonly meta: Readonly<Record<string, unknown>>;
  readonly loadedAtField?: string;
  readonly loadedAtQuery?: string;
  readonly freshness?: {
    readonly warnAfter?: FreshnessLimit;
    readonly errorAfter?: FreshnessLimit;
    readonly filter?: string;
  };
  /** The `extract:` block with its Jinja rendered, and where each of its keys stands. */
  readonly extract?: {
    readonly settings: Readonly<Record<string, unknown>>;
    readonly locate: (path: readonly PropertyKey[]) => SourceLocation;
  };
}

export interface ExposureNode extends NodeBase {
  readonly resourceType: "exposure";
  readonly config: BaseConfig;
}

export type ExportFormat = "parquet" | "csv" | "json" | "jsonl" | "geojson" | "flatgeobuf" | "tiles" | "pmtiles";

/** All that decides what an export writes, with the defaults filled in. */
export interface ExportSettings {
  readonly format: ExportFormat;
  /** Inside the project folder and relative to it, with forward slashes. */
  readonly path: string;
  readonly columns?: readonly string[];
  /** The column that holds the features' shapes. */
  readonly geometry?: string;
  readonly srid?: number;
  /** Decimal places of a degree. */
  readonly precision: number;
  readonly layer: string;
  readonly minzoom: number;
  readonly maxzoom: number;
  readonly maxTileKb: number;
}

/** A file, or a folder of tiles, that is written from its one parent. */
export interface ExportNode extends NodeBase {
  readonly resourceType: "export";
  readonly config: BaseConfig;
  readonly settings: ExportSettings;
  /** Where each of its keys stands. */
  readonly locate: (path: readonly PropertyKey[]) => SourceLocation;
}

/** Part of dbt's semantic layer: it can be listed and selected from, and is never run. */
export interface SemanticNode extends NodeBase {
  readonly resourceType: "semantic_model" | "metric" | "saved_query";
  readonly config: BaseConfig;
}

/** A node that becomes a table or view. */
export type RelationNode = ModelNode | SeedNode | SnapshotNode;

export type SqlNode = RelationNode | AnalysisNode | OperationNode | TestNode;

export type ProjectNode = SqlNode | UnitTestNode | SourceNode | ExposureNode | ExportNode | SemanticNode;
