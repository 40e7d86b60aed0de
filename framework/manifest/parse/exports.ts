import { posix, win32 } from "node:path";
import * as z from "zod";
import { refToDict, sourceToList } from "../artifact/calls.ts";
import { checkShape, dictShape, textsShape, wholeNumberShape } from "../check-shape.ts";
import type { ExportFormat, ExportNode, ExportSettings } from "../nodes.ts";
import { distinct, listOf } from "../plain-data.ts";
import type { Problems } from "../problems.ts";
import type { Locate } from "../project.ts";
import { splitCalls } from "../relation-call.ts";
import { renderYaml, type YamlScope } from "../render-yaml.ts";
import type { Workspace } from "../settings/workspace.ts";
import { within } from "../yaml.ts";
import type { Linker } from "./linker.ts";

const MAX_ZOOM = 22;
const TILE_KEYS = ["geometry", "layer", "minzoom", "maxzoom", "max_tile_kb"] as const;
const FORMAT_KEYS = [...TILE_KEYS, "srid", "precision"] as const;

const FORMATS: Readonly<Record<ExportFormat, { ending: string; keys: readonly (typeof FORMAT_KEYS)[number][] }>> = {
  parquet: { ending: ".parquet", keys: ["geometry", "srid"] },
  csv: { ending: ".csv", keys: ["srid"] },
  json: { ending: ".json", keys: ["precision"] },
  jsonl: { ending: ".jsonl", keys: ["precision"] },
  geojson: { ending: ".geojson", keys: ["geometry", "precision"] },
  flatgeobuf: { ending: ".fgb", keys: ["geometry", "srid", "layer"] },
  tiles: { ending: "", keys: TILE_KEYS },
  pmtiles: { ending: ".pmtiles", keys: TILE_KEYS },
};

const wholeNumber = (least: number, most: number): z.ZodOptional<z.ZodType<number>> =>
  wholeNumberShape.pipe(z.number().min(least).max(most)).optional();

export const exportShape = z.strictObject({
  name: z.string().regex(/^\w[\w-]*$/, { error: "must be letters, digits, _ and -" }),
  model: z.string().min(1),
  format: z.enum(Object.keys(FORMATS) as ExportFormat[]),
  path: z.string().min(1).optional(),
  columns: z.array(z.string()).min(1).optional(),
  geometry: z.string().optional(),
  srid: wholeNumber(1, 998_999),
  precision: wholeNumber(0, 15),
  layer: z.string().min(1).optional(),
  minzoom: wholeNumber(0, MAX_ZOOM),
  maxzoom: wholeNumber(0, MAX_ZOOM),
  max_tile_kb: wholeNumber(1, 100_000),
  description: z.string().nullish(),
  tags: textsShape.optional(),
  meta: dictShape.optional(),
  enabled: z.boolean().optional(),
});

type ExportSpec = z.infer<typeof exportShape>;

function pathOf({ name, format, path }: ExportSpec, locate: Locate, problems: Problems): string {
  const written = path ?? `exports/${name}${FORMATS[format].ending}`;
  const normal = posix.normalize(written.replaceAll("\\", "/"));
  const [first = ""] = normal.toLowerCase().split("/");
  const refuse = (why: string): void =>
    problems.error(`The path '${written}' ${why}.`, locate(["path"]), `Try exports/${name}${FORMATS[format].ending}.`);
  if (win32.isAbsolute(written) || /^([a-z]:|~$|\.\.?$)/.test(first))
    refuse("is not a relative one inside the project");
  else if ([".git", ".tsdbt"].includes(first)) refuse(`is inside ${first}, which is not for exports`);
  else if (/[{}\0]/.test(normal)) refuse("holds a placeholder, but must name one file or folder");
  else if (format !== "tiles" && normal.endsWith("/")) refuse(`is a folder, and ${format} is one file`);
  return normal.replace(/\/$/, "");
}

