import { createHash } from "node:crypto";
import { open, stat, type FileHandle } from "node:fs/promises";
import { resolve } from "node:path";
import { TsdbtError } from "../../../errors/error.ts";
import { readAhead, seekableFile, type Seekable } from "../../formats/input.ts";
import type { SourceContext, Version } from "../../source.ts";
import type { Origin } from "./origin.ts";

const HASH_BYTES = 1024 * 1024;

/** A file on this machine, whose version is the hash of its content. */
export function localFile(path: string, context: SourceContext): Origin {
  const absolute = resolve(context.projectDir, path);
  let opened: { stamp: string; handle: FileHandle; file: Seekable; version?: Version } | undefined;

  const refuse = (reason: string): never => {
    throw new TsdbtError("data", `Cannot read ${path}: ${reason}.`, {
      location: context.locate("path"),
      hint: "The path is relative to the project's folder.",
    });
  };
  const explain = (error: NodeJS.ErrnoException): never =>
    refuse(error.code === "ENOENT" ? "there is no such file" : error.message);

  async function close(): Promise<void> {
    await opened?.handle.close();
    opened = undefined;
  }

  async function current(): Promise<NonNullable<typeof opened>> {
    const stats = await stat(absolute, { bigint: true }).catch(explain);
    if (!stats.isFile()) refuse("it is not a file");
    const stamp = [stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join();
    if (opened?.stamp === stamp) return opened;
    await close();
    const handle = await open(absolute).catch(explain);
    return (opened = { stamp, handle, file: await seekableFile(path, handle) });
  }

  return {
    async version() {
      const state = await current();
      return (state.version ??= { tag: await sha256Of(state.handle, state.file.size) });
    },
    open: async () => (opened ?? (await current())).file,
    close,
  };
}

/** One buffer fills while the other is hashed. Fresh memory for each part would cost as much as the hashing. */
async function sha256Of(handle: FileHandle, size: number): Promise<string> {
  const hash = createHash("sha256");
  const buffers = [Buffer.allocUnsafe(HASH_BYTES), Buffer.allocUnsafe(HASH_BYTES)];
  const parts = readAhead(Math.ceil(size / HASH_BYTES), buffers.length, (index) =>
    handle.read(buffers[index % buffers.length]!, 0, HASH_BYTES, index * HASH_BYTES),
  );
  for await (const { buffer, bytesRead } of parts) hash.update(buffer.subarray(0, bytesRead));
  return hash.digest("hex");
}
