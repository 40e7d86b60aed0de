import { ensurePostgis } from "../../database/catalog.ts";
import type { Connection } from "../../database/connection.ts";
import { fitName } from "../../database/publish/names.ts";
import { QueryError } from "../../database/query-error.ts";
import { quoteIdentifier, quoteLiteral, quoteRelation, type RelationName } from "../../database/quote.ts";
import { TsdbtError } from "../../errors/error.ts";
import { sqlType } from "../columns/column-type.ts";
import type { SnapshotColumn } from "../snapshot.ts";

/** How far a read got. It is the stage's comment, so it commits with the rows and goes with them. */
export interface Checkpoint {
  /** Of the settings, the columns and the publisher's version. */
  readonly fingerprint: string;
  readonly cursor: string;
  readonly watermark: string | undefined;
  readonly rows: number;
}

export function columnList(columns: readonly Pick<SnapshotColumn, "rawName">[], prefix = ""): string {
  return columns.map((column) => prefix + quoteIdentifier(column.rawName)).join(", ");
}

function definition(column: SnapshotColumn): string {
  return `${quoteIdentifier(column.rawName)} ${sqlType(column)}`;
}

/**
 * The table that a read fills, beside the raw table. On a first or keyless load it becomes the raw table, so rows
 * are written once. Its work is in one open transaction, which only `saveCheckpoint` commits.
 */
export class Stage {
  readonly relation: RelationName;
  readonly name: string;
  rows = 0;
  readonly #connection: Connection;
  #columns: readonly SnapshotColumn[] = [];
  #hash: string | undefined;
  /** Made in the open transaction, so COPY may freeze its rows, which spares the index build from rewriting them. */
  #isFresh = false;

  constructor(connection: Connection, target: RelationName) {
    this.#connection = connection;
    this.relation = { schema: target.schema, identifier: fitName(target.identifier, "__tsdbt_stage") };
    this.name = quoteRelation(this.relation);
  }

  /** Goes on from an earlier run's pages, if they came from the very same data. */
  async resume(
    fingerprint: string,
    columns: readonly SnapshotColumn[],
    hash?: string,
  ): Promise<Checkpoint | undefined> {
    const { rows } = await this.#connection.query<{ comment: string | null }>(
      "select obj_description(to_regclass($1), 'pg_class') as comment",
      [this.name],
    );
    const comment = rows[0]?.comment;
    if (!comment?.includes(fingerprint)) return undefined;
    const checkpoint = JSON.parse(comment) as Checkpoint;
    this.rows = checkpoint.rows;
    this.#columns = columns;
    this.#hash = hash;
    return checkpoint;
  }

  /** Gives the table these columns, and `_record_hash` computed by `hash` if there is one. */
  async conform(columns: readonly SnapshotColumn[], hash: string | undefined): Promise<void> {
    const isSame = columns === this.#columns && hash === this.#hash;
    // Before the transaction, or other loads that need PostGIS would wait for this one's end.
    if (!isSame && columns.some(({ type }) => type === "geometry")) await ensurePostgis(this.#connection);
    if (this.#connection.transactionStatus === "idle") await this.#connection.execute("begin");
    if (isSame) return;
    const hashColumn = hash === undefined ? [] : [`_record_hash text generated always as (${hash}) stored`];
    if (this.rows === 0) {
      const definitions = [...columns.map(definition), ...hashColumn].join(", ");
      await this.#connection.execute(`drop table if exists ${this.name}; create table ${this.name} (${definitions})`);
      this.#isFresh = true;
    } else {
      const changes = columns.flatMap((column, index) => {
        const before = this.#columns[index];
        if (before === undefined) return [`add ${definition(column)}`];
        const [name, type] = [quoteIdentifier(column.rawName), sqlType(column)];
        return sqlType(before) === type ? [] : [`alter ${name} type ${type} using ${name}::text::${type}`];
      });
      if (changes.length > 0 || hash !== this.#hash) {
        await this.#connection.execute(`alter table ${this.name} drop if exists _record_hash`);
        const actions = [...changes, ...hashColumn.map((each) => `add ${each}`)];
        if (actions.length > 0) await this.#connection.execute(`alter table ${this.name} ${actions.join(", ")}`);
      }
    }
    this.#columns = columns;
    this.#hash = hash;
  }

  async copy(data: AsyncIterable<Uint8Array>, format: "text" | "binary"): Promise<void> {
    const columns = this.#columns.length > 0 ? `(${columnList(this.#columns)})` : "";
    try {
      this.rows += await this.#connection.copyFrom(
        `copy ${this.name} ${columns} from stdin with (format ${format}, freeze ${this.#isFresh})`,
        data,
      );
    } catch (error) {
      throw error instanceof QueryError ? this.#unfitValue(error) : error;
    }
  }

  /** Losing the last commit in a crash costs only a page, so it does not wait for the disk. */
  async saveCheckpoint(checkpoint: Omit<Checkpoint, "rows">): Promise<void> {
    const comment = quoteLiteral(JSON.stringify({ ...checkpoint, rows: this.rows }));
    await this.#connection.execute(
      `comment on table ${this.name} is ${comment}; set local synchronous_commit = off; commit`,
    );
    this.#isFresh = false;
  }

  /** Makes it an ordinary table, fit to be published. */
  async seal(): Promise<void> {
    const hash = this.#hash === undefined ? "" : `; alter table ${this.name} alter _record_hash drop expression`;
    await this.#connection.execute(`comment on table ${this.name} is null${hash}`);
  }

  async drop(): Promise<void> {
    await this.#connection.execute(`drop table if exists ${this.name}`);
  }

  #unfitValue(error: QueryError): TsdbtError {
    const [, line, column] = /, line (\d+), column (.+?)(?::|$)/m.exec(error.details.join("\n")) ?? [];
    if (column === undefined) return error;
    const place = `Row ${this.rows + Number(line)} has a value that does not fit column ${column}`;
    return new TsdbtError("data", `${place}: ${error.message}`, {
      hint: "Nothing was published. If the column is not needed, add it to `exclude`.",
    });
  }
}
