import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Copies the root project's own files, for a test or a benchmark that must leave this folder alone. */
export function copyRootProject(dir: string): void {
  const code = ["project/extractors", "project/valuation", "project/samples/random.ts"];
  for (const path of ["manifest.yml", "macros", "models", "seeds", "tests", ...code])
    cpSync(join(ROOT, path), join(dir, path), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(dir, "project/node_modules"), "junction");
}
