import { quoteIdentifier } from "../../database/quote.ts";
import type { ModelNode, ProjectNode, RelationNode, SourceNode } from "../../manifest/nodes.ts";
import { CTE_PREFIX, plainName } from "../objects/relation.ts";
import type { RenderScope } from "../renderer.ts";
import { PyDateTime } from "../stdlib/datetime/datetime.ts";
import { toText } from "../values/text.ts";

export function isEphemeral(node: ProjectNode): node is ModelNode {
  return node.resourceType === "model" && node.config.materialized === "ephemeral";
}

export function cteNameOf(node: RelationNode | SourceNode): string {
  const name = node.resourceType === "source" ? `${node.sourceName}__${node.name}` : node.relation.identifier;
  return CTE_PREFIX + plainName(name);
}

/** The condition that keeps a parent's rows inside a microbatch, if the parent has an `event_time`. */
export function batchFilter(
  { config: { event_time: field }, columns }: RelationNode | SourceNode,
  { start, end }: NonNullable<RenderScope["batch"]>,
): string | undefined {
  if (typeof field !== "string") return undefined;
  const column = columns.some(({ name, quote }) => name === field && quote) ? quoteIdentifier(field) : field;
  const literal = (instant: Date): string => `'${toText(PyDateTime.fromInstant(instant))}'`;
  return `${column} >= ${literal(start)} and ${column} < ${literal(end)}`;
}
