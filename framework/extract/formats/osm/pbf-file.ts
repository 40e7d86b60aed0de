// Field numbers are those of fileformat.proto and of osmformat.proto's HeaderBlock.
import { promisify } from "node:util";
import { inflate } from "node:zlib";
import { TsdbtError } from "../../../errors/error.ts";
import { readAhead, type Seekable } from "../input.ts";
import { damaged } from "../table.ts";
import { Block, ELEMENTS, type Element } from "./block.ts";
import { MalformedMessage, Message } from "./message.ts";

interface Blob {
  readonly type: string;
  readonly position: number;
  readonly length: number;
  /** Known once it has been read, so that a later pass inflates only the blocks that it needs. */
  elements?: ReadonlySet<Element>;
}

const MAX_HEADER_BYTES = 64 * 1024;
const MAX_BLOB_BYTES = 32 * 1024 * 1024;
const BLOCKS_AHEAD = 4;
const BATCH_ITEMS = 200;
const OTHER_COMPRESSIONS: Readonly<Record<number, string>> = { 4: "lzma", 5: "bzip2", 6: "lz4", 7: "zstd" };
const KNOWN_FEATURES = new Set(["OsmSchema-V0.6", "DenseNodes"]);

export interface PbfHeader {
  /** Up to when the file holds OpenStreetMap's edits. */
  readonly replicatedAt: Date | undefined;
  /** Nodes come first, then ways, then relations. */
  readonly isSorted: boolean;
}

export class PbfFile {
  private readonly file: Seekable;
  private readonly header: PbfHeader;
  private readonly blobs: readonly Blob[];

  private constructor(file: Seekable, header: PbfHeader, blobs: readonly Blob[]) {
    this.file = file;
    this.header = header;
    this.blobs = blobs;
  }

  static async open(file: Seekable): Promise<PbfFile> {
    const header = await readHeader(file);
    const blobs: Blob[] = [];
    for (let position = 0; position < file.size;) {
      const blob = await locateBlob(file, position);
      if (blob.type === "OSMData") blobs.push(blob);
      // Skipping a block of unknown type, as the format allows, would hide damage to its name.
      else if (blob.type !== "OSMHeader") throw damaged(file.name, `the block at byte ${position} is of no known type`);
      position = blob.position + blob.length;
    }
    return new PbfFile(file, header, blobs);
  }

  /** Yields, in small batches, what `read` finds in each block that holds `element`. */
  async *batches<T>(element: Element, read: (block: Block) => Iterable<T>): AsyncGenerator<T[]> {
    const { file } = this;
    const blobs = this.blobs.filter((blob) => blob.elements?.has(element) ?? true);
    const isLater = (other: Element): boolean => ELEMENTS.indexOf(other) > ELEMENTS.indexOf(element);
    let index = 0;
    for await (const data of readAhead(blobs.length, BLOCKS_AHEAD, (next) => contentOf(file, blobs[next]!))) {
      const blob = blobs[index++]!;
      const block = decode(file, blob.position, () => new Block(data));
      blob.elements = block.elements;
      const items = decode(file, blob.position, () =>
        (block.elements.has(element) ? read(block) : [])[Symbol.iterator](),
      );
      for (let batch; (batch = decode(file, blob.position, () => take(items))).length > 0;) yield batch;
      if (this.header.isSorted && [...block.elements].some(isLater)) return;
    }
  }

  async scan(element: Element, visit: (block: Block) => void): Promise<void> {
    const visitAll = (block: Block): never[] => {
      visit(block);
      return [];
    };
    for await (const _ of this.batches(element, visitAll));
  }
}

