import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Invocation } from "../invocation.ts";
import { createHttp } from "./http/client.ts";
import type { ExtractTable } from "./settings.ts";
import type { Source, Version } from "./source.ts";

/** What work on one table tells the user. */
export interface Report {
  /** Shown while it runs. */
  progress(progress: { readonly rows?: number; readonly totalRows?: number; readonly note?: string }): void;
  /** Shown with its result. */
  note(message: string): void;
  /** As `note`, and the result counts as a warning. */
  warn(message: string): void;
}

/** Opens a table's source for the length of `work`. Its requests and scratch files do not outlive that. */
export async function withSource<T>(
  invocation: Invocation,
  table: ExtractTable,
  report: Report,
  work: (source: Source) => Promise<T>,
): Promise<T> {
  const { secrets, projectDir, env } = invocation;
  const closing = new AbortController();
  const signal = AbortSignal.any([invocation.signal, closing.signal]);
  const hasExclusions = table.exclude.length > 0;
  const http = createHttp({
    secrets,
    signal,
    env,
    retries: table.retries,
    timeoutSeconds: table.timeoutSeconds,
    discreet: hasExclusions,
    onRetry: (reason, waitMs) => report.progress({ note: `${reason}; asking again in ${Math.ceil(waitMs / 1000)} s` }),
  });
  let scratch: Promise<string> | undefined;
  let source: Source | undefined;
  try {
    source = await table.sourceType.open(table.settings, {
      http,
      projectDir,
      name: table.name,
      hasExclusions,
      secrets,
      signal,
      scratchDir: () => (scratch ??= mkdtemp(join(env.TMPDIR ?? tmpdir(), "tsdbt-"))),
      locate: (...path) => table.locate(path),
      warn: (message) => report.warn(message),
    });
    return await work(source);
  } finally {
    closing.abort();
    await Promise.allSettled([source?.close?.(), http.close()]);
    if (scratch) await rm(await scratch, { recursive: true, force: true });
  }
}

/** A version that says nothing is no proof. */
export async function askVersion(source: Source, previous: Version | undefined): Promise<Version | undefined> {
  const version = await source.version(previous);
  const editedAt = Number.isFinite(version?.editedAt?.getTime()) ? version?.editedAt : undefined;
  return editedAt === undefined && version?.tag === undefined ? undefined : { editedAt, tag: version?.tag };
}

export function isSameVersion(a: Version, b: Version): boolean {
  return a.editedAt?.getTime() === b.editedAt?.getTime() && a.tag === b.tag;
}
