import { posix } from "node:path";
import * as z from "zod";
import { didYouMean } from "../../errors/suggest.ts";
import { checkShape } from "../check-shape.ts";
import type { ExportNode } from "../nodes.ts";
import type { Problems } from "../problems.ts";
import type { Locate, Site } from "../project.ts";
import { renderYaml, type YamlScope } from "../render-yaml.ts";
import type { Workspace } from "../settings/workspace.ts";
import { within } from "../yaml.ts";

/** A path within a site or a bucket, without outer slashes. Empty is the root. */
export const innerPathShape = z
  .string()
  .transform((path) => path.split(/[/\\]/).filter((step) => step !== "" && step !== "."))
  .refine((steps) => steps.every((step) => !/^\.\.$|^\.tsdbt|\p{Cc}/u.test(step)), {
    error: "must be a plain path such as data/racks, without '..'",
  })
  .transform((steps) => steps.join("/"));

/** A list, or its one item, in which plain text stands for `{key: text}`. */
function partsShape<T>(key: string, item: z.ZodType<T>): z.ZodType<T[]> {
  const spellOut = (value: unknown): unknown => (typeof value === "string" ? { [key]: value } : value);
  return z.preprocess((value) => [value ?? []].flat().map(spellOut), z.array(item));
}

export const siteShape = z.strictObject({
  name: z.string().regex(/^\w[\w-]*$/, { error: "must be letters, digits, _ and -" }),
  description: z.string().nullish(),
  pages: partsShape("from", z.strictObject({ from: z.string().min(1), to: innerPathShape.default("") })).default([]),
  exports: partsShape("name", z.strictObject({ name: z.string(), to: innerPathShape.optional() })).default([]),
  prefix: innerPathShape.optional(),
  cache_control: z
    .record(z.string(), z.string().regex(/^[ -~]+$/, { error: "must be a header's value, such as max-age=60" }))
    .default({}),
});

function readSite(
  spec: z.infer<typeof siteShape>,
  locate: Locate,
  known: readonly ExportNode[],
  problems: Problems,
): Site {
  const pages = spec.pages.map(({ from, to }, index) => ({
    from: posix.normalize(from.replaceAll("\\", "/")),
    to,
    location: locate(["pages", index]),
  }));
  const exports = spec.exports.flatMap(({ name, to }, index) => {
    const location = locate(["exports", index]);
    const node = known.find((each) => each.name === name);
    if (node?.config.enabled) {
      const from = node.settings.path;
      return [{ node, from, to: to ?? `data/${posix.basename(from)}`, location }];
    }
    const names = known.map((each) => each.name);
    const hint = didYouMean(name, names) ?? "Declare it under `exports:`.";
    if (node) problems.error(`The export '${name}' is disabled.`, location, "Enable it, or take it out of the site.");
    else problems.error(`There is no export '${name}'.`, location, hint);
    return [];
  });
  const { name, prefix = name, cache_control: cacheControl } = spec;
  const location = locate(["name"]);
  if (spec.pages.length + spec.exports.length === 0)
    problems.error(`The site '${name}' has neither \`pages\` nor \`exports\`.`, location);
  return { name, location, pages, exports, prefix, cacheControl };
}

/** The root project's `sites:` list. Its folders need not exist yet, since a bundler may write them later. */
export function readSites({ root, problems }: Workspace, exports: readonly ExportNode[], scope: YamlScope): Site[] {
  const sites = (root.spec.sites ?? []).flatMap((value, index) => {
    const locate = within(root.file.locate, "sites", index);
    const rendered = renderYaml({ value, locate }, scope, problems);
    const spec = rendered && checkShape(siteShape, rendered, { problems, unknownKeys: "error", label: "A site" });
    return spec ? [readSite(spec, locate, exports, problems)] : [];
  });
  for (const [index, { name, prefix, location }] of sites.entries()) {
    const earlier = sites.slice(0, index);
    if (earlier.some((other) => other.name.toLowerCase() === name.toLowerCase()))
      problems.error(`Two sites are named '${name}'.`, location);
    else if (earlier.some((other) => other.prefix === prefix))
      problems.error(`Two sites have the prefix '${prefix}'.`, location, "Give each a folder of its own.");
  }
  return sites;
}
