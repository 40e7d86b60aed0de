import type { Bytes } from "../output/bytes.ts";
import type { Crs } from "../read/shapes.ts";
import { type Box, MULTI_POINT, type Shape } from "../read/wkb.ts";
import { ABSENT, FlatBuffer } from "./flatbuffer.ts";
import { NODE_CHILDREN } from "./flatgeobuf-index.ts";

// The places of the fields in FlatGeobuf's header.fbs and feature.fbs.
const HEADER = {
  name: 0,
  envelope: 1,
  geometryType: 2,
  hasZ: 3,
  hasM: 4,
  columns: 7,
  count: 8,
  nodeSize: 9,
  crs: 10,
  description: 12,
};
const COLUMN = { name: 0, type: 1 };
const CRS = { org: 0, code: 1, wkt: 4 };
const GEOMETRY = { ends: 0, xy: 1, z: 2, m: 3, type: 6, parts: 7 };
const FEATURE = { geometry: 0, properties: 1 };

export interface Header {
  readonly name: string;
  readonly description: string;
  readonly bounds: Box | undefined;
  /** 0 if the features differ. */
  readonly geometryType: number;
  readonly hasZ: boolean;
  readonly hasM: boolean;
  readonly columns: readonly { readonly name: string; readonly type: number }[];
  readonly count: number;
  readonly crs: Crs | undefined;
}

/** Writes `count` numbers of each vertex, from its byte `first` on. */
function writeCoordinates(
  out: FlatBuffer,
  from: number,
  wkb: DataView,
  shape: Shape,
  first: number,
  count: number,
): void {
  if (from === ABSENT) return;
  const { paths, stride } = shape;
  let vertices = 0;
  for (const path of paths) vertices += path.count;
  let to = out.vector(from, vertices * count, 8);
  const { data } = out;
  for (const path of paths) {
    for (let at = path.start + first, end = at + path.count * stride; at < end; at += stride, to += count * 8) {
      data.setFloat64(to, wkb.getFloat64(at, true), true);
      if (count === 2) data.setFloat64(to + 8, wkb.getFloat64(at + 8, true), true);
    }
  }
}

function writeGeometry(out: FlatBuffer, from: number, wkb: DataView, shape: Shape): void {
  const { type, paths, parts, hasZ, hasM, stride } = shape;
  out.table(from, GEOMETRY.parts + 1);
  const ends = out.offset(GEOMETRY.ends, paths.length > 1 && type !== MULTI_POINT);
  const xy = out.offset(GEOMETRY.xy, paths.length > 0);
  const z = out.offset(GEOMETRY.z, paths.length > 0 && hasZ);
  const m = out.offset(GEOMETRY.m, paths.length > 0 && hasM);
  const members = out.offset(GEOMETRY.parts, parts.length > 0);
  out.scalar(GEOMETRY.type, 1, type);
  if (ends !== ABSENT) {
    const at = out.vector(ends, paths.length, 4);
    let end = 0;
    for (const [index, { count }] of paths.entries()) out.data.setUint32(at + index * 4, (end += count), true);
  }
  writeCoordinates(out, xy, wkb, shape, 0, 2);
  writeCoordinates(out, z, wkb, shape, 16, 1);
  writeCoordinates(out, m, wkb, shape, stride - 8, 1);
  if (members === ABSENT) return;
  const at = out.vector(members, parts.length, 4);
  for (const [index, part] of parts.entries()) writeGeometry(out, at + index * 4, wkb, part);
}

/** Valid until `out` is used again. */
export function encodeFeature(out: FlatBuffer, wkb: DataView, shape: Shape | undefined, properties: Bytes): Buffer {
  out.table(out.begin(), FEATURE.properties + 1);
  const geometry = out.offset(FEATURE.geometry, shape !== undefined);
  const values = out.offset(FEATURE.properties, properties.length > 0);
  if (shape) writeGeometry(out, geometry, wkb, shape);
  if (values !== ABSENT) out.put(out.vector(values, properties.length, 1), properties.buffer, 0, properties.length);
  return out.finish();
}

function writeCrs(out: FlatBuffer, from: number, { authority, code, wkt }: Crs): void {
  out.table(from, CRS.wkt + 1);
  const org = out.offset(CRS.org, authority !== null);
  const definition = out.offset(CRS.wkt, wkt !== null);
  out.scalar(CRS.code, 4, code ?? 0);
  out.string(org, authority ?? "");
  out.string(definition, wkt ?? "");
}

export function encodeHeader(header: Header): Buffer {
  const out = new FlatBuffer();
  out.table(out.begin(), HEADER.description + 1);
  out.scalar(HEADER.count, 8, header.count);
  const name = out.offset(HEADER.name);
  const description = out.offset(HEADER.description, header.description !== "");
  const envelope = out.offset(HEADER.envelope, header.bounds !== undefined);
  const columns = out.offset(HEADER.columns);
  const crs = out.offset(HEADER.crs, header.crs !== undefined);
  out.scalar(HEADER.nodeSize, 2, header.count > 0 ? NODE_CHILDREN : 0);
  out.scalar(HEADER.geometryType, 1, header.geometryType);
  out.scalar(HEADER.hasZ, 1, Number(header.hasZ));
  out.scalar(HEADER.hasM, 1, Number(header.hasM));

  out.string(name, header.name);
  out.string(description, header.description);
  if (header.crs) writeCrs(out, crs, header.crs);
  if (header.bounds) {
    const at = out.vector(envelope, 4, 8);
    for (const [index, side] of header.bounds.entries()) out.data.setFloat64(at + index * 8, side, true);
  }
  const at = out.vector(columns, header.columns.length, 4);
  for (const [index, column] of header.columns.entries()) {
    out.table(at + index * 4, COLUMN.type + 1);
    const text = out.offset(COLUMN.name);
    out.scalar(COLUMN.type, 1, column.type);
    out.string(text, column.name);
  }
  return out.finish();
}
