import { type BigIntStats, constants, existsSync, lstatSync, mkdirSync, readdirSync } from "node:fs";
import { readFileSync, writeFileSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { digestOf } from "../../build/proofs/proof.ts";
import type { Invocation } from "../../invocation.ts";
import type { Project, Site } from "../../manifest/project.ts";
import { replace, tidy } from "../output/replace.ts";
import { inParallel } from "./in-parallel.ts";
import { listSiteFiles, type SiteFile, sitesDirOf } from "./site-files.ts";

export interface AssembledSite {
  readonly site: Site;
  /** Absolute. */
  readonly dir: string;
  readonly files: readonly SiteFile[];
  readonly isUnchanged: boolean;
}

function stampOf(stats: BigIntStats): string {
  return `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`;
}

/** Changes with any edit to what went in, or to what came out. */
function proofOf(files: readonly SiteFile[], dir: string): string {
  const inputs = files.map(({ path, stats }) => [path, stampOf(stats)]);
  const outputs = readdirSync(dir, { recursive: true, encoding: "utf8" })
    .sort()
    .map((path) => [path, stampOf(lstatSync(join(dir, path), { bigint: true }))]);
  return digestOf(JSON.stringify([inputs, outputs]));
}

/** Copies a site's pages and exports aside, then renames them into place. Use it under `withExportLock`. */
export async function assembleSite(project: Project, invocation: Invocation, site: Site): Promise<AssembledSite> {
  const parent = sitesDirOf(project.targetDir);
  const dir = join(parent, site.name);
  const aside = (role: string): string => join(parent, `.${site.name}.${role}`);
  const [draft, previous, proof] = [aside("draft"), aside("previous"), aside("proof")];
  const places = { path: dir, draft, previous };
  tidy(places);
  const files = listSiteFiles(project, site);
  const mayBeProven = !invocation.flags.force && existsSync(dir) && existsSync(proof);
  if (mayBeProven && readFileSync(proof, "utf8") === proofOf(files, dir))
    return { site, dir, files, isUnchanged: true };
  try {
    for (const folder of new Set([".", ...files.map(({ path }) => dirname(path))]))
      mkdirSync(join(draft, folder), { recursive: true });
    await inParallel(files, invocation.signal, ({ source, path }) =>
      copyFile(source, join(draft, path), constants.COPYFILE_FICLONE),
    );
    await replace(places);
    writeFileSync(proof, proofOf(files, dir));
  } finally {
    tidy(places);
  }
  return { site, dir, files, isUnchanged: false };
}
