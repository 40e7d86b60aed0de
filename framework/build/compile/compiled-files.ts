import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import type { Invocation } from "../../invocation.ts";
import type { CompiledCode } from "../../manifest/artifact/manifest-json.ts";
import type { NodeBase } from "../../manifest/nodes.ts";
import type { Project } from "../../manifest/project.ts";

/** Writes each node's SQL under `target/compiled`, where dbt does, and returns what `manifest.json` says of it. */
export function writeCompiledFiles(
  project: Project,
  { secrets }: Invocation,
  compiled: Iterable<{ readonly node: NodeBase; readonly sql: string }>,
): Map<string, CompiledCode> {
  const written = new Map<string, CompiledCode>();
  const made = new Set<string>();
  const shownDir = relative(project.dir, project.targetDir);
  for (const { node, sql } of compiled) {
    const { packageName, originalFilePath, path } = node;
    // A file that defines many nodes becomes a folder.
    const isAlone = basename(path) === basename(originalFilePath);
    const within = `compiled/${packageName}/${originalFilePath}${isAlone ? "" : `/${path}`}`;
    const file = `${project.targetDir}/${within}`;
    const dir = dirname(file);
    if (!made.has(dir)) mkdirSync(dir, { recursive: true });
    made.add(dir);
    writeFileSync(file, secrets.redact(sql));
    written.set(node.uniqueId, { code: sql, path: `${shownDir}/${within}` });
  }
  return written;
}
