import { ensurePostgis } from "../../database/catalog.ts";
import { draftOf } from "../../database/publish/names.ts";
import { QueryError } from "../../database/query-error.ts";
import { quoteIdentifier, quoteRelation, type RelationName } from "../../database/quote.ts";
import { withSavepoint } from "../../database/savepoint.ts";
import { hasType, sqlType } from "../columns/column-type.ts";
import { freeName, plainName } from "../columns/raw-name.ts";
import type { SnapshotColumn } from "../snapshot.ts";
import { countRows } from "../store/raw-table.ts";
import type { Landing } from "./landing.ts";
import { WAS } from "./stored-columns.ts";

interface Stored {
  readonly name: string;
  readonly type: string;
}

export interface Reshaping {
  /** The table's columns, without ours. */
  readonly stored: readonly Stored[];
  readonly loaded: readonly SnapshotColumn[];
  /** The select list of our own columns. */
  readonly ours: readonly string[];
  /** SQL for the rows, if they are not simply the table's. */
  readonly from?: string;
  /** Told of a column whose values do not convert. It starts out null. */
  readonly onUnconvertible?: (stored: Stored, column: SnapshotColumn) => void;
}

export function fitsAsItIs(stored: readonly Stored[], loaded: readonly SnapshotColumn[]): boolean {
  return loaded.every((column) => stored.some((each) => each.name === column.rawName && hasType(each, column)));
}

/**
 * Copies the raw table into a draft that has the loaded columns, since altering it in place would block readers.
 * No value is lost: a column that does not convert exactly also stays as it was, under another name.
 */
export async function reshape(landing: Landing, reshaping: Reshaping): Promise<RelationName> {
  const { connection, table, report } = landing;
  const { stored, loaded, from = quoteRelation(table.relation) } = reshaping;
  if (loaded.some(({ type }) => type === "geometry")) await ensurePostgis(connection);
  const taken = new Set([...stored.map(({ name }) => name), ...loaded.map(({ rawName }) => rawName)]);
  const selected: string[] = [];
  for (const each of stored) {
    const name = quoteIdentifier(each.name);
    const column = loaded.find(({ rawName }) => rawName === each.name);
    if (column === undefined || hasType(each, column)) {
      selected.push(name);
      continue;
    }
    const converted = `${name}::text::${sqlType(column)}`;
    const fidelity = await tryConversion(landing, from, each, converted);
    if (fidelity === "impossible") reshaping.onUnconvertible?.(each, column);
    selected.push(`${fidelity === "impossible" ? `null::${sqlType(column)}` : converted} as ${name}`);
    if (fidelity === "exact") continue;
    const keptName = freeName(each.name + WAS + plainName(each.type.replace(/[ (].*/, "")), taken);
    taken.add(keptName);
    selected.push(`${name} as ${quoteIdentifier(keptName)}`);
    report.note(`Column ${keptName} keeps the values that ${each.name} had as ${each.type}.`);
  }
  for (const column of loaded.filter(({ rawName }) => !stored.some(({ name }) => name === rawName))) {
    selected.push(`null::${sqlType(column)} as ${quoteIdentifier(column.rawName)}`);
  }
  const draft = draftOf(table.relation);
  await connection.execute(
    `drop table if exists ${quoteRelation(draft)};
     create table ${quoteRelation(draft)} as
     select ${[...selected, ...reshaping.ours].join(", ")} from ${from}`,
  );
  return draft;
}

async function tryConversion(
  { connection }: Landing,
  from: string,
  stored: Stored,
  converted: string,
): Promise<"exact" | "inexact" | "impossible"> {
  const countWhere = (condition: string): Promise<number | undefined> =>
    withSavepoint(connection, () => countRows(connection, `${from} where ${condition}`)).catch((error: unknown) => {
      // Bad data, or PostGIS's catch-all code.
      if (error instanceof QueryError && /^(22|XX)/.test(error.sqlState ?? "")) return undefined;
      throw error;
    });
  const name = quoteIdentifier(stored.name);
  if ((await countWhere(`${converted}::text::${stored.type}::text <> ${name}::text`)) === 0) return "exact";
  return (await countWhere(`${converted} is null`)) === undefined ? "impossible" : "inexact";
}
