import { once } from "node:events";
import { createRequire } from "node:module";
import { basename, join, relative } from "node:path";
import { Worker } from "node:worker_threads";
import type { Invocation } from "../../invocation.ts";
import type { CompiledCode } from "../../manifest/artifact/manifest-json.ts";
import type { ProjectNode } from "../../manifest/nodes.ts";
import type { Project } from "../../manifest/project.ts";
import { type FileToWrite, writeFiles } from "./write-files.ts";

/** Below this, starting a thread costs more than it saves. */
const FILES_WORTH_A_THREAD = 1000;

/** Writes nodes' SQL under `target/compiled`, in dbt's layout. */
export class CompiledFiles {
  readonly byId = new Map<string, CompiledCode>();
  readonly #project: Project;
  readonly #invocation: Invocation;
  readonly #root: string;

  constructor(project: Project, invocation: Invocation) {
    this.#project = project;
    this.#invocation = invocation;
    this.#root = join(relative(project.dir, project.targetDir), "compiled");
  }

  /** Fills `byId` at once. Many files are written by another thread, while this one goes on to the other artifacts. */
  async writeAll(compiled: readonly (readonly [ProjectNode, string])[]): Promise<void> {
    const files = compiled.map(([node, sql]) => this.#record(node, sql));
    if (files.length < FILES_WORTH_A_THREAD) return writeFiles(files);
    const script = createRequire(import.meta.url).resolve("#files-worker");
    await once(new Worker(script, { workerData: files, execArgv: [] }), "exit");
  }

  #record(node: ProjectNode, sql: string): FileToWrite {
    // A file that defines several nodes becomes a folder.
    const ownFile = basename(node.path) === basename(node.originalFilePath);
    const path = join(this.#root, node.packageName, node.originalFilePath, ownFile ? "" : node.path);
    const code = this.#invocation.secrets.redact(sql);
    this.byId.set(node.uniqueId, { code, path });
    return [join(this.#project.dir, path), code];
  }
}
