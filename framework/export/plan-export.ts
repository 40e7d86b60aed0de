import type { Connection } from "../database/connection.ts";
import { quoteRelation } from "../database/quote.ts";
import { TsdbtError } from "../errors/error.ts";
import { didYouMean } from "../errors/suggest.ts";
import type { ExportFormat, ExportNode } from "../manifest/nodes.ts";
import type { Project } from "../manifest/project.ts";
import { type Column, readExportColumns } from "./read/columns.ts";
import { relationOf } from "./read/snapshot.ts";

/** What an export reads. */
export interface ExportPlan {
  readonly node: ExportNode;
  /** The quoted relation. */
  readonly from: string;
  /** In the output's order. In a format of features, these are the properties and `shape` is not among them. */
  readonly columns: readonly Column[];
  /** The main geometry column, which a format of features always has. */
  readonly shape: Column | undefined;
}

const FEATURE_FORMATS: readonly ExportFormat[] = ["geojson", "flatgeobuf", "tiles", "pmtiles"];

const isGeometry = (column: Column): boolean => column.kind === "geometry";

/** The only geometry column, or the one with the usual name. */
function obviousShape(columns: readonly Column[]): Column | undefined {
  const shapes = columns.filter(isGeometry);
  return shapes.length === 1 ? shapes[0] : shapes.find(({ name }) => name === "geom" || name === "geometry");
}

/** Settles which columns leave the database. It runs before an export is written or skipped. */
export async function planExport(connection: Connection, project: Project, node: ExportNode): Promise<ExportPlan> {
  const { settings, locate } = node;
  const from = quoteRelation(relationOf(project, node));
  const all = await readExportColumns(connection, from);
  const refuse = (message: string, path: PropertyKey[], hint: string): never => {
    throw new TsdbtError("project", message, { location: locate(path), hint });
  };
  const find = (name: string, path: PropertyKey[]): Column => {
    const names = all.map((column) => column.name);
    const hint = didYouMean(name, names) ?? `Its columns are ${names.join(", ")}.`;
    return all[names.indexOf(name)] ?? refuse(`${from} has no column '${name}'.`, path, hint);
  };

  const columns = settings.columns?.map((name, index) => find(name, ["columns", index])) ?? all;
  const named = settings.geometry === undefined ? undefined : find(settings.geometry, ["geometry"]);
  if (named && !isGeometry(named)) {
    refuse(`'${named.name}' is ${named.type}, not a geometry.`, ["geometry"], "Make it a geometry in the model.");
  }
  if (!FEATURE_FORMATS.includes(settings.format)) {
    const withNamed = named && !columns.includes(named) ? [...columns, named] : columns;
    return { node, from, columns: withNamed, shape: named ?? obviousShape(columns) ?? columns.find(isGeometry) };
  }
  const shape = named ?? obviousShape(columns) ?? obviousShape(all);
  if (shape === undefined) {
    const names = all.filter(isGeometry).map((column) => column.name);
    if (names.length > 0)
      refuse(`${from} has several geometry columns.`, ["model"], `Set \`geometry:\` to one of ${names.join(", ")}.`);
    refuse(
      `${from} has no geometry column, which ${settings.format} needs.`,
      ["format"],
      "Add one to the model, or export it as json, csv or parquet.",
    );
  }
  return { node, from, columns: columns.filter((column) => column !== shape), shape };
}
