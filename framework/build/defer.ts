import type { Connection } from "../database/connection.ts";
import { storedRelation } from "../database/stored-name.ts";
import { loadDeferredRelations } from "../graph/state.ts";
import type { Invocation } from "../invocation.ts";
import type { NodeRelation, RelationNode } from "../manifest/nodes.ts";
import type { Project } from "../manifest/project.ts";
import { nameOfRelation } from "./proofs/catalog-cache.ts";
import { readRelationFacts } from "./proofs/relation-facts.ts";

/** Under `--defer`, the unselected nodes that this target lacks, and where the other run built them. */
export async function chooseDeferred(
  project: Project,
  invocation: Invocation,
  selected: ReadonlySet<string>,
  connection: Connection,
): Promise<Map<string, NodeRelation>> {
  const candidates = [...loadDeferredRelations(project, invocation)].filter(([id]) => !selected.has(id));
  if (candidates.length === 0 || invocation.flags.favorState) return new Map(candidates);
  const names = candidates.map(([id]) =>
    nameOfRelation(storedRelation((project.nodes.get(id) as RelationNode).relation)),
  );
  const own = await readRelationFacts(connection, names);
  return new Map(candidates.filter((_, index) => own[index] === null));
}