export async function readHeader(file: Seekable): Promise<PbfHeader> {
  const blob = await locateBlob(file, 0).catch(() => undefined);
  if (blob?.type !== "OSMHeader") {
    throw new TsdbtError("data", "The file is cut short or damaged, or is not in OpenStreetMap's PBF format.", {
      location: { file: file.name },
      hint: "OSM XML can be converted: osmium cat city.osm -o city.osm.pbf",
    });
  }
  const data = await contentOf(file, blob);
  return decode(file, blob.position, () => {
    const message = new Message(data);
    const optional: string[] = [];
    let replicatedAt: Date | undefined;
    for (let field; (field = message.field(data.length));) {
      if (field === 4) requireFeature(message.bytes().toString(), file);
      else if (field === 5) optional.push(message.bytes().toString());
      else if (field === 32) replicatedAt = new Date(message.readVarint(true) * 1000);
    }
    // Such a file usually lacks the nodes that ways refer to.
    if (optional.includes("LocationsOnWays")) requireFeature("LocationsOnWays", file);
    return { replicatedAt, isSorted: optional.includes("Sort.Type_then_ID") };
  });
}

function take<T>(items: Iterator<T>): T[] {
  const batch: T[] = [];
  for (let next; batch.length < BATCH_ITEMS && !(next = items.next()).done;) batch.push(next.value);
  return batch;
}

function requireFeature(feature: string, file: Seekable): void {
  if (KNOWN_FEATURES.has(feature)) return;
  throw new TsdbtError("data", `The file uses the PBF feature ${JSON.stringify(feature)}, which is not supported.`, {
    location: { file: file.name },
    hint: "Use an ordinary extract. One can be made from a history file with: osmium time-filter",
  });
}

async function locateBlob(file: Seekable, position: number): Promise<Blob> {
  const prefix = await file.read(position, 4);
  const headerLength = prefix.length === 4 ? prefix.readUInt32BE() : Infinity;
  const header = headerLength <= MAX_HEADER_BYTES ? await file.read(position + 4, headerLength) : Buffer.alloc(0);
  return decode(file, position, () => {
    const blob = { type: "", position: position + 4 + headerLength, length: Infinity };
    const message = new Message(header);
    for (let field; (field = message.field(header.length));) {
      if (field === 1) blob.type = message.bytes().toString();
      else if (field === 3) blob.length = message.readVarint();
    }
    if (!(blob.length <= MAX_BLOB_BYTES && blob.position + blob.length <= file.size)) throw new MalformedMessage();
    return blob;
  });
}

async function contentOf(file: Seekable, { position, length }: Blob): Promise<Buffer> {
  const message = new Message(await file.read(position, length));
  const { raw, packed, size } = decode(file, position, () => {
    const blob: { raw?: Buffer; packed?: Buffer; size: number } = { size: 0 };
    for (let field; (field = message.field(message.length));) {
      if (field === 1) blob.raw = message.bytes();
      else if (field === 2) blob.size = message.readVarint();
      else if (field === 3) blob.packed = message.bytes();
      else if (field in OTHER_COMPRESSIONS) {
        throw new TsdbtError(
          "data",
          `The file is compressed with ${OTHER_COMPRESSIONS[field]}, which is not supported.`,
          {
            location: { file: file.name },
            hint: "Write it again with zlib: osmium cat in.osm.pbf -o out.osm.pbf",
          },
        );
      }
    }
    return blob;
  });
  // A chunk that holds it all saves a trip to the thread pool for each 16 KB.
  const options = { maxOutputLength: MAX_BLOB_BYTES, chunkSize: Math.min(size, MAX_BLOB_BYTES) + 64 };
  const data = packed ? await promisify(inflate)(packed, options).catch(() => undefined) : raw;
  if (data === undefined || (!packed && size !== 0 && size !== data.length)) throw unreadable(file, position);
  return data;
}

function decode<T>(file: Seekable, position: number, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const isMalformed = error instanceof MalformedMessage || (error as Error).message.startsWith("Expected varint");
    throw isMalformed ? unreadable(file, position) : error;
  }
}

function unreadable(file: Seekable, position: number): TsdbtError {
  return damaged(file.name, `the block at byte ${position} cannot be read`);
}
