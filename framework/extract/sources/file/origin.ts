import { readAhead, type Seekable } from "../../formats/input.ts";
import type { Version } from "../../source.ts";

/** Where a file comes from. */
export interface Origin {
  /** Its tag is one line. */
  version(previous: Version | undefined): Promise<Version>;
  /** The content that `version` last spoke of. Undefined only for an optional file that is not there. */
  open(): Promise<Seekable | undefined>;
  close(): Promise<void>;
}

export const ABSENT: Version = { tag: "absent" };
export const PARALLEL_DOWNLOADS = 3;

/** One version for several files, which keeps each file's own tag. */
export async function versionOfAll(origins: readonly Origin[], previous: Version | undefined): Promise<Version> {
  const tags = previous?.tag?.split("\n") ?? [];
  const earlier = (index: number): Version | undefined =>
    tags.length === origins.length ? { ...previous, tag: tags[index] } : undefined;
  const versions: Version[] = [];
  const asked = readAhead(origins.length, PARALLEL_DOWNLOADS, (index) => origins[index]!.version(earlier(index)));
  for await (const version of asked) versions.push(version);
  const times = versions.flatMap(({ editedAt }) => (editedAt ? [editedAt.getTime()] : []));
  const tag = versions.map((version) => version.tag).join("\n");
  return times.length > 0 ? { tag, editedAt: new Date(Math.max(...times)) } : { tag };
}

export async function closeAll(origins: readonly Origin[]): Promise<void> {
  await Promise.all(origins.map((origin) => origin.close()));
}