function settingsOf(spec: ExportSpec, locate: Locate, problems: Problems): ExportSettings {
  const { format, columns, geometry, srid, precision = 7, layer = spec.name, max_tile_kb: maxTileKb = 500 } = spec;
  const { minzoom = 0, maxzoom = Math.max(minzoom, 14) } = spec;
  for (const key of FORMAT_KEYS) {
    if (spec[key] === undefined || FORMATS[format].keys.includes(key)) continue;
    const formats = Object.entries(FORMATS).flatMap(([name, { keys }]) => (keys.includes(key) ? [name] : []));
    problems.error(`'${key}' does not apply to ${format}.`, locate([key], "key"), `It is for ${formats.join(", ")}.`);
  }
  if (minzoom > maxzoom) problems.error(`'minzoom' is above 'maxzoom'.`, locate(["minzoom"]));
  for (const [index, name] of (columns ?? []).entries()) {
    if (columns?.indexOf(name) !== index) problems.error(`'${name}' is listed twice.`, locate(["columns", index]));
  }
  const path = pathOf(spec, locate, problems);
  return { format, path, columns, geometry, srid, precision, layer, minzoom, maxzoom, maxTileKb };
}

function readExport({ root, problems }: Workspace, linker: Linker, spec: ExportSpec, locate: Locate): ExportNode {
  const { name, model, enabled = true } = spec;
  const location = locate(["name"]);
  const settings = settingsOf(spec, locate, problems);
  const tags = distinct(listOf(spec.tags));
  const call = model.includes("(")
    ? linker.readCall(model, locate(["model"]))
    : { name: model, location: locate(["model"]) };
  const { refs, sources } = splitCalls(call ? [call] : []);
  const node: ExportNode = {
    resourceType: "export",
    uniqueId: `export.${root.name}.${name}`,
    name,
    packageName: root.name,
    fqn: [root.name, name],
    path: location.file,
    originalFilePath: location.file,
    location,
    description: spec.description ?? "",
    tags,
    dependsOn: [],
    config: { enabled, tags, meta: { ...spec.meta, tsdbt_export: settings } },
    unrenderedConfig: { meta: { tsdbt_export: settings } },
    // dbt's artifacts have no such kind of node, so there it is an exposure.
    properties: {
      resource_type: "exposure",
      type: "application",
      owner: { email: null, name: root.name },
      label: null,
      maturity: null,
      url: null,
      refs: refs.map(refToDict),
      sources: sources.map(sourceToList),
      metrics: [],
    },
    settings,
    locate,
  };
  const parentId = enabled && call ? linker.resolve(node, call) : undefined;
  const parent = linker.catalog.nodes.get(parentId ?? "");
  if (parent?.config.materialized === "ephemeral") {
    problems.error(`'${model}' is ephemeral, so it has no rows to export.`, locate(["model"]), "Make it a view.");
  }
  return { ...node, dependsOn: listOf(parentId) };
}

/** Letter case is ignored, as it is on some file systems. */
function checkPathsApart(nodes: readonly ExportNode[], problems: Problems): void {
  const folders = nodes.map(({ settings }) => `${settings.path.toLowerCase()}/`);
  for (const [index, own] of folders.entries()) {
    const first = folders.findIndex((other) => own.startsWith(other) || other.startsWith(own));
    const [node, other] = [nodes[index], nodes[first]] as [ExportNode, ExportNode];
    if (node.name === other.name) continue;
    const message = `The path of '${node.name}' overlaps ${other.settings.path}, which '${other.name}' writes.`;
    problems.error(message, node.locate(["path"]), "Give each export a file or folder of its own.");
  }
}

/** The root project's `exports:` list, as nodes. */
export function readExports(workspace: Workspace, linker: Linker, scope: YamlScope): ExportNode[] {
  const { root, problems } = workspace;
  const nodes = (root.spec.exports ?? []).flatMap((value, index) => {
    const locate = within(root.file.locate, "exports", index);
    const rendered = renderYaml({ value, locate }, scope, problems);
    const spec = rendered && checkShape(exportShape, rendered, { problems, unknownKeys: "error", label: "An export" });
    return spec ? [readExport(workspace, linker, spec, locate)] : [];
  });
  checkPathsApart(
    nodes.filter(({ config }) => config.enabled),
    problems,
  );
  return nodes;
}
