import { Bytes } from "../output/bytes.ts";
import { orderBy } from "../output/order.ts";
import { PROPERTIES_START, propertiesEnd } from "./features.ts";
import { POINTS, POLYGONS } from "./geometry.ts";
import { EXTENT } from "./snap.ts";
import { hashOf, ValueTable } from "./value-table.ts";

/** The first byte of each field, from version 2.1 of the vector tile specification. */
const TILE = { layer: 0x1a };
const LAYER = { name: 0x0a, feature: 0x12, key: 0x1a, value: 0x22, extent: 0x28, version: 0x78 };
const FEATURE = { tags: 0x12, type: 0x18, geometry: 0x22 };
const MOVE_TO = 1;
const LINE_TO = 2;
const CLOSE_PATH = 15;
/** The most that the tile's own field byte and length take. */
const FRAME_BYTES = 6;

function writeField(out: Bytes, field: number, source: Buffer, start: number, end: number): void {
  out.byte(field);
  out.varint(end - start);
  out.copy(source, start, end);
}

function writeCommands(out: Bytes, type: number, paths: readonly (readonly number[])[]): void {
  let x = 0;
  let y = 0;
  for (const path of paths) {
    const count = path.length / 2;
    out.varint(MOVE_TO + (type === POINTS ? count : 1) * 8);
    for (let at = 0; at < path.length; at += 2) {
      if (at === 2 && type !== POINTS) out.varint(LINE_TO + (count - 1) * 8);
      const dx = (path[at] as number) - x;
      const dy = (path[at + 1] as number) - y;
      out.varint((dx << 1) ^ (dx >> 31));
      out.varint((dy << 1) ^ (dy >> 31));
      x += dx;
      y += dy;
    }
    if (type === POLYGONS) out.byte(CLOSE_PATH);
  }
}

/** Builds one vector tile after another, each with a single layer. */
export class TileEncoder {
  readonly #head = new Bytes();
  readonly #features = new Bytes();
  readonly #values = new Bytes();
  readonly #feature = new Bytes();
  readonly #list = new Bytes();
  readonly #tile = new Bytes();
  #table = new ValueTable();
  #ranks: number[] = [];
  #offsets: number[] = [0];

  constructor(layer: string, keys: readonly string[]) {
    const head = this.#head;
    for (const [index, text] of [layer, ...keys].entries()) {
      const bytes = Buffer.from(text);
      writeField(head, index === 0 ? LAYER.name : LAYER.key, bytes, 0, bytes.length);
    }
    head.byte(LAYER.version);
    head.varint(2);
    head.byte(LAYER.extent);
    head.varint(EXTENT);
  }

  get count(): number {
    return this.#ranks.length;
  }

  /**
   * Adds a feature, unless that would take a tile that has one already over `maxBytes`. After a refusal only `finish`
   * may follow. Features are drawn in the order of `rank`.
   */
  add(rank: number, record: Buffer, type: number, paths: readonly (readonly number[])[], maxBytes: number): boolean {
    const [feature, list, features, values] = [this.#feature, this.#list, this.#features, this.#values];
    const valuesBefore = values.length;
    feature.length = list.length = 0;
    for (let at = PROPERTIES_START, last = propertiesEnd(record); at < last;) {
      const end = at + 6 + record.readUInt32LE(at + 2);
      list.varint(record.readUInt16LE(at));
      list.varint(this.#numberOf(record, at + 6, end));
      at = end;
    }
    if (list.length > 0) writeField(feature, FEATURE.tags, list.buffer, 0, list.length);
    feature.byte(FEATURE.type);
    feature.byte(type);
    list.length = 0;
    writeCommands(list, type, paths);
    writeField(feature, FEATURE.geometry, list.buffer, 0, list.length);
    writeField(features, LAYER.feature, feature.buffer, 0, feature.length);

    if (this.count > 0 && FRAME_BYTES + this.#head.length + features.length + values.length > maxBytes) {
      features.length = this.#offsets.at(-1) as number;
      values.length = valuesBefore;
      return false;
    }
    this.#ranks.push(rank);
    this.#offsets.push(features.length);
    return true;
  }

  /** Gives the tile, which is valid until the next one, and starts afresh. */
  finish(): Buffer {
    const [tile, head, features, values] = [this.#tile, this.#head, this.#features, this.#values];
    tile.length = 0;
    tile.byte(TILE.layer);
    tile.varint(head.length + features.length + values.length);
    tile.copy(head.buffer, 0, head.length);
    tile.copy(values.buffer, 0, values.length);
    for (const index of orderBy(this.count, (each) => this.#ranks[each] as number)) {
      tile.copy(features.buffer, this.#offsets[index] as number, this.#offsets[index + 1] as number);
    }
    features.length = values.length = 0;
    this.#table = new ValueTable();
    this.#ranks = [];
    this.#offsets = [0];
    return tile.view();
  }

  #numberOf(record: Buffer, start: number, end: number): number {
    const values = this.#values;
    const hash = hashOf(record, start, end);
    const number = this.#table.find(values.buffer, hash, record, start, end);
    if (number >= 0) return number;
    writeField(values, LAYER.value, record, start, end);
    return this.#table.add(hash, values.length - (end - start), values.length);
  }
}
