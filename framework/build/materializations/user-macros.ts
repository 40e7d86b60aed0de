import type { RelationName } from "../../database/quote.ts";
import type { RelationNode } from "../../manifest/nodes.ts";
import type { CompiledSql, Renderer } from "../../template/renderer.ts";
import { type Statement, textOf } from "../statement.ts";
import type { Job } from "./materialization.ts";

export function isOverridden(job: Job, macro: string): boolean {
  return job.renderer.replacesBuiltIn(macro, job.node);
}

/** Prints a template expression in the node's context. `values` are further names for it. */
export function evaluate(
  job: Job,
  expression: string,
  values: Readonly<Record<string, unknown>> = {},
): Promise<CompiledSql> {
  const hook = { sql: `{{ ${expression} }}`, transaction: true, location: job.node.location };
  return job.renderer.renderHook(job.node, hook, { ...job.scope, extra: { ...job.scope.extra, ...values } });
}

/** What a template sees as a Relation. */
export function relationValue(job: Job, name: RelationName): unknown {
  return { $relation: { ...job.node.relation, ...name, quoting: { database: true, schema: true, identifier: true } } };
}

/** The macro for making this kind of relation that the project has replaced, if any. */
export function userCreator(renderer: Renderer, node: RelationNode, kind: "table" | "view"): string | undefined {
  return [`get_create_${kind}_as_sql`, `create_${kind}_as`].find((macro) => renderer.replacesBuiltIn(macro, node));
}

/** The statement that creates the draft, if the project has replaced dbt's macro for it. */
export async function userCreate(job: Job, kind: "table" | "view", query: Statement): Promise<Statement | undefined> {
  if (userCreator(job.renderer, job.node, kind) === undefined) return undefined;
  const values = { draft_relation: relationValue(job, job.draft), model_sql: textOf(query) };
  return evaluate(
    job,
    `get_create_${kind}_as_sql(${kind === "table" ? "false, " : ""}draft_relation, model_sql)`,
    values,
  );
}
