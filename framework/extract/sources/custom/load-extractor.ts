import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import * as z from "zod";
import { projectError } from "../../../manifest/problems.ts";
import { checkExport, columnsShape } from "../../../user-code/columns.ts";
import { loadUserModule, type UserModule } from "../../../user-code/load-module.ts";
import type { Extractor } from "../../define-extractor.ts";
import type { Block, Column } from "../../source.ts";

export interface LoadedExtractor extends Pick<UserModule, "code" | "blame"> {
  readonly extractor: Extractor;
  readonly columns: readonly Column[];
}

const extractorShape = z.looseObject({ columns: columnsShape, read: z.function() });

export async function loadExtractor({ settings, projectDir, locate }: Block): Promise<LoadedExtractor> {
  const location = locate(["module"]);
  if (typeof settings.module !== "string") {
    throw projectError("A custom extract needs `module`, the path of its TypeScript file.", location);
  }
  const path = resolve(projectDir, settings.module);
  const file = relative(projectDir, path);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw projectError(`Cannot read ${file}.`, location, "The path is relative to the project's folder.");
  }
  const { defaultExport, code, blame } = await loadUserModule(projectDir, path, "extractor");
  const usage = "defineExtractor({ columns: { ... }, async *read() { ... } })";
  const { columns } = checkExport(extractorShape, defaultExport, file, "extractor", usage);
  return { extractor: defaultExport as Extractor, columns, code, blame };
}
