import { isFailure } from "../build/result.ts";
import { openDatabase } from "../database/open-database.ts";
import type { Outcome } from "../events.ts";
import type { DeployOptions } from "../export/deploy/deploy-site.ts";
import { readBucket } from "../export/deploy/settings.ts";
import { readExtractTables } from "../extract/settings.ts";
import type { Invocation } from "../invocation.ts";
import { loadProject } from "../manifest/load-project.ts";
import { distinct } from "../manifest/plain-data.ts";
import type { Dict, Project } from "../manifest/project.ts";
import { chooseSites, chooseWork, type PipelineSelection, type Work } from "./choose-work.ts";
import { buildStep, exportStep, extractStep } from "./data-steps.ts";
import { guardsOf, testsOf } from "./guards.ts";
import { withFolderLock, withTargetLock } from "./run-lock.ts";
import { withRunLog } from "./run-log.ts";
import { siteSteps } from "./site-steps.ts";

interface Request {
  readonly choose: (project: Project) => Promise<Work> | Work;
  readonly deploy: DeployOptions | undefined;
  /** For `run_results.json`. */
  readonly args: Dict;
}

async function runSteps(outer: Invocation, { choose, deploy, args }: Request): Promise<boolean> {
  const outcomes = new Map<string, Outcome>();
  const invocation: Invocation = {
    ...outer,
    emit(event) {
      if (event.kind === "finished") outcomes.set(event.task.id, event.outcome);
      outer.emit(event);
    },
  };
  // Templates must see what they see under `tsdbt build`, or the two would disprove each other's work.
  const project = await loadProject({ ...invocation, command: "build" });
  const work = await choose(project);
  // Mistakes in the later steps' settings are found before the first step starts.
  const tables = await readExtractTables(invocation, work.sources);
  const deployment = deploy && { ...deploy, bucket: readBucket(invocation, project.target) };
  const guards = guardsOf(project, work.exports);
  // No record of an earlier pass is trusted: these run now, or are skipped on proof.
  const nodes = distinct([...work.nodes, ...testsOf(guards)]);

  const run = { project, invocation, outcomes, database: openDatabase(project.target, invocation) };
  async function steps(): Promise<void> {
    if (tables.length > 0) await extractStep(run, tables, work.refreshed);
    await buildStep(run, nodes, args);
    await exportStep(run, guards);
    await siteSteps(run, work.sites, deployment);
  }
  try {
    const needsDatabase = tables.length + nodes.length + guards.size > 0;
    await (needsDatabase ? withTargetLock(project, invocation, () => withRunLog(run, steps)) : steps());
  } finally {
    await run.database.close();
  }
  return ![...outcomes.values()].some((outcome) => outcome.status === "skipped" || isFailure(outcome));
}

/** `tsdbt pipeline`. Tells whether every task was done. */
export function runPipeline(
  invocation: Invocation,
  selection: PipelineSelection = {},
  deploy?: DeployOptions,
): Promise<boolean> {
  const { select = [], exclude = [], selector } = selection;
  const choose: Request["choose"] = (project) => chooseWork(project, invocation, selection);
  const args = { select, exclude, selector };
  return withFolderLock(invocation, () => runSteps(invocation, { choose, deploy, args }));
}

/** `tsdbt site` and `tsdbt deploy`: the pipeline from the tests on. Tells whether every task was done. */
export function runSites(invocation: Invocation, names: readonly string[], deploy?: DeployOptions): Promise<boolean> {
  const command = invocation.command + (deploy?.dryRun ? " --dry-run" : "");
  // The artifacts stay those of the last build, which `retry` and `--state` read.
  const quiet = { ...invocation, command, flags: { ...invocation.flags, writeJson: false } };
  const choose: Request["choose"] = (project) => chooseSites(project, names);
  return withFolderLock(invocation, () => runSteps(quiet, { choose, deploy, args: {} }));
}
