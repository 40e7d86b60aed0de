import { readColumns, type CatalogColumn } from "../../database/catalog.ts";
import type { Connection } from "../../database/connection.ts";
import { quoteLiteral, quoteRelation, type RelationName } from "../../database/quote.ts";
import type { State } from "../../database/state/open-state.ts";
import { RAW_TABLES } from "../../database/state/tables/extracts.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { Ledger } from "../columns/ledger.ts";
import type { ExtractTable, LoadMode } from "../settings.ts";
import type { SchemaSnapshot } from "../snapshot.ts";
import type { Version } from "../source.ts";

/** What we know of a raw table. It is stored as JSON, so a change of this shape needs a migration. */
export interface RawState {
  readonly mode: LoadMode;
  /** Made by `--sample` or `--schema-only`. */
  readonly partial: boolean;
  readonly ledger: Ledger;
  /** The newest, even if its load was not published. */
  readonly snapshot: SchemaSnapshot;
  /** Tells whether `_record_hash` of the current rows covers the columns that it should. */
  readonly hashSignature?: string;
  /** Copies of its rows, made when a column's values would have been lost. */
  readonly copies: readonly RelationName[];
  /** Excluded columns that were emptied but had to stay, because a view reads them. */
  readonly purged?: readonly string[];
  /** The last complete load, while it still describes the table. */
  readonly proof?: {
    readonly configHash: string;
    readonly columnsHash: string;
    readonly rowCount: number;
    readonly editedAt?: string;
    readonly tag?: string;
    readonly watermark?: string;
  };
}

/** A raw table's place in the database, whatever is there. */
export interface RawTable {
  /** `pg_class.relkind`, or `undefined` if nothing is there. */
  readonly relkind: string | undefined;
  readonly isOurs: boolean;
  readonly columns: readonly CatalogColumn[];
  /** Outlives a dropped table. */
  readonly state: RawState | undefined;
  readonly sourceId: string | undefined;
}

/** A comment survives dump and restore, which an oid does not. */
const MARK = "When tsdbt loaded this row.";

export async function readRawTable(
  connection: Connection,
  state: State | undefined,
  relation: RelationName,
): Promise<RawTable> {
  const { rows } = await connection.query<{ oid: string; relkind: string; mark: string | null }>(
    `select oid::text, relkind::text,
       (select col_description(attrelid, attnum) from pg_catalog.pg_attribute
        where attrelid = c.oid and attname = '_loaded_at') as mark
     from pg_catalog.pg_class c where oid = to_regclass($1)`,
    [quoteRelation(relation)],
  );
  const [found] = rows;
  const known =
    state &&
    (await connection.query<{ oid: string; source_id: string; state: RawState }>(
      `select table_oid::text as oid, source_id, state from ${state.table(RAW_TABLES)}
       where schema_name = $1 and table_name = $2`,
      [relation.schema, relation.identifier],
    ));
  const record = known?.rows[0];
  return {
    relkind: found?.relkind,
    isOurs: found !== undefined && record !== undefined && (found.oid === record.oid || found.mark === MARK),
    columns: found ? await readColumns(connection, relation) : [],
    state: record?.state,
    sourceId: record?.source_id,
  };
}

/** Records the table that now has this name as ours. */
export async function saveRawState(
  connection: Connection,
  state: State,
  { id, relation }: Pick<ExtractTable, "id" | "relation">,
  raw: RawState,
): Promise<void> {
  await connection.execute(`comment on column ${quoteRelation(relation)}._loaded_at is ${quoteLiteral(MARK)}`);
  await connection.query(
    `insert into ${state.table(RAW_TABLES)} values ($1, $2, $3, $4::text::regclass, $5::text::jsonb)
     on conflict (schema_name, table_name) do update
     set source_id = excluded.source_id, table_oid = excluded.table_oid, state = excluded.state`,
    [relation.schema, relation.identifier, id, quoteRelation(relation), JSON.stringify(raw)],
  );
}

/** Changes what we know without claiming any table. */
export async function updateRawState(
  connection: Connection,
  state: State,
  relation: RelationName,
  raw: RawState,
): Promise<void> {
  await connection.query(
    `update ${state.table(RAW_TABLES)} set state = $3::text::jsonb where schema_name = $1 and table_name = $2`,
    [relation.schema, relation.identifier, JSON.stringify(raw)],
  );
}

export function refuseForeign(table: ExtractTable, raw: RawTable): void {
  if (raw.relkind === undefined || raw.isOurs) return;
  throw new TsdbtError("data", `${nameOf(table.relation)} exists and tsdbt did not create it, so it was not touched.`, {
    location: table.node.location,
    hint: `Give the source table another \`identifier\` or schema, or take it over: tsdbt adopt ${table.name}`,
  });
}

export function nameOf({ schema, identifier }: RelationName): string {
  return `${schema}.${identifier}`;
}

/** Counts `from`, which is SQL: a relation and any condition. */
export async function countRows(connection: Connection, from: string): Promise<number> {
  const [result] = await connection.execute(`select count(*) from ${from}`);
  return Number(result?.rows[0]?.[0]);
}

/** The last complete load, if it was made under the same settings and its rows are still there. */
export async function standingProof(
  connection: Connection,
  table: ExtractTable,
  raw: RawTable,
): Promise<(NonNullable<RawState["proof"]> & { readonly version: Version | undefined }) | undefined> {
  const proof = raw.isOurs ? raw.state?.proof : undefined;
  if (proof?.configHash !== table.configHash) return undefined;
  const stored = new Set(raw.columns.map((column) => column.name));
  if (raw.state?.snapshot.columns.some(({ status, rawName }) => status === "loaded" && !stored.has(rawName)))
    return undefined;
  if ((await countRows(connection, quoteRelation(table.relation))) !== proof.rowCount) return undefined;
  const { editedAt, tag } = proof;
  const isDated = editedAt !== undefined || tag !== undefined;
  return { ...proof, version: isDated ? { editedAt: editedAt ? new Date(editedAt) : undefined, tag } : undefined };
}
