import { quoteRelation } from "../../database/quote.ts";
import { didYouMean } from "../../errors/suggest.ts";
import type { ProjectNode } from "../nodes.ts";
import type { Project } from "../project.ts";
import { isRelationNode } from "../resolve.ts";
import type { Workspace } from "../settings/workspace.ts";
import { reportDuplicate } from "./collect.ts";

/** Reports the mistakes that show only when all nodes are known. */
export function checkProject({ nodes, groups }: Project, { problems, invocation }: Workspace): void {
  const groupNames = Object.values(groups).map((group) => String(group.name));
  const byName = new Map<string, ProjectNode>();
  const byRelation = new Map<string, ProjectNode>();
  for (const node of nodes.values()) {
    const { group } = node.config;
    if (typeof group === "string" && !groupNames.includes(group)) {
      const hint = didYouMean(group, groupNames) ?? "Declare it under `groups:` in a property file.";
      problems.error(`'${node.name}' is in the group '${group}', which does not exist.`, node.location, hint);
    }
    const deprecation = node.properties?.deprecation_date;
    if (typeof deprecation === "string" && new Date(deprecation) < invocation.startedAt) {
      problems.warnAs(
        "DeprecatedModel",
        `The model '${node.name}' has been deprecated since ${deprecation}.`,
        node.location,
      );
    }

    const namesake = isRelationNode(node) ? byName.get(`${node.packageName}.${node.name}`) : undefined;
    if (namesake !== undefined && namesake.resourceType !== node.resourceType) {
      reportDuplicate(node, namesake, problems);
      continue;
    }
    if (isRelationNode(node)) byName.set(`${node.packageName}.${node.name}`, node);

    const relation = writtenRelationOf(node);
    if (relation === undefined) continue;
    const other = byRelation.get(relation);
    if (other === undefined) byRelation.set(relation, node);
    else {
      const message = `'${node.name}' and '${other.name}' (${other.location.file}) would both write ${relation}.`;
      problems.error(message, node.location, "Give one of them another name, 'alias' or 'schema'.");
    }
  }
}

function writtenRelationOf(node: ProjectNode): string | undefined {
  if (isRelationNode(node)) return node.config.materialized === "ephemeral" ? undefined : quoteRelation(node.relation);
  if (node.resourceType === "source") return node.extract && quoteRelation(node.relation);
  return node.resourceType === "test" && node.config.store_failures === true ? quoteRelation(node.relation) : undefined;
}
