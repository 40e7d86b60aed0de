import { relative } from "node:path";
import { isFailure, type Verdict } from "../build/result.ts";
import { TsdbtError } from "../errors/error.ts";
import type { Task } from "../events.ts";
import type { Deployment } from "../export/deploy/deploy-site.ts";
import { withExportLock } from "../export/output/destination.ts";
import { assembleSite, type AssembledSite } from "../export/sites/assemble.ts";
import { counted } from "../extract/landing/landing.ts";
import type { Site } from "../manifest/project.ts";
import { skip, whyStopped } from "./data-steps.ts";
import type { LoggedRun } from "./run-log.ts";

function siteTask({ project }: LoggedRun, site: Site, label: string): Task {
  return { id: `${label}.${project.name}.${site.name}`, name: site.name, label };
}

async function perform({ invocation }: LoggedRun, task: Task, work: () => Promise<Verdict>): Promise<void> {
  const startedMs = performance.now();
  invocation.emit({ kind: "started", task });
  const verdict = await work().catch((cause: unknown): Verdict => {
    if (invocation.signal.aborted) return { status: "skipped", message: "interrupted" };
    const isFileError = cause instanceof Error && "syscall" in cause;
    const error = isFileError ? new TsdbtError("data", cause.message, { cause }) : cause;
    if (!(error instanceof TsdbtError)) throw error;
    return { status: "error", message: error.message, error };
  });
  invocation.emit({ kind: "finished", task, outcome: { ...verdict, durationMs: performance.now() - startedMs } });
}

async function assemble(run: LoggedRun, site: Site): Promise<AssembledSite | undefined> {
  const { project, invocation, outcomes } = run;
  const task = siteTask(run, site, "site");
  const missing = site.exports.find(({ node }) => {
    const outcome = outcomes.get(node.uniqueId);
    return outcome === undefined || outcome.status === "skipped" || isFailure(outcome);
  });
  const reason = whyStopped(run) ?? (missing && `the export ${missing.node.name} was not written`);
  if (reason !== undefined) {
    skip(run, task, reason);
    return undefined;
  }
  let assembled: AssembledSite | undefined;
  await withExportLock(project.dir, invocation, () =>
    perform(run, task, async () => {
      const { isUnchanged, files, dir } = (assembled = await assembleSite(project, invocation, site));
      const message = `${counted(files.length, "file")} in ${relative(project.dir, dir)}`;
      return { status: "success", message, qualifier: isUnchanged ? "unchanged" : undefined };
    }),
  );
  return assembled;
}

/** Assembles each site whose exports are all current, and deploys it if asked. One that fails stops no other. */
export async function siteSteps(run: LoggedRun, sites: readonly Site[], deployment?: Deployment): Promise<void> {
  const { project, invocation } = run;
  if (sites.length > 0) invocation.emit({ kind: "planned", taskCount: sites.length * (deployment ? 2 : 1) });
  for (const site of sites) {
    const assembled = await assemble(run, site);
    if (deployment === undefined) continue;
    const task = siteTask(run, site, "deploy");
    if (assembled === undefined) skip(run, task, "the site was not assembled");
    else {
      const { deploySite } = await import("../export/deploy/deploy-site.ts");
      await perform(run, task, () => deploySite({ project, invocation, task, ...deployment }, assembled));
    }
  }
}
