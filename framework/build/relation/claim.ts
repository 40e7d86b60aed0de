import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Connection } from "../../database/connection.ts";
import { quoteRelation } from "../../database/quote.ts";
import { storedRelation } from "../../database/stored-name.ts";
import type { RelationNode } from "../../manifest/nodes.ts";
import { codeOf } from "../code-models/code-model.ts";
import { userCreator } from "../materializations/user-macros.ts";
import { nameOfRelation } from "../proofs/catalog-cache.ts";
import { type Claim, claimOf, digestOf } from "../proofs/proof.ts";
import { noReads, type Reads, readsOf } from "../proofs/reads.ts";
import { type Trace, traceReads } from "../proofs/trace.ts";
import type { Run } from "../run.ts";

/** Whether a node adds to its table instead of making it anew. */
export function accumulates(node: RelationNode): boolean {
  return node.resourceType === "snapshot" || node.config.materialized === "incremental";
}

export function isFullRefresh(run: Run, node: RelationNode): boolean {
  return node.config.full_refresh ?? run.invocation.flags.fullRefresh === true;
}

/** Why a node always runs, as far as its config tells. */
export function configDoubt(run: Run, node: RelationNode): string | undefined {
  const { config } = node;
  if (config["pre-hook"].length + config["post-hook"].length > 0) return "it has hooks";
  const model = codeOf(node)?.model;
  if (model && (!model.deterministic || model.resumable)) return "it is TypeScript that may give other rows";
  if (config.sql_header) return "it has a sql_header";
  if (run.renderer.hasUserMaterialization(node)) return "it has a custom materialization";
  const creator = userCreator(run.renderer, node, config.materialized === "view" ? "view" : "table");
  if (creator !== undefined && node.resourceType !== "seed") return `the project replaces ${creator}()`;
  return config.incremental_strategy === "microbatch" ? "its batches follow the clock" : undefined;
}

const macroDigests = new WeakMap<Run, string>();

/** Any macro may override a step of an incremental or a snapshot. */
function macroDigest(run: Run): string {
  const digest = macroDigests.get(run) ?? digestOf(run.project.macroFiles.map((file) => file.source).join("\0"));
  macroDigests.set(run, digest);
  return digest;
}

export function relationClaim(run: Run, node: RelationNode, sql: string): Claim {
  const { config } = node;
  const code = node.resourceType === "seed" ? readFileSync(resolve(run.project.dir, node.location.file)) : sql;
  const usesDocs = config.contract.enforced || config.persist_docs.relation || config.persist_docs.columns;
  const docs = usesDocs && [node.description, node.columns, node.resourceType === "model" && node.constraints];
  return claimOf(node.uniqueId, code, [config, node.relation, docs, accumulates(node) && macroDigest(run)]);
}

/** Config keys that hold SQL, which an incremental or snapshot evaluates besides its query. */
const EXPRESSION_KEYS = [
  "unique_key",
  "updated_at",
  "check_cols",
  "incremental_predicates",
  "predicates",
  "dbt_valid_to_current",
];

export function readsOfNode(node: RelationNode, sql: string): Promise<Reads> {
  if (node.resourceType === "seed") return Promise.resolve(noReads());
  const keys = accumulates(node) ? EXPRESSION_KEYS.filter((key) => node.config[key] !== "all") : [];
  const expressions = keys.flatMap((key) => node.config[key] ?? []) as string[];
  return readsOf([sql, ...expressions.map((expression) => `select ${expression}`)].join("\n;\n"));
}

/** What a node's output depends on. A view's depends on definitions alone. */
export async function traceNode(run: Run, connection: Connection, node: RelationNode, reads: Reads): Promise<Trace> {
  const target = storedRelation(node.relation);
  const definitionOnly = node.config.materialized === "view";
  const relations = accumulates(node) ? [...reads.relations, nameOfRelation(target)] : reads.relations;
  const trace = await traceReads(connection, run.prover.cache, { ...reads, relations }, { definitionOnly });
  const readsItself =
    !accumulates(node) && trace.tables.some((table) => quoteRelation(table) === quoteRelation(target));
  return readsItself ? { ...trace, doubt: "it reads its own previous version" } : trace;
}
