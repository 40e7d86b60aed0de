import { TsdbtError } from "../../errors/error.ts";
import type { ExportJob, Written } from "../job.ts";
import { Bytes } from "../output/bytes.ts";
import { writeFile } from "../output/file.ts";
import { withRoom, withSpool } from "../output/spool.ts";
import { type Column, type Kind, textOf } from "../read/columns.ts";
import { readRows, type Row } from "../read/copy.ts";
import { readCrs, reprojected, simpleShapeOf } from "../read/shapes.ts";
import { beyondDouble, fitColumns, type Misfit } from "../read/survey.ts";
import { addShape, emptyBox, isEmpty, readShape, type Shape, wkbOf } from "../read/wkb.ts";
import { FlatBuffer } from "./flatbuffer.ts";
import { packTree } from "./flatgeobuf-index.ts";
import { encodeFeature, encodeHeader } from "./flatgeobuf-tables.ts";

const SPOOL_MB = 112;
const MAGIC = Buffer.from("fgb\x03fgb\x00", "latin1");

/** FlatGeobuf's column types. Those below `STRING` have a fixed size. */
const STRING = 11;
const TYPES: Partial<Record<Kind, number>> = {
  boolean: 2,
  integer: 5,
  bigint: 7,
  real: 9,
  double: 10,
  decimal: 10,
  json: 12,
  array: 12,
  date: 13,
  timestamp: 13,
  timestamptz: 13,
  bytes: 14,
};

const typeOf = ({ kind }: Column): number => TYPES[kind] ?? STRING;

function valueSql(column: Column): string {
  if (column.kind === "decimal") return `${column.sql}::float8`;
  return typeOf(column) < STRING || column.kind === "bytes" ? column.sql : textOf(column);
}

function misfitOf(column: Column): Misfit | undefined {
  const { kind, sql } = column;
  if (TYPES[kind] !== TYPES.date) return beyondDouble(column);
  return { when: `${sql} < '0001-01-01' or ${sql} >= '10000-01-01'`, why: "it has values outside the years 1 to 9999" };
}

function writeProperties({ bytes, starts, lengths }: Row, types: readonly number[], out: Bytes): void {
  out.length = 0;
  for (let index = 0; index < types.length; index++) {
    const start = starts[index] as number;
    const length = lengths[index] as number;
    if (length < 0) continue;
    out.uint16(index);
    if ((types[index] as number) >= STRING) {
      out.uint32(length);
      out.copy(bytes, start, start + length);
    } else {
      // Postgres sends numbers big-endian.
      const last = out.extend(length) + length - 1;
      for (let at = 0; at < length; at++) out.buffer[last - at] = bytes[start + at] as number;
    }
  }
}

export function writeFlatGeobuf(job: ExportJob): Promise<Written> {
  const { node } = job;
  const main = job.shape as Column;
  return withSpool(job.draft, SPOOL_MB, async (spool) => {
    const crs = await readCrs(job, main);
    const { columns, notes } = await fitColumns(job, misfitOf);
    const types = columns.map(typeOf);
    const out = new FlatBuffer();
    const properties = new Bytes();
    let boxes = new Float64Array(1024);
    let first: Shape | undefined;
    let hasOneType = true;

    const { srid } = node.settings;
    const values = [...columns.map((column) => valueSql(reprojected(column, srid))), wkbOf(simpleShapeOf(main, srid))];
    const rows = await readRows(job, values, (row) => {
      const read =
        row.lengths[types.length] === -1 ? undefined : readShape(row.data, row.starts[types.length] as number);
      const shape = read && isEmpty(read) ? undefined : read;
      // A row without a shape keeps an empty box, which no search meets.
      const box = emptyBox();
      if (shape) {
        first ??= shape;
        hasOneType &&= shape.type === first.type;
        if (shape.hasZ !== first.hasZ || shape.hasM !== first.hasM) {
          throw new TsdbtError(
            "data",
            `Only some shapes of '${main.name}' have Z or M, and FlatGeobuf needs all alike.`,
            {
              hint: "Use st_force2d or st_force3d in the model.",
            },
          );
        }
        addShape(box, row.data, shape);
      }
      writeProperties(row, types, properties);
      const at = spool.add(encodeFeature(out, row.data, shape, properties)) * 4;
      boxes = withRoom(boxes, at + 4);
      for (let side = 0; side < 4; side++) boxes[at + side] = box[side] as number;
    });

    const { order, bounds, nodes } = packTree(boxes, spool);
    await writeFile(job.draft, (append) => {
      append(MAGIC);
      append(
        encodeHeader({
          name: node.settings.layer,
          description: node.description,
          bounds: first && bounds,
          geometryType: first && hasOneType ? first.type : 0,
          hasZ: first?.hasZ ?? false,
          hasM: first?.hasM ?? false,
          columns: columns.map((column) => ({ name: column.name, type: typeOf(column) })),
          count: rows,
          crs,
        }),
      );
      append(nodes);
      for (const feature of order) append(spool.read(feature));
    });
    return { rows, notes };
  });
}
