import type { Connection } from "../../database/connection.ts";
import { quoteRelation, type RelationName } from "../../database/quote.ts";
import { type CatalogCache, keyOfCall, keyOfName } from "./catalog-cache.ts";
import type { Environment } from "./environment.ts";
import { type Call, type Name, type Reads, readsOf } from "./reads.ts";
import type { RelationFact } from "./relation-facts.ts";

/** All that a query really reads, through views and SQL functions, with each definition's stamp. */
export interface Trace {
  readonly environment: string;
  /** An empty stamp says that no relation had the name. */
  readonly relations: readonly (Name & { readonly stamp: string })[];
  readonly functions: readonly (Call & { readonly stamp: string })[];
  /** Those whose rows it reads. */
  readonly tables: readonly RelationFact[];
  /** Why this is not the whole story, so that nothing can be proven. */
  readonly doubt: string | undefined;
}

export interface TraceOptions {
  /** Stops at the names in the query itself, which are all that a view's definition depends on. */
  readonly definitionOnly?: boolean;
  /** A relation that the caller accounts for. */
  readonly except?: RelationName;
}

/** Sorting, grouping and joins use these without naming them. */
const IMPLICIT_OPERATORS = new Set(["=", "<>", "<", "<=", ">", ">="]);

function callsOf(reads: Reads, environment: Environment): Call[] {
  const hidden = environment.hiddenCalls.filter(
    ({ operator }) => operator === null || IMPLICIT_OPERATORS.has(operator) || reads.operators.has(operator),
  );
  const onRows = environment.rowFunctions.filter((name) => reads.attributes.has(name));
  return [
    ...reads.calls,
    ...hidden.map(({ schema, name, argumentCount }) => ({ schema, name, argumentCount })),
    ...onRows.map((name) => ({ schema: null, name, argumentCount: 1 })),
  ];
}

export async function traceReads(
  connection: Connection,
  cache: CatalogCache,
  root: Reads,
  options: TraceOptions = {},
): Promise<Trace> {
  const environment = await cache.environment(connection);
  const relations: (Name & { stamp: string })[] = [];
  const functions: (Call & { stamp: string })[] = [];
  const tables = new Map<number, RelationFact>();
  const seen = new Set<string>();
  const isNew = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));
  if (options.except) seen.add(keyOfName({ schema: options.except.schema, name: options.except.identifier }));
  let doubt: string | undefined;

  const pending = [root];
  for (const reads of pending) {
    doubt ??= reads.doubt;
    const names = [...reads.relations];
    const calls = callsOf(reads, environment).filter((call) => isNew(keyOfCall(call)));
    for (const [index, fact] of (await cache.functions.get(connection, calls)).entries()) {
      functions.push({ ...(calls[index] as Call), stamp: fact.stamp });
      if (options.definitionOnly) continue;
      doubt ??= fact.doubt;
      if (fact.spatialReferenceSchema) names.push({ schema: fact.spatialReferenceSchema, name: "spatial_ref_sys" });
      for (const body of fact.bodies) pending.push(await readsOf(body));
    }
    const newNames = names.filter((name) => isNew(keyOfName(name)));
    for (const [index, fact] of (await cache.relations.get(connection, newNames)).entries()) {
      relations.push({ ...(newNames[index] as Name), stamp: fact?.stamp ?? "" });
      if (fact === null || fact.relkind === "c" || options.definitionOnly) continue;
      const why = fact.doubt ?? (fact.rowSecurity && reads !== root ? "under row security" : undefined);
      if (why !== undefined) doubt ??= `it reads ${quoteRelation(fact)}, which is ${why}`;
      else if (fact.relkind !== "v") tables.set(fact.oid, fact);
      else pending.push(await readsOfView(connection, cache, fact));
    }
  }
  return {
    environment: environment.stamp,
    relations,
    functions,
    tables: [...tables.values()],
    doubt: options.definitionOnly ? root.definitionDoubt : doubt,
  };
}

const parsedViews = new WeakMap<RelationFact, Reads>();

async function readsOfView(connection: Connection, cache: CatalogCache, view: RelationFact): Promise<Reads> {
  // A view that has just been replaced has no query, and what cannot be parsed is in doubt.
  const reads = parsedViews.get(view) ?? (await readsOf((await cache.viewQueries.get(connection, [view]))[0] ?? "?"));
  parsedViews.set(view, reads);
  return reads;
}
