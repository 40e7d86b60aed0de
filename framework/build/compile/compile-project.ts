import { ProjectErrors, TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import { writeManifest } from "../../manifest/artifact/manifest-json.ts";
import { loadProject } from "../../manifest/load-project.ts";
import type { SqlNode } from "../../manifest/nodes.ts";
import { CompiledFiles } from "../artifacts/compiled-files.ts";
import { type Choice, chooseNodes } from "./choose-nodes.ts";
import { Preview } from "./preview.ts";

export interface CompiledNode {
  readonly node: SqlNode;
  readonly sql: string;
}

/** Renders the chosen nodes and writes the artifacts. What a template writes without committing is rolled back. */
export async function compileProject(invocation: Invocation, choice: Choice): Promise<CompiledNode[]> {
  const project = await loadProject(invocation);
  const nodes = await chooseNodes(project, invocation, choice);
  const preview = new Preview(project, invocation, new Set(nodes.map(({ uniqueId }) => uniqueId)));
  const compiled: CompiledNode[] = [];
  // A mistake in an ephemeral model or a macro is met by every node that uses it.
  const errors = new Map<string, TsdbtError>();
  try {
    for (const node of nodes) {
      invocation.signal.throwIfAborted();
      if (node.resourceType === "seed") continue;
      try {
        const { sql } = await preview.withScope("begin", (scope) => preview.renderer.compile(node, scope));
        compiled.push({ node, sql });
      } catch (error) {
        if (!(error instanceof TsdbtError) || error.code === "connection" || invocation.flags.failFast) throw error;
        errors.set(JSON.stringify([error.message, error.location]), error);
      }
    }
  } finally {
    await preview.close();
  }
  const files = new CompiledFiles(project, invocation);
  if (choice.inline === undefined) for (const { node, sql } of compiled) files.write(node, sql);
  writeManifest(project, invocation, files.byId);
  if (errors.size > 0) throw new ProjectErrors([...errors.values()]);
  return compiled;
}
