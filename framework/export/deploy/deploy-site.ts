import { readFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import type { Verdict } from "../../build/result.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { Task } from "../../events.ts";
import { counted } from "../../extract/landing/landing.ts";
import type { Invocation } from "../../invocation.ts";
import { distinct } from "../../manifest/plain-data.ts";
import type { Project } from "../../manifest/project.ts";
import type { AssembledSite } from "../sites/assemble.ts";
import { inParallel } from "../sites/in-parallel.ts";
import { AwsClient } from "./aws-client.ts";
import { BucketFolder, PART_BYTES } from "./bucket-folder.ts";
import { invalidationOf } from "./cloudfront.ts";
import { type DeployRecord, RecordFile } from "./deploy-record.ts";
import { type LocalFile, readLocalFiles } from "./local-files.ts";
import { type DeployPlan, DIGEST_HEADER, planDeploy } from "./plan-deploy.ts";
import type { Bucket } from "./settings.ts";

const LISTED_FILES = 50;

export interface DeployOptions {
  readonly dryRun?: boolean;
  /** Allows replacing objects that this site's deploys did not put there. */
  readonly overwrite?: boolean;
}

export interface Deployment extends DeployOptions {
  readonly bucket: Bucket;
}

interface DeployRun extends Deployment {
  readonly project: Project;
  readonly invocation: Invocation;
  readonly task: Task;
}

function listed(verb: string, paths: readonly string[]): string[] {
  const rest = paths.length - LISTED_FILES;
  return [...paths.slice(0, LISTED_FILES), ...(rest > 0 ? [`${rest} more`] : [])].map((path) => `${verb} ${path}`);
}

function refuseOthers(folder: BucketFolder, { foreign }: DeployPlan, other: DeployRecord["owner"] | undefined): void {
  const hint = "Give the site another `prefix`, or run `tsdbt deploy --overwrite` once. Nothing was changed.";
  if (other !== undefined) {
    const message = `${folder.name} holds the site '${other.site}' of the project '${other.project}', target '${other.target}'.`;
    throw new TsdbtError("data", message, { hint });
  }
  if (foreign.length === 0) return;
  const message = `Deploying would replace ${counted(foreign.length, "file")} that something else put in ${folder.name}.`;
  throw new TsdbtError("data", message, { hint, details: listed("found", foreign) });
}

async function upload({ invocation, task }: DeployRun, folder: BucketFolder, plan: DeployPlan): Promise<void> {
  const { signal, emit } = invocation;
  let done = 0;
  async function send({ path, file, bytes, digest, headers: own }: LocalFile): Promise<void> {
    const headers = { ...own, [DIGEST_HEADER]: digest };
    const etag = await (bytes > PART_BYTES
      ? folder.putInParts(path, file, headers, signal)
      : folder.put(path, await readFile(file), headers));
    plan.ours.set(path, { path, digest, etag });
    emit({ kind: "progress", task, rows: ++done, totalRows: plan.uploads.length, unit: "files" });
  }
  for (const wave of distinct(plan.uploads.map((file) => file.wave))) {
    const files = plan.uploads.filter((file) => file.wave === wave);
    // A large file's own parts fill the lanes.
    for (const file of files.filter(({ bytes }) => bytes > PART_BYTES)) await send(file);
    const small = files.filter(({ bytes }) => bytes <= PART_BYTES);
    await inParallel(small, signal, send);
  }
}

async function sync(run: DeployRun, client: AwsClient, assembled: AssembledSite): Promise<Verdict> {
  const { project, invocation, bucket } = run;
  const folder = new BucketFolder(client, bucket, assembled.site.prefix);
  const invalidation = invalidationOf(bucket, folder.prefix);
  const recordFile = new RecordFile(folder);
  const record = await recordFile.read();
  const plan = await planDeploy(folder, record, await readLocalFiles(assembled, invocation.signal), invocation.signal);
  const owner = { project: project.name, target: project.target.name, site: assembled.site.name };
  const other = isDeepStrictEqual(record?.owner, owner) ? undefined : record?.owner;
  if (!run.overwrite) refuseOthers(folder, plan, other);

  const { ours, deletions } = plan;
  const uploads = plan.uploads.map(({ path }) => path);
  const unfinished = record?.pending ?? [];
  const hasChanges = uploads.length + deletions.length > 0;
  const invalidate = invalidation !== undefined && (hasChanges || record?.invalidate === true);
  if (!hasChanges && !invalidate && unfinished.length === 0 && other === undefined)
    return { status: "success", qualifier: "unchanged", message: `${folder.name} is up to date` };
  const amounts = [counted(uploads.length, "file"), counted(deletions.length, "file")];
  if (run.dryRun) {
    const notes = [...listed("upload", uploads), ...listed("delete", deletions)];
    if (invalidate) notes.push("invalidate CloudFront's cache");
    return {
      status: "success",
      message: `would upload ${amounts[0]} to ${folder.name} and delete ${amounts[1]}`,
      notes,
    };
  }

  const save = (rest: Pick<DeployRecord, "pending" | "invalidate">): Promise<void> =>
    recordFile.write({ owner, run: invocation.id, files: [...ours.values()], ...rest });
  const notes: string[] = [];
  await save({ pending: distinct([...unfinished, ...uploads]), invalidate });
  if (unfinished.length > 0) {
    // Keys that may not do this can still deploy.
    await folder
      .abortUploads(new Set(unfinished))
      .catch((error: Error) => notes.push(`An earlier deploy may have left parts of an upload: ${error.message}`));
  }
  await upload(run, folder, plan);
  if (deletions.length > 0) await recordFile.checkUnchanged();
  await inParallel(deletions, invocation.signal, (path) => folder.delete(path).then(() => ours.delete(path)));
  if (invalidate) await client.send(invalidation);
  await save({ pending: [], invalidate: false });
  const message = `uploaded ${amounts[0]} to ${folder.name}, deleted ${amounts[1]}`;
  return { status: "success", message: message + (invalidate ? ", invalidated CloudFront's cache" : ""), notes };
}

/** Brings a site's folder in the bucket up to date: data, then scripts and styles, then pages, and deletions last. */
export function deploySite(run: DeployRun, assembled: AssembledSite): Promise<Verdict> {
  const client = new AwsClient(run.bucket, run.invocation);
  return sync(run, client, assembled).finally(() => client.close());
}
