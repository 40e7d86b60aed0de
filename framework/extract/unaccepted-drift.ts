import { readColumns } from "../database/catalog.ts";
import type { Connection } from "../database/connection.ts";
import { QueryError } from "../database/query-error.ts";
import { quoteIdentifier, quoteRelation, type RelationName } from "../database/quote.ts";
import { withSavepoint } from "../database/savepoint.ts";
import type { State } from "../database/state/open-state.ts";
import { RAW_TABLES } from "../database/state/tables/extracts.ts";
import { storedRelation } from "../database/stored-name.ts";
import { TsdbtError, type SourceLocation } from "../errors/error.ts";
import type { SourceNode } from "../manifest/nodes.ts";
import { acceptHint, describeDrift, driftBetween, type Drift } from "./columns/ledger.ts";
import type { RawState } from "./store/raw-table.ts";

export interface SourceDrift {
  /** `source.table`. */
  readonly name: string;
  readonly relation: RelationName;
  readonly columns: readonly Drift[];
}

/** The removed and retyped columns that nobody has accepted, by the source's unique id. */
export async function readUnacceptedDrift(
  connection: Connection,
  state: State | undefined,
  sources: readonly SourceNode[],
): Promise<Map<string, SourceDrift>> {
  const drifts = new Map<string, SourceDrift>();
  if (state === undefined || sources.length === 0) return drifts;
  const { rows } = await connection.query<RelationName & { state: RawState }>(
    `select schema_name as schema, table_name as identifier, state from ${state.table(RAW_TABLES)}`,
  );
  const byRelation = new Map(rows.map((row) => [quoteRelation(row), row.state]));
  for (const source of sources) {
    const relation = storedRelation(source.relation);
    const known = byRelation.get(quoteRelation(relation));
    const columns = known ? driftBetween(known.ledger, known.snapshot.columns) : [];
    if (columns.length > 0)
      drifts.set(source.uniqueId, { name: `${source.sourceName}.${source.name}`, relation, columns });
  }
  return drifts;
}

/** Throws if a model's query reads such a column. */
export async function refuseDriftedColumns(
  connection: Connection,
  drifts: ReadonlyMap<string, SourceDrift>,
  sql: string,
  location: SourceLocation,
): Promise<void> {
  for (const drift of drifts.values()) {
    const read = await columnsRead(connection, drift, sql);
    if (read.length === 0) continue;
    throw new TsdbtError("data", `It reads ${drift.name}, whose ${describeDrift(read)} at the publisher.`, {
      location,
      hint: acceptHint(drift.name),
    });
  }
}

function mentionsOf({ schema, identifier }: RelationName): RegExp {
  const part = (name: string): string => `"?${name.replaceAll('"', '""').replace(/[^\p{L}\p{N}_]/gu, "[^]")}"?`;
  return new RegExp(`(?<![\\w"])(?:(?:"[^"]+"|\\w+)\\.)?${part(schema)}\\.${part(identifier)}(?![\\w"])`, "giu");
}

/**
 * Lets the planner answer: it plans the query over a stand-in whose drifted columns are markers, and prunes what is
 * not used. So `select *` in a first CTE reads only the columns that later steps take from it.
 */
async function columnsRead(
  connection: Connection,
  { relation, columns }: SourceDrift,
  sql: string,
): Promise<readonly Drift[]> {
  const query = sql.replace(mentionsOf(relation), "tsdbt_source");
  const stored = query === sql ? [] : await readColumns(connection, relation);
  if (stored.length === 0) return [];
  const marker = (index: number): string => `'tsdbt.drifted_${index}'`;
  const selected = stored.map(({ name, type }) => {
    const index = columns.findIndex(({ rawName }) => rawName === name);
    return `${index < 0 ? "" : `current_setting(${marker(index)}, true)::${type} as `}${quoteIdentifier(name)}`;
  });
  const explain = async (): Promise<string> => {
    const results = await connection.execute(
      `explain (verbose, costs off)
       with tsdbt_source as not materialized (select ${selected.join(", ")} from ${quoteRelation(relation)})
       select * from (\n${query.replace(/;\s*$/, "")}\n) as model`,
    );
    return results.flatMap((result) => result.rows).join("\n");
  };
  try {
    const plan = await (connection.transactionStatus === "idle" ? explain() : withSavepoint(connection, explain));
    return columns.filter((_column, index) => plan.includes(marker(index)));
  } catch (error) {
    // In doubt, it reads them all.
    if (error instanceof QueryError) return columns;
    throw error;
  }
}
