import { fitName } from "../../database/publish/names.ts";
import type { RelationName } from "../../database/quote.ts";
import type { ModelCode, ProjectNode } from "../../manifest/nodes.ts";

/** A node's TypeScript, if it is such a model. */
export function codeOf(node: ProjectNode): ModelCode | undefined {
  return node.resourceType === "model" ? node.code : undefined;
}

/** Where a resumable TypeScript model keeps its rows until they are published. */
export function progressOf(target: RelationName): RelationName {
  return { schema: target.schema, identifier: fitName(target.identifier, "__tsdbt_progress") };
}
