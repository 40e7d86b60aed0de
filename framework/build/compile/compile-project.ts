import { ProjectErrors, TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import { writeManifest } from "../../manifest/artifact/manifest-json.ts";
import { loadProject } from "../../manifest/load-project.ts";
import type { SqlNode } from "../../manifest/nodes.ts";
import type { Project } from "../../manifest/project.ts";
import { CompiledFiles } from "../artifacts/compiled-files.ts";
import { writeRunResults } from "../artifacts/run-results.ts";
import { type NodeResult, resultOf, type Verdict, verdictOfError } from "../result.ts";
import { type Choice, chooseNodes } from "./choose-nodes.ts";
import { Preview } from "./preview.ts";

async function compileOne(preview: Preview, node: SqlNode): Promise<Verdict> {
  if (node.resourceType === "seed") return { status: "success", message: "" };
  try {
    const { sql } = await preview.withScope("begin", (scope) => preview.renderer.compile(node, scope));
    return { status: "success", message: "", compiledSql: sql };
  } catch (error) {
    if (error instanceof TsdbtError && error.code === "connection") throw error;
    return verdictOfError(node, error);
  }
}

async function writeArtifacts(
  project: Project,
  invocation: Invocation,
  results: readonly NodeResult[],
  { select, exclude }: Choice,
): Promise<void> {
  const files = new CompiledFiles(project, invocation);
  const written = files.writeAll(
    results.flatMap(({ node, compiledSql }) => (compiledSql === undefined ? [] : [[node, compiledSql] as const])),
  );
  try {
    if (invocation.flags.writeJson === false) return;
    writeManifest(project, invocation, files.byId);
    writeRunResults(project, invocation, results, { select, exclude });
  } finally {
    await written;
  }
}

/** Renders the chosen nodes and writes the artifacts. What a template writes without committing is rolled back. */
export async function compileProject(invocation: Invocation, choice: Choice): Promise<NodeResult[]> {
  const project = await loadProject(invocation);
  const nodes = await chooseNodes(project, invocation, choice);
  const preview = await Preview.of(project, invocation, nodes);
  const results: NodeResult[] = [];
  try {
    for (const node of nodes) {
      invocation.signal.throwIfAborted();
      const startedMs = performance.now();
      const verdict = await compileOne(preview, node);
      results.push(resultOf(node, verdict, performance.now() - startedMs));
      if (verdict.error && invocation.flags.failFast) break;
    }
  } finally {
    await preview.close();
  }
  if (choice.inline === undefined) await writeArtifacts(project, invocation, results, choice);
  // A mistake in an ephemeral model or a macro is met by every node that uses it.
  const errors = results.flatMap(({ outcome }) => outcome.error ?? []);
  const distinct = new Map(errors.map((error) => [JSON.stringify([error.message, error.location]), error]));
  if (distinct.size > 0) throw new ProjectErrors([...distinct.values()]);
  return results;
}
