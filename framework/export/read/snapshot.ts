import { CatalogCache, nameOfRelation } from "../../build/proofs/catalog-cache.ts";
import { fingerprintOf, planFingerprint } from "../../build/proofs/fingerprint.ts";
import { type Evidence, rowsOf } from "../../build/proofs/proof.ts";
import { noReads } from "../../build/proofs/reads.ts";
import { type Trace, traceReads } from "../../build/proofs/trace.ts";
import type { Connection } from "../../database/connection.ts";
import { QueryError } from "../../database/query-error.ts";
import { quoteRelation, type RelationName } from "../../database/quote.ts";
import { beginSnapshot, type StoredRelation } from "../../database/snapshot.ts";
import { storedRelation } from "../../database/stored-name.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { ExportNode, RelationNode, SourceNode } from "../../manifest/nodes.ts";
import type { Project } from "../../manifest/project.ts";

const UNDEFINED_TABLE = "42P01";

const SETTINGS = [
  // Rows come in the same order every time, so equal data gives equal files.
  "synchronize_seqscans = off",
  "max_parallel_workers_per_gather = 0",
  "jit = off",
  "extra_float_digits = 3",
  "bytea_output = hex",
  // Tiles are cut while the snapshot waits.
  "idle_in_transaction_session_timeout = 0",
].map((setting) => `set local ${setting}`);

function parentOf(project: Project, node: ExportNode): RelationNode | SourceNode {
  return project.nodes.get(node.dependsOn[0] as string) as RelationNode | SourceNode;
}

export function relationOf(project: Project, node: ExportNode): RelationName {
  return storedRelation(parentOf(project, node).relation);
}

/** Finds out, before the snapshot that all exports share, what would fail it. */
export async function checkReadable(connection: Connection, project: Project, node: ExportNode): Promise<void> {
  const from = quoteRelation(relationOf(project, node));
  await connection.execute(`select * from ${from} limit 0`).catch((cause: unknown) => {
    if (!(cause instanceof QueryError) || cause.sqlState !== UNDEFINED_TABLE) throw cause;
    const { resourceType, name } = parentOf(project, node);
    throw new TsdbtError("database", `${from} does not exist yet.`, {
      location: node.locate(["model"]),
      hint:
        resourceType === "source" ? "Load it first: tsdbt extract" : `Build it first: tsdbt build --select +${name}`,
      cause,
    });
  });
}

interface Inputs {
  readonly traces: readonly Trace[];
  readonly locked: readonly StoredRelation[];
}

async function traceInputs(connection: Connection, relations: readonly RelationName[]): Promise<Inputs> {
  const cache = new CatalogCache();
  const names = relations.map(nameOfRelation);
  const facts = await cache.relations.get(connection, names);
  const traces: Trace[] = [];
  for (const name of names) {
    // Reprojection reads the table of coordinate systems.
    const reads = { ...noReads(), relations: [name, { schema: null, name: "spatial_ref_sys" }] };
    traces.push(await traceReads(connection, cache, reads));
  }
  // Locking a view locks what it reads, also where this role may not look. A foreign table cannot be locked.
  const own = facts.filter((fact) => fact !== null).filter((fact) => fact.relkind !== "f");
  return { traces, locked: [...own, ...traces.flatMap((trace) => trace.tables)] };
}

function definitionsOf({ traces }: Inputs): string {
  return JSON.stringify(traces.map(({ relations, functions }) => [relations, functions]));
}

/** Begins the transaction that all exports read in. Gives for each relation what it stands on, unless that is in doubt. */
export async function beginExportSnapshot(
  connection: Connection,
  relations: readonly RelationName[],
): Promise<(Evidence | undefined)[]> {
  let inputs = await traceInputs(connection, relations);
  for (;;) {
    await beginSnapshot(connection, inputs.locked);
    // A build may have replaced something between the trace and the locks.
    const before = inputs;
    inputs = await traceInputs(connection, relations);
    if (definitionsOf(inputs) === definitionsOf(before)) break;
    await connection.execute("rollback");
  }
  const tables = inputs.traces.flatMap((trace) => (trace.doubt === undefined ? trace.tables : []));
  const queries = [...new Set(tables.map(planFingerprint))];
  const results = await connection.execute([...queries, ...SETTINGS].join(";\n"));
  const fingerprint = (table: RelationName): string => fingerprintOf(results[queries.indexOf(planFingerprint(table))]);
  return inputs.traces.map((trace) =>
    trace.doubt === undefined
      ? { ...trace, rows: trace.tables.map((table) => rowsOf(table, fingerprint(table))) }
      : undefined,
  );
}
