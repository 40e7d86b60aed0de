import type { ExtractorColumns, ExtractorRecord } from "../extract/define-extractor.ts";

type Data = Readonly<Record<string, unknown>>;

/** What a TypeScript model works with. All SQL runs on the model's own connection. */
export interface ModelContext<Ref extends string = string, Vars = Data> {
  /** The SQL name of a model in `refs`, or of a table in `sources` given as `source.table`. */
  readonly ref: (name: Ref) => string;
  /** All rows of one of those, in batches. */
  readonly read: <Row = Data>(name: Ref) => AsyncIterable<Row[]>;
  /** The rows of a query, in batches. */
  readonly batches: <Row = Data>(sql: string, parameters?: readonly unknown[]) => AsyncIterable<Row[]>;
  /** All rows of a query at once. */
  readonly query: <Row = Data>(sql: string, parameters?: readonly unknown[]) => Promise<Row[]>;
  /** Runs one statement, and gives the number of rows that it changed. */
  readonly execute: (sql: string, parameters?: readonly unknown[]) => Promise<number>;
  /** The SQL name of the table that gathers this run's rows. Yielded rows go there, and SQL may write there too. */
  readonly output: string;
  /** The SQL name of the published table, if the model is incremental and this run adds to it. */
  readonly existing: string | undefined;
  /** In a `resumable` model: commits `output`, so that a run after an interruption finds these rows in it. */
  readonly checkpoint: () => Promise<void>;
  /** The values of `vars`, with the project's and `--vars` over the defaults. */
  readonly vars: Vars;
  /** The model's config, after the project's and its properties' have been applied. */
  readonly config: Data;
  readonly log: (message: string) => void;
  /** Fires on Ctrl-C. */
  readonly signal: AbortSignal;
}

export interface CodeModel<
  Columns extends ExtractorColumns = ExtractorColumns,
  Ref extends string = string,
  Vars = Data,
> {
  /** The models, seeds and snapshots that it reads. */
  readonly refs?: readonly Ref[];
  /** The source tables that it reads, as `source.table`. */
  readonly sources?: readonly Ref[];
  /** The vars that it reads, with their defaults. */
  readonly vars?: Vars;
  /** As in `config()`. It is materialized as a `table` or as `incremental`. */
  readonly config?: Data;
  readonly columns: Columns;
  /** A promise that the rows follow from its code, `refs`, `sources`, `vars` and config alone, so that it may be skipped. */
  readonly deterministic?: boolean;
  /** Keeps `output` from one run to the next until the model is published. */
  readonly resumable?: boolean;
  /** Yields batches of rows, or fills `output` with SQL. */
  run(
    context: ModelContext<NoInfer<Ref>, NoInfer<Vars>>,
  ): AsyncIterable<readonly ExtractorRecord<NoInfer<Columns>>[]> | Promise<void>;
}

/**
 * Types a model written in TypeScript. Export it as the default of a `.ts` file among the models.
 *
 * @example
 * export default defineModel({
 *   refs: ["stg_permits"],
 *   columns: { permit_id: "text", words: "integer" },
 *   async *run({ read }) {
 *     for await (const permits of read<{ permit_id: string; work: string }>("stg_permits")) {
 *       yield permits.map(({ permit_id, work }) => ({ permit_id, words: work.split(" ").length }));
 *     }
 *   },
 * });
 */
export function defineModel<const Columns extends ExtractorColumns, const Ref extends string = never, Vars = Data>(
  model: CodeModel<Columns, Ref, Vars>,
): CodeModel<Columns, Ref, Vars> {
  return model;
}
