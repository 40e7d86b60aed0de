import { type BigIntStats, existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join, posix, relative, resolve } from "node:path";
import { TsdbtError } from "../../errors/error.ts";
import { isInside } from "../../manifest/files.ts";
import type { Project, Site, SitePart } from "../../manifest/project.ts";
import { exportsOf } from "../run-exports.ts";

/** Hidden files may hold secrets, and sources are of no use to a browser. */
const LEFT_OUT = /^\.(?!well-known$|nojekyll$)|^(node_modules|Thumbs\.db)$|\.[cm]?tsx?$|~$/;
const TYPESCRIPT_TAG = /<script\b[^>]*\ssrc=["']?([^"'\s>]+\.tsx?)["'\s>]/i;

export interface SiteFile {
  /** Within the site, with `/`. */
  readonly path: string;
  /** Absolute. */
  readonly source: string;
  readonly stats: BigIntStats;
  readonly isData: boolean;
}

export function sitesDirOf(targetDir: string): string {
  return join(targetDir, "sites");
}

export function isHtml(path: string): boolean {
  return /\.html?$/i.test(path);
}

function refusal({ location }: SitePart, message: string, hint: string): TsdbtError {
  return new TsdbtError("project", message, { location, hint });
}

function filesOf(project: Project, part: SitePart, isData: boolean): SiteFile[] {
  const root = resolve(project.dir, part.from);
  const top = statSync(root, { bigint: true, throwIfNoEntry: false });
  if (top === undefined)
    throw refusal(part, `${part.from} does not exist.`, "Check the path. If a bundler writes it, run that first.");
  if (top.isFile()) return [{ path: part.to || basename(root), source: root, stats: top, isData }];

  const files: SiteFile[] = [];
  function walk(dir: string, prefix: string, ancestors: readonly string[]): void {
    for (const entry of readdirSync(dir, { withFileTypes: true })) {
      if (LEFT_OUT.test(entry.name)) continue;
      const [source, path] = [join(dir, entry.name), prefix + entry.name];
      const shown = posix.join(part.from, path);
      if (/[\p{Cc}\\]/u.test(path))
        throw refusal(part, `${JSON.stringify(shown)} cannot be part of an address.`, "Rename it.");
      const stats = statSync(source, { bigint: true });
      const real = entry.isSymbolicLink() || stats.isDirectory() ? realpathSync(source) : source;
      if (entry.isSymbolicLink() && (!isInside(ancestors[0] as string, real) || ancestors.includes(real))) {
        const hint = "To publish what it points to, list that under `pages`.";
        throw refusal(part, `${shown} is a link that leads out of ${part.from}, or in a circle.`, hint);
      }
      if (stats.isDirectory()) walk(source, `${path}/`, [...ancestors, real]);
      else if (stats.isFile()) files.push({ path: posix.join(part.to, path), source, stats, isData });
    }
  }
  walk(root, "", [realpathSync(root)]);
  return files;
}

function pagesOf(project: Project, part: SitePart): SiteFile[] {
  const root = resolve(project.dir, part.from);
  // The folder may be a link, and so may the project's.
  const roots = [root];
  if (existsSync(root)) roots.push(resolve(project.dir, relative(realpathSync(project.dir), realpathSync(root))));
  const holds = (path: string): boolean => roots.some((each) => isInside(each, path));
  const overlaps = (path: string): boolean => holds(path) || roots.some((each) => isInside(path, each));
  if (holds(project.dir) || overlaps(sitesDirOf(project.targetDir)))
    throw refusal(part, `${part.from} holds the project's own files.`, "Keep the pages in a folder of their own.");
  // As a page it would reach the site whatever its tests said.
  const inner = exportsOf(project).find(({ settings }) => overlaps(join(project.dir, settings.path)));
  if (inner) {
    const hint = "Write the export elsewhere, and list it under the site's `exports`.";
    throw refusal(part, `${part.from} overlaps the export '${inner.name}'.`, hint);
  }
  const files = filesOf(project, part, false);
  if (files.length === 0)
    throw refusal(part, `${part.from} holds no pages.`, "If a bundler writes them, run that first.");
  for (const { path, source } of files.filter((file) => isHtml(file.path))) {
    const script = TYPESCRIPT_TAG.exec(readFileSync(source, "utf8"))?.[1];
    const hint = "Bundle it to JavaScript, add the bundler's folder to `pages`, and load the bundle.";
    if (script) throw refusal(part, `${path} loads ${script}, which a browser cannot run.`, hint);
  }
  return files;
}

/** Every file of a site, by path. */
export function listSiteFiles(project: Project, site: Site): SiteFile[] {
  const parts = [
    ...site.pages.map((part) => ({ part, files: pagesOf(project, part) })),
    ...site.exports.map((part) => ({ part, files: filesOf(project, part, true) })),
  ];
  // Letter case is ignored, as it is on some file systems.
  const taken = new Map<string, { readonly from: string; readonly isFolder: boolean }>();
  for (const { part, files } of parts) {
    for (const { path } of files) {
      for (let place = path; place !== "."; place = posix.dirname(place)) {
        const isFolder = place !== path;
        const other = taken.get(place.toLowerCase());
        if (other?.isFolder && isFolder) break;
        if (other)
          throw refusal(part, `Both ${other.from} and ${part.from} give ${place}.`, "Place one elsewhere with `to`.");
        taken.set(place.toLowerCase(), { from: part.from, isFolder });
      }
    }
  }
  return parts.flatMap(({ files }) => files).sort((a, b) => (a.path < b.path ? -1 : 1));
}
