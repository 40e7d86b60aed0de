import { TsdbtError } from "../../errors/error.ts";
import { didYouMean } from "../../errors/suggest.ts";
import { compressionOf, gunzipped, zipMembers, type ZipMember } from "./compressed.ts";
import { extensionOf, type Input, type Seekable } from "./input.ts";
import type { ShapefileOptions, ShapefileParts } from "./shapefile/shapefile.ts";
import type { Table } from "./table.ts";

export const FORMATS = ["csv", "json", "jsonl", "geojson", "geojsonl", "shapefile", "xlsx"] as const;
export const SHAPEFILE_SIDECARS = ["shx", "dbf", "prj", "cpg"] as const;

export type Format = (typeof FORMATS)[number];

export interface OpenOptions extends ShapefileOptions {
  /** By default the name's extension tells. */
  readonly format?: Format | undefined;
  /** Which file of a zip to read, if it holds several. */
  readonly member?: string | undefined;
}

const EXTENSIONS: Readonly<Record<Format, readonly string[]>> = {
  csv: ["csv", "tsv", "tab", "psv", "txt"],
  json: [],
  jsonl: ["jsonl", "ndjson"],
  geojson: ["geojson", "json"],
  geojsonl: ["geojsonl", "geojsons", "geojsonseq"],
  shapefile: ["shp", "dbf"],
  xlsx: ["xlsx", "xlsm"],
};

/** These are often a zip's notes, so they are its data only if nothing else is. */
const DOUBTFUL_EXTENSIONS = new Set(["txt", "json", "dbf"]);

export function formatOf(name: string): Format | undefined {
  const extension = extensionOf(name.replace(/\.gz$/i, ""));
  return FORMATS.find((format) => EXTENSIONS[format].includes(extension));
}

/** Opens a plain, gzipped or zipped file. `beside` are the other parts of a shapefile that is not zipped. */
export async function openTable(file: Seekable, beside: readonly Input[], options: OpenOptions): Promise<Table> {
  const compression = await compressionOf(file);
  const format = options.format ?? formatOf(file.name);
  if (compression !== "zip") {
    if (extensionOf(file.name) === "zip") await zipMembers(file);
    return openFormat(format, compression === "gzip" ? gunzipped(file) : file, beside, options);
  }
  const members = await zipMembers(file);
  if (members.some(({ path }) => path === "[Content_Types].xml")) return openFormat("xlsx", file, [], options);
  const member = chooseMember(members, file.name, options);
  const siblings = members.filter(({ path }) => stemOf(path) === stemOf(member.path));
  return openFormat(options.format ?? formatOf(member.path), member, siblings, options);
}

async function openFormat(
  format: Format | undefined,
  input: Input,
  beside: readonly Input[],
  options: OpenOptions,
): Promise<Table> {
  switch (format) {
    case "csv":
      return (await import("./csv-table.ts")).openCsvTable(input, options);
    case "jsonl":
      return (await import("./jsonl.ts")).openJsonLines(input, options);
    case "json":
    case "geojson":
      return (await import("./json.ts")).openJson(input, options);
    case "geojsonl":
      return (await import("./geojson.ts")).openGeoJsonLines(input, options);
    case "xlsx":
      return (await import("./xlsx/xlsx.ts")).openXlsx(input, options);
    case "shapefile": {
      const parts: ShapefileParts = Object.fromEntries(beside.map((part) => [extensionOf(part.name), part]));
      parts[extensionOf(input.name) === "dbf" ? "dbf" : "shp"] = input;
      return (await import("./shapefile/shapefile.ts")).openShapefile(parts, options);
    }
    case undefined:
      throw new TsdbtError("project", "The file's name does not tell a format that can be read.", {
        location: { file: input.name },
        hint: `If it is one of ${FORMATS.join(", ")}, set \`format\`. For .osm.pbf, use \`type: osm\`.`,
      });
  }
}

function chooseMember(members: readonly ZipMember[], file: string, { member, format }: OpenOptions): ZipMember {
  const readable = members.filter(
    ({ path }) => formatOf(path) !== undefined && formatOf(path) === (format ?? formatOf(path)),
  );
  const likely = readable.filter(({ path }) => !DOUBTFUL_EXTENSIONS.has(extensionOf(path)));
  const choices =
    member === undefined
      ? [likely, readable, members]
      : [members.filter(({ path }) => path === member), members.filter(({ path }) => path.endsWith(`/${member}`))];
  const found = choices.find((choice) => choice.length > 0) ?? [];
  if (found.length === 1) return found[0]!;
  const paths = (found.length > 0 ? found : members).map(({ path }) => path);
  const problem = found.length > 0 ? "holds several files" : member ? `has no file named '${member}'` : "is empty";
  throw new TsdbtError("project", `The zip ${problem}.`, {
    location: { file },
    details: paths.slice(0, 20),
    hint: (member && didYouMean(member, paths)) ?? "Set `member` to the file to read.",
  });
}

function stemOf(path: string): string {
  return path.toLowerCase().replace(/\.[^./]*$/, "");
}
