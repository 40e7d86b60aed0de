import { TsdbtError } from "../../../errors/error.ts";
import { sridFromWkt } from "../../geometry/crs.ts";
import { dimensionsOf, dimensionsOfWkb, type Dimensions } from "../../geometry/wkb-writer.ts";
import type { Cell, Column, ReadRequest } from "../../source.ts";
import { CHUNK_BYTES, wholeOf, type Input } from "../input.ts";
import { ShapeColumn } from "../shape-column.ts";
import { chooseSrid, ColumnNames, GEOM, type Table, type TableBatch, type TableOptions } from "../table.ts";
import { encodingOfCpg } from "./code-page.ts";
import { DbfReader } from "./dbf.ts";
import { readIndex, ShpReader } from "./shp.ts";

/** By extension. A `.dbf` alone is a table without shapes. */
export type ShapefileParts = Partial<Record<"shp" | "shx" | "dbf" | "prj" | "cpg", Input>>;

export interface ShapefileOptions extends TableOptions {
  /** For a publisher whose files are known to lack a `.cpg` or `.prj`. */
  readonly defaults?: { readonly encoding: string; readonly srid: number };
}

interface Shapes {
  readonly geom: Column;
  open(): Promise<ShpReader>;
  follow(): ShapeColumn;
}

const BATCH_ROWS = 2000;

export async function openShapefile(parts: ShapefileParts, options: ShapefileOptions): Promise<Table> {
  const { shp, dbf, cpg } = parts;
  if (!shp && parts.shx) {
    throw new TsdbtError("data", "The shapefile's .shp is missing.", { location: { file: parts.shx.name } });
  }
  const encoding = options.encoding ?? (cpg && encodingOfCpg(await textOf(cpg))) ?? options.defaults?.encoding;
  const shapes = shp && (await describeShapes(shp, parts, options));
  if (shp && !dbf) options.warn(`${shp.name} has no .dbf beside it, so only its shapes are loaded.`);
  const header = dbf && (await DbfReader.open(dbf, encoding));
  await header?.close();
  const names = new ColumnNames(shapes ? [GEOM] : []);
  const attributes = (header?.fields ?? []).map(({ name, type }): Column => ({ ...names.claim(name), type }));

  async function* read(request: ReadRequest): AsyncGenerator<TableBatch> {
    const wanted = request.columns.filter((column) => column !== shapes?.geom);
    const shape = wanted.length < request.columns.length || !dbf ? shapes?.follow() : undefined;
    const records = dbf && (await DbfReader.open(dbf, encoding));
    let outlines: ShpReader | undefined;
    try {
      outlines = shape && (await shapes?.open());
      const fields = wanted.map((column) => records!.fields[attributes.indexOf(column)]!);
      const batchRows = Math.min(BATCH_ROWS, Math.ceil(CHUNK_BYTES / (records?.recordBytes ?? 1)));
      while (records ? records.remaining > 0 : !outlines?.isDone) {
        const limit = Math.min(batchRows, records?.remaining ?? Infinity);
        const geometries = await outlines?.read(limit);
        if (geometries?.length === 0) break;
        const types = fields.map((field) => field.type);
        const cells = (await records?.read(geometries?.length ?? limit, fields)) ?? geometries!.map((): Cell[] => []);
        geometries?.forEach((geometry, index) => cells[index]?.push(shape!.see(geometry)));
        fields.forEach(({ type }, index) => {
          if (type !== types[index]) request.retypeColumn(wanted[index]!.name, { type });
        });
        shape?.widen(request);
        yield { rows: cells.filter((row) => row !== undefined) };
      }
      if (shp && records && outlines && (records.remaining > 0 || !outlines.isDone)) {
        const shapeCount = outlines.isDone ? outlines.count : "more";
        throw new TsdbtError("data", `The .dbf has ${records.count} records, but the .shp has ${shapeCount} shapes.`, {
          location: { file: shp.name },
          hint: "The two are not from the same export, or one is damaged. Get them again.",
        });
      }
    } finally {
      await records?.close();
      await outlines?.close();
    }
  }
  return { description: { columns: shapes ? [...attributes, shapes.geom] : attributes }, read };
}

async function describeShapes(shp: Input, { shx, prj }: ShapefileParts, options: ShapefileOptions): Promise<Shapes> {
  const own = prj ? sridFromWkt(await textOf(prj)) : options.defaults?.srid;
  const srid = chooseSrid(own, options, shp.name, prj ? "its .prj matches no EPSG code" : "it has no .prj beside it");
  const open = async (): Promise<ShpReader> => ShpReader.open(shp, shx && (await readIndex(shx)), srid);
  const reader = await open();
  const { geometryType, hasZ, hasM } = reader.type;
  // Only shapes with Z may or may not have measures.
  let first: Dimensions | undefined = hasZ ? undefined : dimensionsOf(false, hasM);
  try {
    while (first === undefined && !reader.isDone) {
      const [shape] = await reader.read(1);
      if (shape) first = dimensionsOfWkb(shape);
    }
  } finally {
    await reader.close();
  }
  const follow = (): ShapeColumn => new ShapeColumn(geometryType, first ?? "XYZ");
  return { geom: follow().column(srid), open, follow };
}

async function textOf(input: Input): Promise<string> {
  return (await wholeOf(input)).toString();
}
