import { TsdbtError } from "../../errors/error.ts";
import { buildGraph } from "../../graph/graph.ts";
import { selectNodes, type SelectOptions } from "../../graph/select.ts";
import type { Invocation } from "../../invocation.ts";
import type { AnalysisNode, SqlNode } from "../../manifest/nodes.ts";
import type { Project } from "../../manifest/project.ts";
import { resolveRef, resolveSource } from "../../manifest/resolve.ts";
import { createTemplateParser } from "../../template/parse/template-parser.ts";

export interface Choice extends SelectOptions {
  /** A template to use instead of any of the project's nodes. */
  readonly inline?: string;
}

const INLINE_NAME = "inline_query";

function inlineNode(project: Project, invocation: Invocation, rawCode: string): AnalysisNode {
  const { name: packageName, target, quoting } = project;
  const subject = {
    uniqueId: `sql_operation.${packageName}.${INLINE_NAME}`,
    name: INLINE_NAME,
    resourceType: "analysis",
    packageName,
    fqn: [packageName, INLINE_NAME],
    path: INLINE_NAME,
    originalFilePath: INLINE_NAME,
    location: { file: "--inline", line: 1, column: 1 },
    relation: { database: target.database, schema: target.schema, identifier: INLINE_NAME, quoting },
  } as const;
  const { refs, sources, macros, configs } = createTemplateParser(project, invocation).parse(subject, rawCode);
  const parents = [
    ...refs.map((call) => resolveRef(project, subject, call)),
    ...sources.map((call) => resolveSource(project, subject, call)),
  ];
  const config = { enabled: true, tags: [], meta: {} };
  for (const { values } of configs) Object.assign(config, values);
  const dependsOn = parents.map(({ uniqueId }) => uniqueId);
  return { ...subject, description: "", tags: [], columns: [], rawCode, refs, sources, macros, dependsOn, config };
}

/** The nodes with SQL that the flags mean, in the project's order. */
export async function chooseNodes(project: Project, invocation: Invocation, choice: Choice): Promise<SqlNode[]> {
  if (choice.inline !== undefined) {
    if (choice.select || choice.selector)
      throw new TsdbtError("usage", "Give either --inline or a selection, not both.");
    return [inlineNode(project, invocation, choice.inline)];
  }
  const selected = await selectNodes(project, buildGraph(project), invocation, choice);
  return [...project.nodes.values()].filter(
    (node): node is SqlNode => "rawCode" in node && selected.has(node.uniqueId),
  );
}
