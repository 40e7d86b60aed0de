import type { Database } from "../database/connection.ts";
import { findState, type StateOwner } from "../database/state/open-state.ts";
import type { Invocation } from "../invocation.ts";
import { findKey, Layout } from "./columns/layout.ts";
import { askVersion, withSource, type Report } from "./open-source.ts";
import type { ExtractTable } from "./settings.ts";
import type { SchemaSnapshot } from "./snapshot.ts";
import { readRawTable } from "./store/raw-table.ts";

export interface TableDescription extends SchemaSnapshot {
  /** Raw names. */
  readonly key: readonly string[];
}

const SILENT: Report = { progress() {}, note() {}, warn() {} };

/** Asks the publisher for its columns. A source that knows them only after reading is read, and nothing is stored. */
export function discoverLayout(invocation: Invocation, table: ExtractTable, report = SILENT): Promise<Layout> {
  return withSource(invocation, table, report, async (source) => {
    await askVersion(source, undefined);
    const description = await source.describe();
    const layout = new Layout(description, table, undefined);
    if (description.openEnded) {
      for await (const _batch of source.read(layout.request)) invocation.signal.throwIfAborted();
    }
    layout.check();
    return layout;
  });
}

function withKey(table: ExtractTable, snapshot: SchemaSnapshot): TableDescription {
  return { ...snapshot, key: findKey(table, snapshot.columns).map(({ rawName }) => rawName) };
}

/** The columns that a first load would store. */
export async function describeTable(invocation: Invocation, table: ExtractTable): Promise<TableDescription> {
  return withKey(table, (await discoverLayout(invocation, table)).snapshot);
}

/** The columns that the publisher offered at the last extract, if the table is there. */
export function readSnapshot(
  database: Database,
  project: StateOwner,
  table: ExtractTable,
): Promise<TableDescription | undefined> {
  return database.withConnection(async (connection) => {
    const raw = await readRawTable(connection, await findState(connection, project), table.relation);
    return raw.isOurs && raw.state ? withKey(table, raw.state.snapshot) : undefined;
  });
}
