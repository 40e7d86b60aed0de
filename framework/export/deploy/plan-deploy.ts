import { inParallel } from "../sites/in-parallel.ts";
import type { BucketFolder } from "./bucket-folder.ts";
import type { DeployRecord } from "./deploy-record.ts";
import type { LocalFile } from "./local-files.ts";

/** Each upload carries its digest, by which a later run knows what a killed one left. */
export const DIGEST_HEADER = "x-amz-meta-tsdbt-digest";

type Entry = DeployRecord["files"][number];

export interface DeployPlan {
  /** The objects that a deploy put there and that nothing has replaced since, by path. */
  readonly ours: Map<string, Entry>;
  readonly uploads: readonly LocalFile[];
  readonly deletions: readonly string[];
  /** Paths to upload at which something else has put an object. */
  readonly foreign: readonly string[];
}

/** Compares a site with what the bucket really holds. Changes nothing. */
export async function planDeploy(
  folder: BucketFolder,
  record: DeployRecord | undefined,
  files: readonly LocalFile[],
  signal: AbortSignal,
): Promise<DeployPlan> {
  const etags = await folder.list();
  const ours = new Map<string, Entry>();
  const doubtful = new Set(record?.pending);
  for (const entry of record?.files ?? []) {
    if (etags.get(entry.path) === entry.etag && !doubtful.has(entry.path)) ours.set(entry.path, entry);
    else doubtful.add(entry.path);
  }
  await inParallel([...doubtful], signal, async (path) => {
    const etag = etags.get(path);
    const digest = etag && (await folder.read(path, "HEAD"))?.headers[DIGEST_HEADER];
    if (etag && typeof digest === "string") ours.set(path, { path, digest, etag });
  });
  const wanted = new Set(files.map(({ path }) => path));
  const uploads = files.filter(({ path, digest }) => ours.get(path)?.digest !== digest);
  return {
    ours,
    uploads,
    deletions: [...ours.keys()].filter((path) => !wanted.has(path)).sort(),
    foreign: uploads.map(({ path }) => path).filter((path) => etags.has(path) && !ours.has(path)),
  };
}
