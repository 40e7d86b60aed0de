import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ExportJob, Written } from "../job.ts";
import { makeTileset } from "../tiles/tileset.ts";

/** Tiles are not compressed, since a plain host sends no header that would say so. */
export async function writeTileFolder(job: ExportJob): Promise<Written> {
  const folders = new Set<string>();
  const { metadata, ...written } = await makeTileset(job, ({ z, x, y, bytes }) => {
    const folder = join(job.draft, `${z}`, `${x}`);
    if (!folders.has(folder)) mkdirSync(folder, { recursive: true });
    folders.add(folder);
    writeFileSync(join(folder, `${y}.pbf`), bytes);
  });
  const tileJson = { tilejson: "3.0.0", tiles: ["{z}/{x}/{y}.pbf"], scheme: "xyz", ...metadata };
  mkdirSync(job.draft, { recursive: true });
  writeFileSync(join(job.draft, "tiles.json"), `${JSON.stringify(tileJson, undefined, 2)}\n`);
  return written;
}
