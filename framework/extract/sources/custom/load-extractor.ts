import { readFile } from "node:fs/promises";
import { relative, resolve } from "node:path";
import { createJiti } from "jiti";
import * as z from "zod";
import { TsdbtError } from "../../../errors/error.ts";
import { projectError } from "../../../manifest/problems.ts";
import type { Extractor } from "../../define-extractor.ts";
import * as extractorApi from "../../extractor-api.ts";
import { COLUMN_TYPES, type Block, type Column } from "../../source.ts";

export interface LoadedExtractor {
  readonly extractor: Extractor;
  readonly columns: readonly Column[];
  readonly code: string;
  /** Points an error that the user's code threw at its line. */
  readonly blame: (error: unknown) => TsdbtError;
}

const columnShape = z
  .looseObject({ type: z.enum(COLUMN_TYPES), srid: z.int().optional() })
  .refine(({ type, srid }) => type !== "geometry" || srid !== undefined, "a geometry needs its `srid`");

const extractorShape = z.looseObject({
  columns: z.record(
    z.string(),
    z.preprocess((value) => (typeof value === "string" ? { type: value } : value), columnShape),
  ),
  read: z.function(),
});

export async function loadExtractor({ settings, projectDir, locate }: Block): Promise<LoadedExtractor> {
  const location = locate(["module"]);
  if (typeof settings.module !== "string") {
    throw projectError("A custom extract needs `module`, the path of its TypeScript file.", location);
  }
  const path = resolve(projectDir, settings.module);
  const file = relative(projectDir, path);
  const code = await readFile(path, "utf8").catch(() => {
    throw projectError(`Cannot read ${file}.`, location, "The path is relative to the project's folder.");
  });

  function blame(error: unknown): TsdbtError {
    if (error instanceof TsdbtError) return error;
    const { message, stack = "" } = error instanceof Error ? error : new Error(String(error));
    const line = /^:(\d+)/.exec(stack.split(path)[1] ?? "")?.[1];
    const place = line === undefined ? { file } : { file, line: Number(line) };
    return new TsdbtError("data", `The extractor failed: ${message.split("\n", 1)[0]?.trim()}`, {
      location: place,
      cause: error,
    });
  }

  // The user's code gets our own copy of the library, so that its errors are the classes that we look for.
  const jiti = createJiti(path, { moduleCache: false, virtualModules: { tsdbt: extractorApi } });
  const extractor = await jiti.import(path, { default: true }).catch((error: unknown) => {
    const failure = blame(error);
    throw projectError(failure.message, failure.location);
  });
  const checked = extractorShape.safeParse(extractor);
  if (!checked.success) {
    throw new TsdbtError("project", `The default export of ${file} is not a valid extractor.`, {
      location: { file },
      details: checked.error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`),
      hint: "Write: export default defineExtractor({ columns: { ... }, async *read() { ... } })",
    });
  }
  const columns = Object.entries(checked.data.columns).map(([name, column]) => ({ ...column, name }));
  return { extractor: extractor as Extractor, columns, code, blame };
}
