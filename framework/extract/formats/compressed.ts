import { pipeline, type Transform } from "node:stream";
import { crc32, createGunzip, createInflateRaw } from "node:zlib";
import type { Entry } from "yauzl";
import { TsdbtError } from "../../errors/error.ts";
import { bytesBetween, CHUNK_BYTES, type Input, type Seekable } from "./input.ts";
import { FREE_EXPANSION_BYTES, MAX_EXPANSION } from "./limits.ts";
import { damaged } from "./table.ts";

type ReadCallback = (error: Error | null, bytesRead?: number) => void;

const STORED = 0;
const DEFLATED = 8;

export interface ZipMember extends Input {
  /** Within the zip. It is only ever compared, never used to write a file. */
  readonly path: string;
}

export async function compressionOf(file: Seekable): Promise<"zip" | "gzip" | undefined> {
  const magic = (await file.read(0, 4)).toString("hex");
  if (magic === "504b0304" || magic === "504b0506") return "zip";
  return magic.startsWith("1f8b") ? "gzip" : undefined;
}

export function gunzipped(file: Seekable): Input {
  async function* bytes(): AsyncGenerator<Buffer> {
    let size = 0;
    for await (const chunk of inflate(file.bytes(), createGunzip({ chunkSize: CHUNK_BYTES }), file.name)) {
      checkExpansion((size += chunk.length), file.size, file.name);
      yield chunk;
    }
  }
  return { name: file.name, bytes };
}

/** The files in a zip, without folders and the copies that macOS adds. */
export async function zipMembers(file: Seekable): Promise<ZipMember[]> {
  const { default: yauzl } = await import("yauzl");
  class Reader extends yauzl.RandomAccessReader {
    override read(buffer: Buffer, offset: number, length: number, position: number, done: ReadCallback): void {
      file.read(position, length).then((bytes) => done(null, bytes.copy(buffer, offset)), done);
    }
  }
  const refuse = (error: Error): never => {
    throw damaged(file.name, `it is not a whole zip file (${error.message})`);
  };
  const zip = await yauzl.fromRandomAccessReaderPromise(new Reader(), file.size, { autoClose: false }).catch(refuse);
  const entries: Entry[] = [];
  await new Promise((resolve, reject) => {
    zip.on("entry", (entry: Entry) => {
      entries.push(entry);
      zip.readEntry();
    });
    zip.on("end", resolve).on("error", reject).readEntry();
  }).catch(refuse);
  const members: ZipMember[] = [];
  for (const entry of entries) {
    const { fileName, fileDataStart: start } = await zip.readLocalFileHeaderPromise(entry).catch(refuse);
    // No checksum covers the names, and a damaged one would hide a part of a shapefile.
    if (!fileName.equals(entry.fileNameRaw)) throw damaged(file.name, "its list of files does not match the files");
    if (/\/$|(^|\/)(__MACOSX\/|\.[^/])/.test(entry.fileName)) continue;
    const name = `${file.name}/${entry.fileName}`;
    const bytes = (): AsyncIterable<Buffer> =>
      unpack(bytesBetween(file, start, start + entry.compressedSize), entry, name);
    members.push({ name, path: entry.fileName, bytes });
  }
  return members;
}

async function* unpack(packed: AsyncIterable<Buffer>, entry: Entry, name: string): AsyncGenerator<Buffer> {
  const method = entry.compressionMethod;
  if (entry.isEncrypted() || (method !== STORED && method !== DEFLATED)) {
    const feature = entry.isEncrypted() ? "encrypted" : `compressed by zip method ${method}`;
    throw new TsdbtError("data", `The file is ${feature}, which is not supported.`, {
      location: { file: name },
      hint: "Unpack it with another tool, and name the unpacked file.",
    });
  }
  checkExpansion(entry.uncompressedSize, entry.compressedSize, name);
  let size = 0;
  let checksum = 0;
  const chunks = method === STORED ? packed : inflate(packed, createInflateRaw({ chunkSize: CHUNK_BYTES }), name);
  for await (const chunk of chunks) {
    size += chunk.length;
    checksum = crc32(chunk, checksum);
    // Checked before the last chunk is given out, since a reader that knows the length asks for no more.
    if (size > entry.uncompressedSize || (size === entry.uncompressedSize && checksum !== entry.crc32)) {
      throw damaged(name, "its content does not match the zip's checksum");
    }
    yield chunk;
  }
  if (size < entry.uncompressedSize) throw damaged(name, "it is shorter than the zip says");
}

async function* inflate(packed: AsyncIterable<Buffer>, inflater: Transform, name: string): AsyncGenerator<Buffer> {
  try {
    // The pipeline's failure also ends the iteration, which reports it.
    yield* pipeline(packed, inflater, () => {});
  } catch (error) {
    throw damaged(name, `it cannot be decompressed (${(error as Error).message})`);
  }
}

function checkExpansion(size: number, packedSize: number, name: string): void {
  if (size <= Math.max(FREE_EXPANSION_BYTES, packedSize * MAX_EXPANSION)) return;
  throw new TsdbtError("data", `The file expands to more than ${MAX_EXPANSION} times its size, which is the limit.`, {
    location: { file: name },
    hint: "If you trust it, unpack it with another tool and name the unpacked file.",
  });
}
