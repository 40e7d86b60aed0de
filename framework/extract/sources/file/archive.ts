import { mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { TsdbtError } from "../../../errors/error.ts";
import type { Seekable } from "../../formats/input.ts";
import type { SourceContext } from "../../source.ts";

/** Keeps each download that differs from the last one kept, as `<folder>/<source>.<table>/<time>_<hash>_<name>`. */
export function archiveIn(folder: string, context: SourceContext): (file: Seekable, sha256: string) => Promise<void> {
  const location = context.locate("archive");
  if (context.hasExclusions) {
    throw new TsdbtError("project", "`archive` would keep the values that `exclude` leaves out.", {
      location,
      hint: "Remove one of the two.",
    });
  }
  const home = resolve(context.projectDir, folder, safeName(context.name));

  async function keep(file: Seekable, sha256: string): Promise<void> {
    const name = safeName(file.name);
    const ending = `_${sha256.slice(0, 12)}_${name}`;
    await mkdir(home, { recursive: true });
    const copies = (await readdir(home)).filter((each) => each.endsWith(`_${name}`)).sort();
    if (copies.at(-1)?.endsWith(ending)) return;
    const path = join(home, new Date().toISOString().replaceAll(":", "") + ending);
    try {
      await writeFile(`${path}.partial`, file.bytes(), { flush: true });
      await rename(`${path}.partial`, path);
    } finally {
      await rm(`${path}.partial`, { force: true });
    }
  }

  return (file, sha256) =>
    keep(file, sha256).catch((error: Error) => {
      throw new TsdbtError("data", `Cannot archive ${file.name}: ${error.message}`, { location });
    });
}

function safeName(name: string): string {
  return name.replace(/[^\w.-]/g, "_").slice(-120);
}
