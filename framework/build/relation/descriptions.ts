import { readColumns } from "../../database/catalog.ts";
import type { Connection } from "../../database/connection.ts";
import type { RelationKind } from "../../database/publish/relation-kind.ts";
import { quoteIdentifier, quoteLiteral, quoteRelation, type RelationName } from "../../database/quote.ts";
import type { RelationNode } from "../../manifest/nodes.ts";

/** The comments that `persist_docs` asks for. */
export async function planDescriptions(
  connection: Connection,
  node: RelationNode,
  relation: RelationName,
  kind: RelationKind,
): Promise<string[]> {
  const { relation: onRelation, columns: onColumns } = node.config.persist_docs;
  const name = quoteRelation(relation);
  const present = onColumns && node.columns.length > 0 ? await readColumns(connection, relation) : [];
  const columnComments = node.columns.flatMap((documented) => {
    const column =
      present.find((each) => each.name === documented.name) ??
      present.find((each) => !documented.quote && each.name === documented.name.toLowerCase());
    return column
      ? [`comment on column ${name}.${quoteIdentifier(column.name)} is ${quoteLiteral(documented.description)}`]
      : [];
  });
  return [
    ...(onRelation && node.description ? [`comment on ${kind} ${name} is ${quoteLiteral(node.description)}`] : []),
    ...columnComments,
  ];
}
