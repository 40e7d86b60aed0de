import { open, stat, type FileHandle } from "node:fs/promises";
import { resolve } from "node:path";
import { TsdbtError } from "../../../errors/error.ts";
import { seekableFile, type Seekable } from "../../formats/input.ts";
import type { SourceContext, Version } from "../../source.ts";
import { sha256Of, type Origin } from "./origin.ts";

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
      return (state.version ??= { tag: await sha256Of(state.file) });
    },
    open: async () => (opened ?? (await current())).file,
    close,
  };
}
