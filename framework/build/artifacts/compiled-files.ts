import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { Invocation } from "../../invocation.ts";
import type { CompiledCode } from "../../manifest/artifact/manifest-json.ts";
import type { ProjectNode } from "../../manifest/nodes.ts";
import type { Project } from "../../manifest/project.ts";

/** Writes nodes' SQL under `target/compiled`, in dbt's layout. */
export class CompiledFiles {
  readonly byId = new Map<string, CompiledCode>();
  readonly #project: Project;
  readonly #invocation: Invocation;
  readonly #root: string;
  readonly #folders = new Set<string>();

  constructor(project: Project, invocation: Invocation) {
    this.#project = project;
    this.#invocation = invocation;
    this.#root = join(relative(project.dir, project.targetDir), "compiled");
  }

  write(node: ProjectNode, sql: string): void {
    // A file that defines several nodes becomes a folder.
    const ownFile = basename(node.path) === basename(node.originalFilePath);
    const path = join(this.#root, node.packageName, node.originalFilePath, ownFile ? "" : node.path);
    const file = join(this.#project.dir, path);
    const folder = dirname(file);
    if (!this.#folders.has(folder)) mkdirSync(folder, { recursive: true });
    this.#folders.add(folder);
    const code = this.#invocation.secrets.redact(sql);
    writeFileSync(file, code);
    this.byId.set(node.uniqueId, { code, path });
  }
}
