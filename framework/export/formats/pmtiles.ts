import { gzipSync } from "node:zlib";
import type { ExportJob, Written } from "../job.ts";
import { Bytes } from "../output/bytes.ts";
import { writeFile } from "../output/file.ts";
import { hilbert } from "../output/order.ts";
import { withSpool } from "../output/spool.ts";
import type { TileAddress } from "../tiles/snap.ts";
import { makeTileset, type TilesetMetadata } from "../tiles/tileset.ts";

// Version 3 of the PMTiles specification.
const HEADER_BYTES = 127;
/** Readers fetch this much first, and expect the root directory in it. */
const FIRST_READ_BYTES = 16_384;
const GZIP = 2;
const VECTOR_TILE = 1;
const LEAF_ENTRIES = 4096;
const SPOOL_MB = 4;

/** Tiles that repeat, such as those inside one large polygon, are small. Only so many are remembered. */
const REPEATS = { maxBytes: 1000, maxCount: 20_000 };

interface Entry {
  readonly tileId: number;
  readonly offset: number;
  readonly length: number;
  /** How many tiles in a row have these bytes, or 0 for a leaf directory. */
  runLength: number;
}

function tileIdOf({ z, x, y }: TileAddress): number {
  return (4 ** z - 1) / 3 + hilbert(z, x, y);
}

function directoryOf(entries: readonly Entry[]): Buffer {
  const out = new Bytes();
  out.varint(entries.length);
  for (const [index, { tileId }] of entries.entries()) out.varint(tileId - (entries[index - 1]?.tileId ?? 0));
  for (const { runLength } of entries) out.varint(runLength);
  for (const { length } of entries) out.varint(length);
  for (const [index, { offset }] of entries.entries()) {
    const previous = entries[index - 1];
    out.varint(previous && offset === previous.offset + previous.length ? 0 : offset + 1);
  }
  return gzipSync(out.view());
}

function directoriesOf(entries: readonly Entry[]): { root: Buffer; leaves: Buffer } {
  if (entries.length <= LEAF_ENTRIES) {
    const root = directoryOf(entries);
    if (HEADER_BYTES + root.length <= FIRST_READ_BYTES) return { root, leaves: Buffer.alloc(0) };
  }
  // The limit on the number of tiles keeps these pointers well inside the first read.
  const pointers: Entry[] = [];
  const leaves: Buffer[] = [];
  for (let start = 0, offset = 0; start < entries.length; start += LEAF_ENTRIES) {
    const leaf = directoryOf(entries.slice(start, start + LEAF_ENTRIES));
    pointers.push({ tileId: (entries[start] as Entry).tileId, offset, length: leaf.length, runLength: 0 });
    leaves.push(leaf);
    offset += leaf.length;
  }
  return { root: directoryOf(pointers), leaves: Buffer.concat(leaves) };
}

/** `sections` are the lengths of the root, the metadata, the leaves and the tiles, which follow in that order. */
function headerOf(sections: readonly number[], counts: readonly number[], metadata: TilesetMetadata): Buffer {
  const { minzoom, maxzoom, bounds, center } = metadata;
  const header = Buffer.alloc(HEADER_BYTES);
  let at = header.write("PMTiles\x03");
  let offset = HEADER_BYTES;
  for (const length of sections) {
    at = header.writeBigUInt64LE(BigInt(offset), at);
    at = header.writeBigUInt64LE(BigInt(length), at);
    offset += length;
  }
  for (const count of counts) at = header.writeBigUInt64LE(BigInt(count), at);
  const isClustered = 1;
  for (const byte of [isClustered, GZIP, GZIP, VECTOR_TILE, minzoom, maxzoom]) at = header.writeUInt8(byte, at);
  for (const [side, degrees] of bounds.entries())
    at = header.writeInt32LE((side < 2 ? Math.floor : Math.ceil)(degrees * 1e7), at);
  at = header.writeUInt8(center[2], at);
  for (const degrees of center.slice(0, 2)) at = header.writeInt32LE(Math.round(degrees * 1e7), at);
  return header;
}

export function writePmTiles(job: ExportJob): Promise<Written> {
  return withSpool(job.draft, SPOOL_MB, async (spool) => {
    const tiles: { tileId: number; content: number }[] = [];
    const seen = new Map<string, number>();
    const { metadata, ...written } = await makeTileset(job, (tile) => {
      const key = tile.bytes.length <= REPEATS.maxBytes ? tile.bytes.toString("latin1") : "";
      const content = seen.get(key) ?? spool.add(gzipSync(tile.bytes));
      if (seen.size >= REPEATS.maxCount) seen.clear();
      if (key !== "") seen.set(key, content);
      tiles.push({ tileId: tileIdOf(tile), content });
    });

    const entries: Entry[] = [];
    const contents: number[] = [];
    const offsets = new Float64Array(spool.count).fill(-1);
    let dataBytes = 0;
    for (const { tileId, content } of tiles.sort((a, b) => a.tileId - b.tileId)) {
      const length = spool.sizeOf(content);
      if (offsets[content] === -1) {
        offsets[content] = dataBytes;
        dataBytes += length;
        contents.push(content);
      }
      const offset = offsets[content] as number;
      const last = entries.at(-1);
      if (last?.offset === offset && last.tileId + last.runLength === tileId) last.runLength++;
      else entries.push({ tileId, offset, length, runLength: 1 });
    }

    const { root, leaves } = directoriesOf(entries);
    const sections = [root, gzipSync(JSON.stringify(metadata)), leaves];
    await writeFile(job.draft, (append) => {
      append(
        headerOf(
          [...sections.map(({ length }) => length), dataBytes],
          [tiles.length, entries.length, contents.length],
          metadata,
        ),
      );
      for (const section of sections) append(section);
      for (const content of contents) append(spool.read(content));
    });
    return written;
  });
}
