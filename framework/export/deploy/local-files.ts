import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { join } from "node:path";
import ignore from "ignore";
import type { AssembledSite } from "../sites/assemble.ts";
import { contentTypeOf } from "../sites/content-type.ts";
import { inParallel } from "../sites/in-parallel.ts";
import { isHtml, type SiteFile } from "../sites/site-files.ts";

/** Names carry no hash, so a page is checked on each visit. Data, such as tiles, comes in too many requests for that. */
const PAGE_CACHING = "no-cache";
const DATA_CACHING = "public, max-age=300";

export interface LocalFile {
  readonly path: string;
  /** Absolute. */
  readonly file: string;
  readonly bytes: number;
  readonly headers: Readonly<Record<string, string>>;
  /** Of the bytes and the headers. */
  readonly digest: string;
  /** Each wave has arrived before the next starts, so that nothing is named before it is there. */
  readonly wave: number;
}

function waveOf({ path, isData }: SiteFile): number {
  if (isData) return path.endsWith("tiles.json") ? 1 : 0;
  return isHtml(path) ? 3 : 2;
}

/** A site's files, in the order in which to upload them. */
export async function readLocalFiles({ site, dir, files }: AssembledSite, signal: AbortSignal): Promise<LocalFile[]> {
  const rules = Object.entries(site.cacheControl).map(([pattern, value]) => ({ rule: ignore().add(pattern), value }));
  const local: LocalFile[] = [];
  await inParallel(files, signal, async (each) => {
    const { path, isData, stats } = each;
    const caching = rules.findLast(({ rule }) => rule.ignores(path))?.value ?? (isData ? DATA_CACHING : PAGE_CACHING);
    const headers = { "content-type": contentTypeOf(path), "cache-control": caching };
    const file = join(dir, path);
    const hash = createHash("sha256").update(JSON.stringify(headers));
    for await (const chunk of createReadStream(file, { signal })) hash.update(chunk as Buffer);
    local.push({
      path,
      file,
      bytes: Number(stats.size),
      headers,
      digest: hash.digest("base64url"),
      wave: waveOf(each),
    });
  });
  return local.sort((a, b) => a.wave - b.wave || (a.path < b.path ? -1 : 1));
}
