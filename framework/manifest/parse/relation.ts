import type { NodeRelation } from "../nodes.ts";

/** `relation` with each part that is printed without quotes spelled as Postgres will store it. */
export function foldRelation(relation: NodeRelation): NodeRelation {
  const { quoting } = relation;
  if (quoting.schema && quoting.identifier) return relation;
  const fold = (part: "schema" | "identifier"): string =>
    quoting[part] ? relation[part] : relation[part].replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  return { ...relation, schema: fold("schema"), identifier: fold("identifier") };
}
