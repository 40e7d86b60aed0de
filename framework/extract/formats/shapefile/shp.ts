import { TsdbtError } from "../../../errors/error.ts";
import { wholeOf, type Input } from "../input.ts";
import { MAX_RECORD_LABEL, MAX_RECORD_SIZE } from "../limits.ts";
import { damaged, locateGeometryError } from "../table.ts";
import { ByteWindow } from "./byte-window.ts";
import { ShapeDecoder, shapeTypeOf, type ShapeType } from "./shape.ts";

const FILE_CODE = 9994;
const HEADER_BYTES = 100;
const RECORD_HEADER_BYTES = 8;
const INDEX_ENTRY_BYTES = 8;

/** Streams the shapes of a `.shp` file. Editors leave old shapes in it, so the `.shx`, if any, says which count. */
export class ShpReader {
  /** How many shapes have been read. */
  count = 0;
  readonly type: ShapeType;
  private readonly window: ByteWindow;
  private readonly decoder: ShapeDecoder;
  private readonly size: number;
  private readonly index: Buffer | undefined;
  private position = HEADER_BYTES;

  private constructor(window: ByteWindow, index: Buffer | undefined, srid: number) {
    const type = shapeTypeOf(window.view.getInt32(32, true));
    this.size = window.view.getUint32(24) * 2;
    if (window.view.getInt32(0) !== FILE_CODE || type === undefined || this.size < HEADER_BYTES) {
      throw damaged(window.name, "it does not start like a shapefile");
    }
    this.type = type;
    this.window = window;
    this.index = index;
    this.decoder = new ShapeDecoder(type, srid);
  }

  static async open(shp: Input, index: Buffer | undefined, srid: number): Promise<ShpReader> {
    const window = new ByteWindow(shp);
    try {
      await window.load(0, HEADER_BYTES, "its header");
      const reader = new ShpReader(window, index, srid);
      // Shapes that an editor moved can only be read by jumping about.
      if (index && !isAscending(index)) await window.load(0, reader.size, "its shapes");
      return reader;
    } catch (error) {
      await window.close();
      throw error;
    }
  }

  get isDone(): boolean {
    return this.index ? this.count * INDEX_ENTRY_BYTES >= this.index.length : this.position >= this.size;
  }

  /** Reads `limit` shapes, or fewer if the file ends or they are large. */
  async read(limit: number): Promise<(Buffer | null)[]> {
    const { window, decoder } = this;
    const shapes: (Buffer | null)[] = [];
    for (let bytes = 0; shapes.length < limit && bytes < MAX_RECORD_SIZE / 16 && !this.isDone; this.count++) {
      const position = this.index ? this.index.readUInt32BE(this.count * INDEX_ENTRY_BYTES) * 2 : this.position;
      if (!window.holds(position, RECORD_HEADER_BYTES)) await this.load(position, RECORD_HEADER_BYTES);
      const length = RECORD_HEADER_BYTES + window.view.getUint32(position - window.start + 4) * 2;
      if (length < RECORD_HEADER_BYTES + 4) throw damaged(window.name, `shape ${this.count + 1} has no content`);
      if (!window.holds(position, length)) await this.load(position, length);
      const at = position - window.start;
      try {
        shapes.push(decoder.decode(window.view, at + RECORD_HEADER_BYTES, at + length));
      } catch (error) {
        throw locateGeometryError(error, `Shape ${this.count + 1}`, { file: window.name });
      }
      this.position = position + length;
      bytes += length;
    }
    if (this.isDone) await window.drain();
    return shapes;
  }

  close(): Promise<void> {
    return this.window.close();
  }

  private async load(position: number, length: number): Promise<void> {
    const { window } = this;
    const what = `shape ${this.count + 1}`;
    if (position < window.start || position + length > this.size) throw damaged(window.name, `${what} lies outside it`);
    if (length > MAX_RECORD_SIZE) {
      throw new TsdbtError("data", `Shape ${this.count + 1} is over the limit of ${MAX_RECORD_LABEL}.`, {
        location: { file: window.name },
      });
    }
    await window.load(position, length, what);
  }
}

/** The entries of a `.shx` file. */
export async function readIndex(shx: Input): Promise<Buffer> {
  const bytes = await wholeOf(shx);
  const size = bytes.length >= HEADER_BYTES && bytes.readInt32BE(0) === FILE_CODE ? bytes.readUInt32BE(24) * 2 : 0;
  if (size < HEADER_BYTES || size > bytes.length || (size - HEADER_BYTES) % INDEX_ENTRY_BYTES !== 0) {
    throw damaged(shx.name, "it is not a whole shapefile index");
  }
  return bytes.subarray(HEADER_BYTES, size);
}

function isAscending(index: Buffer): boolean {
  const view = new DataView(index.buffer, index.byteOffset, index.length);
  for (let at = INDEX_ENTRY_BYTES; at < index.length; at += INDEX_ENTRY_BYTES) {
    if (view.getUint32(at) < view.getUint32(at - INDEX_ENTRY_BYTES)) return false;
  }
  return true;
}
