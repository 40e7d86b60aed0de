import { type CatalogColumn, readColumns } from "../database/catalog.ts";
import type { Connection } from "../database/connection.ts";
import { quoteIdentifier, quoteRelation, type RelationName } from "../database/quote.ts";
import type { StoredRelation } from "../database/snapshot.ts";
import { storedName, storedRelation } from "../database/stored-name.ts";
import { TsdbtError } from "../errors/error.ts";
import { didYouMean } from "../errors/suggest.ts";
import type { RelationNode, SourceNode } from "../manifest/nodes.ts";
import type { Project } from "../manifest/project.ts";
import { findRelation, isRelationNode } from "../manifest/resolve.ts";

export interface DiffInput {
  /** As the user typed it. */
  readonly name: string;
  readonly relation: StoredRelation & { readonly isForeign: boolean };
  readonly columns: readonly CatalogColumn[];
  /** What follows `from`. */
  readonly from: string;
  /** Whether it is a raw table with history, of which only the current rows are read. */
  readonly isCurrentOnly: boolean;
}

const PART = /("(?:[^"]|"")+"|[^".]+)/.source;
const NAME = new RegExp(`^(?:${PART}\\.)?${PART}$`);

/** They record the load, so they would differ on every row. */
const LOAD_COLUMNS = new Set(["_loaded_at", "_valid_from", "_valid_to", "_record_hash"]);

function findNode(project: Project, first: string | undefined, last: string): RelationNode | SourceNode | undefined {
  const location = { file: "", line: 1, column: 1 };
  const call = first === undefined ? { name: last, location } : { sourceName: first, tableName: last, location };
  return findRelation(project, { packageName: project.name }, call);
}

function notFound(project: Project, name: string, relation: RelationName, node?: RelationNode | SourceNode): Error {
  if (node === undefined) {
    const names = [...project.nodes.values()].flatMap((it) => {
      if (it.resourceType === "source") return `${it.sourceName}.${it.name}`;
      return isRelationNode(it) ? it.name : [];
    });
    return new TsdbtError("usage", `'${name}' is no model, seed, snapshot, source or table.`, {
      hint: didYouMean(name, names) ?? "Write a model's name, source.table or schema.table.",
    });
  }
  if (node.resourceType === "model" && node.config.materialized === "ephemeral") {
    return new TsdbtError("usage", `'${name}' is ephemeral, so it has no rows to compare.`, {
      hint: "Materialize it as a view.",
    });
  }
  return new TsdbtError("usage", `${quoteRelation(relation)} does not exist yet.`, {
    hint:
      node.resourceType === "source"
        ? `Load it first: tsdbt extract --select source:${name}`
        : `Build it first: tsdbt build --select +${name}`,
  });
}

/** A model, seed or snapshot, or `source.table`; failing that, a table by its name in SQL. */
export async function findInput(connection: Connection, project: Project, name: string): Promise<DiffInput> {
  const [, first, last = name] = NAME.exec(name) ?? [];
  const node = findNode(project, first, last);
  const relation = node
    ? storedRelation(node.relation)
    : { schema: first === undefined ? project.target.schema : storedName(first), identifier: storedName(last) };
  const { rows } = await connection.query<{ kind: string }>(
    "select relkind::text as kind from pg_class where oid = to_regclass($1) and relkind in ('r', 'p', 'v', 'm', 'f')",
    [quoteRelation(relation)],
  );
  const kind = rows[0]?.kind;
  if (kind === undefined) throw notFound(project, name, relation, node);
  const columns = await readColumns(connection, relation);
  const isRaw = node === undefined || node.resourceType === "source";
  const isCurrentOnly = isRaw && columns.filter((column) => LOAD_COLUMNS.has(column.name)).length === LOAD_COLUMNS.size;
  return {
    name,
    relation: { ...relation, materialized: kind === "m", isForeign: kind === "f" },
    columns: isRaw ? columns.filter((column) => !LOAD_COLUMNS.has(column.name)) : columns,
    from: `${quoteRelation(relation)}${isCurrentOnly ? ` where ${quoteIdentifier("_valid_to")} is null` : ""}`,
    isCurrentOnly,
  };
}
