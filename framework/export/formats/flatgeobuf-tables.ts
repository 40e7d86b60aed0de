import { Builder } from "flatbuffers";
import { Bytes } from "../output/bytes.ts";
import type { Crs } from "../read/shapes.ts";
import { type Box, MULTI_POINT, type Shape } from "../read/wkb.ts";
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

/** Gives FlatGeobuf's two messages, with their size in front. Each is valid until the next. */
export class FlatGeobufEncoder {
  readonly #builder = new Builder(1 << 16);
  readonly #numbers = new Bytes();

  feature(wkb: Buffer, shape: Shape | undefined, properties: Buffer): Uint8Array {
    const builder = this.#builder;
    builder.clear();
    const geometry = shape ? this.#geometry(wkb, shape) : 0;
    const values = properties.length > 0 ? builder.createByteVector(properties) : 0;
    builder.startObject(FEATURE.properties + 1);
    builder.addFieldOffset(FEATURE.geometry, geometry, 0);
    builder.addFieldOffset(FEATURE.properties, values, 0);
    return this.#finish();
  }

  header(header: Header): Uint8Array {
    const builder = this.#builder;
    builder.clear();
    const columns = this.#tables(
      header.columns.map(({ name, type }) => {
        const text = builder.createString(name);
        builder.startObject(COLUMN.type + 1);
        builder.addFieldOffset(COLUMN.name, text, 0);
        builder.addFieldInt8(COLUMN.type, type, 0);
        return builder.endObject();
      }),
    );
    for (const side of header.bounds ?? []) this.#numbers.double(side);
    const envelope = this.#takeNumbers(8);
    const crs = header.crs ? this.#crs(header.crs) : 0;
    const name = builder.createString(header.name);
    const description = builder.createString(header.description || null);
    builder.startObject(HEADER.description + 1);
    builder.addFieldInt64(HEADER.count, BigInt(header.count), 0n);
    builder.addFieldOffset(HEADER.name, name, 0);
    builder.addFieldOffset(HEADER.envelope, envelope, 0);
    builder.addFieldOffset(HEADER.columns, columns, 0);
    builder.addFieldOffset(HEADER.crs, crs, 0);
    builder.addFieldOffset(HEADER.description, description, 0);
    builder.addFieldInt16(HEADER.nodeSize, header.count > 0 ? NODE_CHILDREN : 0, NODE_CHILDREN);
    builder.addFieldInt8(HEADER.geometryType, header.geometryType, 0);
    builder.addFieldInt8(HEADER.hasZ, Number(header.hasZ), 0);
    builder.addFieldInt8(HEADER.hasM, Number(header.hasM), 0);
    return this.#finish();
  }

  #finish(): Uint8Array {
    this.#builder.finishSizePrefixed(this.#builder.endObject());
    return this.#builder.asUint8Array();
  }

  #crs({ authority, code, wkt }: Crs): number {
    const builder = this.#builder;
    const [org, definition] = [builder.createString(authority), builder.createString(wkt)];
    builder.startObject(CRS.wkt + 1);
    builder.addFieldOffset(CRS.org, org, 0);
    builder.addFieldInt32(CRS.code, code ?? 0, 0);
    builder.addFieldOffset(CRS.wkt, definition, 0);
    return builder.endObject();
  }

  #geometry(wkb: Buffer, shape: Shape): number {
    const builder = this.#builder;
    const { type, paths, hasZ, hasM, stride } = shape;
    const parts = shape.parts.length > 0 ? this.#tables(shape.parts.map((part) => this.#geometry(wkb, part))) : 0;
    const xy = this.#coordinates(wkb, shape, 0, 16);
    const z = hasZ ? this.#coordinates(wkb, shape, 16, 8) : 0;
    const m = hasM ? this.#coordinates(wkb, shape, stride - 8, 8) : 0;
    if (paths.length > 1 && type !== MULTI_POINT) {
      let end = 0;
      for (const { count } of paths) this.#numbers.uint32((end += count));
    }
    const ends = this.#takeNumbers(4);
    builder.startObject(GEOMETRY.parts + 1);
    builder.addFieldOffset(GEOMETRY.ends, ends, 0);
    builder.addFieldOffset(GEOMETRY.xy, xy, 0);
    builder.addFieldOffset(GEOMETRY.z, z, 0);
    builder.addFieldOffset(GEOMETRY.m, m, 0);
    builder.addFieldOffset(GEOMETRY.parts, parts, 0);
    builder.addFieldInt8(GEOMETRY.type, type, 0);
    return builder.endObject();
  }

  /** A vector of `size` bytes from `offset` in each vertex. */
  #coordinates(wkb: Buffer, { paths, stride }: Shape, offset: number, size: number): number {
    for (const { start, count } of paths) {
      const end = start + count * stride;
      if (size === stride) this.#numbers.copy(wkb, start, end);
      else for (let at = start + offset; at < end; at += stride) this.#numbers.copy(wkb, at, at + size);
    }
    return this.#takeNumbers(8);
  }

  /** The builder copies only bytes in bulk, so the numbers go in as bytes and their count is put right afterwards. */
  #takeNumbers(size: number): number {
    const builder = this.#builder;
    const { length } = this.#numbers;
    if (length === 0) return 0;
    builder.prep(size, length);
    const vector = builder.createByteVector(this.#numbers.view());
    builder.dataBuffer().writeInt32(builder.dataBuffer().capacity() - vector, length / size);
    this.#numbers.length = 0;
    return vector;
  }

  #tables(tables: readonly number[]): number {
    const builder = this.#builder;
    builder.startVector(4, tables.length, 4);
    for (const table of tables.toReversed()) builder.addOffset(table);
    return builder.endVector();
  }
}
