import { readColumns } from "../database/catalog.ts";
import type { Database } from "../database/connection.ts";
import { quoteRelation } from "../database/quote.ts";
import { TsdbtError } from "../errors/error.ts";
import { matchesAny } from "../extract/columns/globs.ts";
import { describeTable, readSnapshot } from "../extract/inspect.ts";
import { readExtractTables } from "../extract/settings.ts";
import type { Invocation } from "../invocation.ts";
import type { SourceNode } from "../manifest/nodes.ts";
import type { SourcesProject } from "../manifest/project.ts";
import { IS_CURRENT } from "./model-files.ts";
import { profileText } from "./profile.ts";
import type { RawColumn, RawTable } from "./raw-table.ts";

export interface Reader {
  readonly invocation: Invocation;
  readonly project: SourcesProject;
  readonly database: Database;
}

/** A table as of its last load or, before the first, as its publisher describes it. `notes` gains what to tell. */
export async function readRawTable(reader: Reader, node: SourceNode, notes: string[]): Promise<RawTable> {
  const { invocation, project, database } = reader;
  const [table] = await readExtractTables(invocation, [node]);
  if (!table) return readForeignTable(database, node);
  const loaded = await readSnapshot(database, project, table);
  const schema = loaded ?? (await describeTable(invocation, table));
  // An exclusion counts at once, though the last load knew nothing of it.
  const columns = schema.columns.filter((column) => column.status === "loaded" && !matchesAny(table.exclude, column));
  if (columns.length === 0) {
    throw new TsdbtError("data", `The columns of ${nameOf(node)} are not known until it is loaded.`, {
      hint: `Run: tsdbt extract --select source:${nameOf(node)}`,
    });
  }
  const publisherKey = (schema.publisherKey ?? []).map(
    (name) => columns.find((column) => column.name === name)?.rawName,
  );
  const hasHistory = table.mode === "history";

  const untyped = node.extract?.settings.type === "file" ? untypedAmong(columns) : [];
  const rows = `select * from ${quoteRelation(node.relation)}${hasHistory ? ` where ${IS_CURRENT}` : ""}`;
  const casts =
    loaded && untyped.length > 0
      ? await database.withConnection((connection) => profileText(connection, rows, untyped))
      : new Map();
  if (!loaded && untyped.length > 0) {
    notes.push("Its columns stay text until there is data to look at. Run tsdbt extract, then this command again.");
  }
  for (const [name, cast] of casts) if ("doubt" in cast) notes.push(`${name} stays text: ${cast.doubt}.`);

  // Appended loads repeat the publisher's key by design.
  const key = schema.key.length > 0 || table.mode === "append" ? schema.key : publisherKey;
  return {
    columns: columns.map((column) => withOwnDescription(column, node)),
    key: key.every((name) => name !== undefined) ? key : [],
    hasHistory,
    isExtracted: true,
    description: node.description || (schema.description ?? schema.title ?? ""),
    casts,
  };
}

/** CSV has only text and JSON declares no types. A shapefile does, and what it calls text stays so. */
function untypedAmong(columns: readonly RawColumn[]): RawColumn[] {
  const declaresTypes = columns.some(({ type, inferred }) => !inferred && type !== "text" && type !== "geometry");
  return declaresTypes ? [] : columns.filter((column) => column.type === "text");
}

export function nameOf(node: SourceNode): string {
  return `${node.sourceName}.${node.name}`;
}

function withOwnDescription(column: RawColumn, node: SourceNode): RawColumn {
  const own = node.columns.find(({ name }) => name.toLowerCase() === column.rawName.toLowerCase())?.description;
  return own ? { ...column, description: own } : column;
}

/** A source table that something else loads. */
async function readForeignTable(database: Database, node: SourceNode): Promise<RawTable> {
  const found = await database.withConnection((connection) => readColumns(connection, node.relation));
  if (found.length === 0) {
    throw new TsdbtError("database", `The table ${quoteRelation(node.relation)} does not exist.`, {
      location: node.location,
      hint: "Create it first, or give it an `extract:` block.",
    });
  }
  const columns = found.map(({ name, type, typeName }): RawColumn => {
    const srid = typeName === "geometry" ? Number(/,(\d+)\)$/.exec(type)?.[1] ?? 0) : undefined;
    return withOwnDescription({ name, rawName: name, type, srid }, node);
  });
  return { columns, key: [], hasHistory: false, isExtracted: false, description: node.description, casts: new Map() };
}
