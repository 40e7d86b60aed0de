import type { FileHandle } from "node:fs/promises";

/** A file's content, which can be streamed any number of times. */
export interface Input {
  /** For errors, and for telling the format. */
  readonly name: string;
  bytes(): AsyncIterable<Buffer>;
}

/** A file that can also be read at any place. */
export interface Seekable extends Input {
  readonly size: number;
  /** Gives fewer bytes only at the end of the file. */
  read(position: number, length: number): Promise<Buffer>;
}

/** Small enough that its rows die young, and that Postgres works on one batch while the next is decoded. */
export const CHUNK_BYTES = 64 * 1024;
/** Each read is a trip to the thread pool. */
const READ_BYTES = 8 * CHUNK_BYTES;

export async function seekableFile(name: string, handle: FileHandle): Promise<Seekable> {
  const { size } = await handle.stat();
  return seekable(name, size, async (position, length) => {
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - position)));
    const { bytesRead } = await handle.read(buffer, 0, buffer.length, position);
    return buffer.subarray(0, bytesRead);
  });
}

export function seekableBuffer(name: string, buffer: Buffer): Seekable {
  return seekable(name, buffer.length, async (position, length) => buffer.subarray(position, position + length));
}

function seekable(name: string, size: number, read: Seekable["read"]): Seekable {
  const file: Seekable = { name, size, read, bytes: () => bytesBetween(file, 0, size) };
  return file;
}

/** Streams part of a file, reading ahead. */
export async function* bytesBetween(file: Seekable, start: number, end: number): AsyncGenerator<Buffer> {
  const partAt = (at: number): Promise<Buffer> => file.read(at, Math.min(READ_BYTES, end - at));
  const parts = readAhead(Math.ceil((end - start) / READ_BYTES), 2, (index) => partAt(start + index * READ_BYTES));
  for await (const part of parts) {
    for (let at = 0; at < part.length; at += CHUNK_BYTES) yield part.subarray(at, at + CHUNK_BYTES);
  }
}

/** Yields `load(0)`, `load(1)` and so on, with up to `ahead` of them under way. */
export async function* readAhead<T>(
  count: number,
  ahead: number,
  load: (index: number) => Promise<T>,
): AsyncGenerator<T> {
  const pending: Promise<T>[] = [];
  try {
    for (let next = 0; next < count || pending.length > 0;) {
      while (next < count && pending.length < ahead) {
        const loading = load(next++);
        // A failure is reported when its turn comes.
        loading.catch(() => {});
        pending.push(loading);
      }
      yield await pending.shift()!;
    }
  } finally {
    await Promise.allSettled(pending);
  }
}

export async function wholeOf(input: Input): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of input.bytes()) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** The lower-case extension, without its dot. */
export function extensionOf(name: string): string {
  return /\.([^./\\]+)$/.exec(name)?.[1]?.toLowerCase() ?? "";
}
