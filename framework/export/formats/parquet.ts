import { compress, init } from "@bokuweb/zstd-wasm";
import { ByteWriter, type KeyValue, ParquetWriter } from "hyparquet-writer";
import { GEOMETRY_TYPES } from "../../extract/geometry/wkb-writer.ts";
import type { ExportJob, Written } from "../job.ts";
import { dataOf } from "../output/bytes.ts";
import { writeFile } from "../output/file.ts";
import type { Column } from "../read/columns.ts";
import { readRows } from "../read/copy.ts";
import { readCrs, simpleShapeOf } from "../read/shapes.ts";
import { addShape, emptyBox, readShape, wkbOf } from "../read/wkb.ts";
import { type Field, parquetFields } from "./parquet-fields.ts";
import { toProjJson } from "./projjson.ts";

/** A row group is held in memory, so it ends at whichever comes first. */
const GROUP_VALUES = 500_000;
const GROUP_BYTES = 24 << 20;
const ZSTD_LEVEL = 3;

let zstdLoaded: Promise<void> | undefined;

interface GeometryField extends Field {
  /** The column's GeoParquet metadata, once all its values are read. */
  readonly describe: () => object;
}

async function geometryField(job: ExportJob, column: Column): Promise<GeometryField> {
  const found = await readCrs(job, column);
  const crs = found ? toProjJson(found) : null;
  const types = new Set<string>();
  const box = emptyBox();
  let hasM = false;
  return {
    schema: [{ name: column.name, type: "BYTE_ARRAY", repetition_type: "OPTIONAL" }],
    sql: wkbOf(simpleShapeOf(column, job.node.settings.srid)),
    decode(bytes, start, end) {
      const wkb = bytes.subarray(start, end);
      const data = dataOf(wkb);
      const shape = readShape(data, 0);
      types.add(`${GEOMETRY_TYPES[shape.type - 1]}${shape.hasZ ? " Z" : ""}`);
      hasM ||= shape.hasM;
      addShape(box, data, shape);
      return wkb;
    },
    describe: () => ({
      encoding: "WKB",
      // GeoParquet has no names for shapes with M, and an empty list says that the types are not known.
      geometry_types: hasM ? [] : [...types].sort(),
      crs,
      bbox: box.every(Number.isFinite) ? box : undefined,
    }),
  };
}

export async function writeParquet(job: ExportJob): Promise<Written> {
  await (zstdLoaded ??= init());
  const geometries = new Map<string, GeometryField>();
  for (const column of job.columns) {
    if (column.kind === "geometry") geometries.set(column.name, await geometryField(job, column));
  }
  const { fields, notes } = await parquetFields(job, geometries);
  const out = new ByteWriter();
  const kvMetadata: KeyValue[] = [];
  const writer = new ParquetWriter({
    writer: out,
    schema: [{ name: "schema", num_children: fields.length }, ...fields.flatMap(({ schema }) => schema)],
    codec: "ZSTD",
    compressors: { ZSTD: (bytes) => compress(bytes, ZSTD_LEVEL) },
    kvMetadata,
    createdBy: "tsdbt",
  });

  return writeFile(job.draft, async (append) => {
    let group = fields.map((): unknown[] => []);
    let groupRows = 0;
    let groupBytes = 0;
    function writeGroup(): void {
      const columnData = job.columns.map(({ name, kind, elementKind }, index) => ({
        name,
        data: group[index] as unknown[],
        statistics: !geometries.has(name),
        // A dictionary would take -0 for 0, and shapes seldom repeat.
        encoding: ["real", "double", "geometry"].includes(elementKind ?? kind) ? ("PLAIN" as const) : undefined,
      }));
      if (groupRows > 0) void writer.write({ columnData, rowGroupSize: groupRows });
      append(out.getBytes());
      out.index = groupRows = groupBytes = 0;
      group = fields.map(() => []);
    }
    const rows = await readRows(
      job,
      fields.map(({ sql }) => sql),
      ({ bytes, starts, lengths }) => {
        for (let index = 0; index < fields.length; index++) {
          const start = starts[index] as number;
          const length = lengths[index] as number;
          group[index]?.push(length < 0 ? null : fields[index]?.decode(bytes, start, start + length));
          groupBytes += length + 4;
        }
        if (++groupRows * fields.length >= GROUP_VALUES || groupBytes >= GROUP_BYTES) writeGroup();
      },
    );
    writeGroup();
    if (job.shape) {
      const columns = Object.fromEntries([...geometries].map(([name, field]) => [name, field.describe()]));
      kvMetadata.push({
        key: "geo",
        value: JSON.stringify({ version: "1.1.0", primary_column: job.shape.name, columns }),
      });
    }
    await writer.finish();
    append(out.getBytes());
    return { rows, notes };
  });
}
