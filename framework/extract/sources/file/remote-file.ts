import { randomUUID } from "node:crypto";
import { open, unlink, type FileHandle } from "node:fs/promises";
import { join } from "node:path";
import { TsdbtError } from "../../../errors/error.ts";
import { compressionOf, zipMembers } from "../../formats/compressed.ts";
import { extensionOf, seekableFile, type Seekable } from "../../formats/input.ts";
import { TransientError, type HttpRequest, type HttpResponse } from "../../http/http.ts";
import type { SourceContext, Version } from "../../source.ts";
import { ABSENT, type Origin } from "./origin.ts";

export interface RemoteOptions extends Pick<HttpRequest, "url" | "secretHeaders" | "retryStatuses"> {
  /** A 404 means that there is no such file, and is no error. */
  readonly isOptional?: boolean;
  /** Is given each whole download. */
  readonly keep?: ((file: Seekable, sha256: string) => Promise<void>) | undefined;
}

const HTML = /^\W*<(?:!doctype html|html|head|body)\b/i;
/** XML, which no format is, or a lone JSON object that reports an error. */
const ERROR_BODY = /^<\?xml|^\{(?:[^{}]*,)?\s*"errors?"\s*:\s*(?:true|\{|\[\s*[^\s\]]|"[^"])(?![^]*\}\s*\{)/i;
const LONGEST_ERROR_BYTES = 4096;
const NOT_FOUND = 404;

/**
 * A download. Its tag is the hash of its content and then its ETag, with which the next download may be spared.
 * It is held in a file that has no name, so that not even a killed process leaves excluded values behind.
 */
export function remoteFile({ isOptional, keep, ...request }: RemoteOptions, context: SourceContext): Origin {
  let handle: FileHandle | undefined;
  let known: Version | undefined;
  let file: Seekable | undefined;

  async function download(previous: Version | undefined, isNeeded: boolean): Promise<Version> {
    const to = (handle ??= await namelessFile(await context.scratchDir()));
    const [, earlierHash, earlierEtag] = /^(\w+)(?: (.+))?$/.exec(previous?.tag ?? "") ?? [];
    const { unchanged, status, sha256, etag, headers } = await context.http.download({
      ...request,
      to,
      ifNoneMatch: isNeeded ? undefined : earlierEtag,
      acceptStatuses: isOptional ? [NOT_FOUND] : [],
      async verify(response) {
        if (response.status !== NOT_FOUND) file = await verified(await seekableFile(nameOf(request.url, response), to));
      },
    });
    if (status === NOT_FOUND) return ABSENT;
    if (file && sha256) await keep?.(file, sha256);
    if (previous && (unchanged || sha256 === earlierHash)) return previous;
    const modified = Date.parse(headers["last-modified"] ?? "");
    return {
      tag: etag ? `${sha256} ${etag}` : sha256,
      ...(Number.isNaN(modified) ? {} : { editedAt: new Date(modified) }),
    };
  }

  return {
    version: async (previous) => (known ??= await download(previous, false)),
    async open() {
      if (file === undefined && known !== ABSENT) known = await download(known, true);
      return file;
    },
    close: async () => handle?.close(),
  };
}

async function namelessFile(folder: string): Promise<FileHandle> {
  const path = join(folder, randomUUID());
  const handle = await open(path, "ax+", 0o600);
  await unlink(path);
  return handle;
}

/** The name that the server offers, or else the last part of the address. Never its query, which may be secret. */
function nameOf(url: string, { headers }: HttpResponse): string {
  const offered = /filename\*?=(?:utf-8'')?"?([^";]+)/i.exec(headers["content-disposition"] ?? "")?.[1];
  return (offered ?? new URL(url).pathname).split(/[/\\]/).findLast(Boolean) ?? "download";
}

async function verified(file: Seekable): Promise<Seekable> {
  const start = (await file.read(0, LONGEST_ERROR_BYTES)).toString();
  if (HTML.test(start)) throw new TransientError(`The server sent an HTML page instead of ${file.name}`);
  if (file.size <= LONGEST_ERROR_BYTES && ERROR_BODY.test(start.trim())) {
    throw new TransientError(`The server sent an error message instead of ${file.name}`);
  }
  if (extensionOf(file.name) === "zip" || (await compressionOf(file)) === "zip") {
    await zipMembers(file).catch((error: unknown) => {
      throw error instanceof TsdbtError
        ? new TransientError(`The download of ${file.name} is not a whole zip file`)
        : error;
    });
  }
  return file;
}
