import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import { TsdbtError } from "../errors/error.ts";
import type { Flags, Invocation } from "../invocation.ts";
import { loadProject } from "../manifest/load-project.ts";
import { readFolderSpec } from "../manifest/settings/project-file.ts";
import { readRoot, targetDirOf } from "../manifest/settings/root.ts";
import { RUN_RESULTS_FILE } from "./artifacts/run-results.ts";
import { isRunCommand } from "./open-run.ts";
import type { NodeResult } from "./result.ts";
import { runNodes } from "./run-nodes.ts";

const text = z.string().nullish();
const flag = z.boolean().nullish();

/** What we need of a `run_results.json`, ours or dbt's. */
const PreviousRun = z.object({
  results: z.array(
    z.object({
      unique_id: z.string(),
      status: z.string(),
      adapter_response: z.object({ code: z.unknown().optional() }),
    }),
  ),
  args: z.looseObject({
    which: z.string(),
    target: text,
    profile: text,
    vars: z.unknown().optional(),
    vars_text: text,
    full_refresh: flag,
    empty: flag,
    force: flag,
    store_failures: flag,
    warn_error: flag,
    defer: flag,
    defer_state: text,
    favor_state: flag,
    event_time_start: text,
    event_time_end: text,
  }),
});
type PreviousRun = z.infer<typeof PreviousRun>;

const UNFINISHED = new Set(["error", "fail", "skipped", "partial success"]);

function readPreviousRun(dir: string): PreviousRun {
  const file = join(dir, RUN_RESULTS_FILE);
  try {
    return PreviousRun.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch (cause) {
    throw new TsdbtError("usage", `There is nothing to retry: ${file} is missing or is not the result of a run.`, {
      hint: "Run tsdbt build first, or name the folder of an earlier run with --state.",
      cause,
    });
  }
}

/** The earlier run's flags, under those given now. */
function flagsFor({ args }: PreviousRun, given: Flags): Flags {
  const earlier = {
    target: args.target,
    profile: args.profile,
    vars: args.vars_text ?? JSON.stringify(args.vars),
    fullRefresh: args.full_refresh,
    empty: args.empty,
    force: args.force,
    storeFailures: args.store_failures,
    warnError: args.warn_error,
    defer: args.defer,
    deferState: args.defer_state,
    favorState: args.favor_state,
    eventTimeStart: args.event_time_start,
    eventTimeEnd: args.event_time_end,
  } satisfies { [Key in keyof Flags]: Flags[Key] | null };
  if (given.vars === undefined && earlier.vars?.includes("*****")) {
    throw new TsdbtError("usage", "The earlier run's --vars held a secret, which was not kept.", {
      hint: "Pass --vars again.",
    });
  }
  return Object.fromEntries(
    [...Object.entries(earlier), ...Object.entries(given)].filter(([, value]) => value !== undefined && value !== null),
  );
}

/** Runs again what the last run failed, skipped or withheld. */
export async function retry(given: Invocation): Promise<NodeResult[]> {
  const { file, scope, problems } = readRoot(given);
  const targetDir = targetDirOf(readFolderSpec(file, scope, problems), given);
  const previous = readPreviousRun(resolve(given.projectDir, given.flags.state ?? targetDir));
  const command = previous.args.which;
  if (!isRunCommand(command)) {
    throw new TsdbtError(
      "usage",
      `The last run was '${command}', and retry takes up only build, run, test, seed and snapshot.`,
      {
        hint: `Run tsdbt ${command} again.`,
      },
    );
  }
  const invocation = { ...given, command, flags: flagsFor(previous, given.flags) };
  const project = await loadProject(invocation);
  const unfinished = previous.results.filter(
    ({ status, adapter_response }) => UNFINISHED.has(status) || adapter_response.code === "WITHHELD",
  );
  const again = new Set(unfinished.map((result) => result.unique_id));
  const ran = new Set(previous.results.map((result) => result.unique_id));
  const selected = [...project.nodes.values()].filter((node) => {
    if (node.resourceType === "operation" || !ran.has(node.uniqueId)) return false;
    // A relation that is built again must pass all of its tests again.
    return again.has(node.uniqueId) || (node.resourceType === "test" && node.dependsOn.some((id) => again.has(id)));
  });
  if (selected.length === 0)
    invocation.emit({ kind: "log", level: "info", message: "The last run left nothing to retry." });
  return runNodes(project, invocation, selected, { select: previous.args.select, exclude: previous.args.exclude });
}
