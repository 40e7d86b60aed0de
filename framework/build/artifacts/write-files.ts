import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export type FileToWrite = readonly [path: string, text: string];

export function writeFiles(files: readonly FileToWrite[]): void {
  const folders = new Set<string>();
  for (const [path, text] of files) {
    const folder = dirname(path);
    if (!folders.has(folder)) mkdirSync(folder, { recursive: true });
    folders.add(folder);
    writeFileSync(path, text);
  }
}
