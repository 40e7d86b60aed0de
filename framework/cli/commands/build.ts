import type { RunCommand } from "../../build/open-run.ts";
import type { CommandDefinition } from "../command.ts";
import {
  EMPTY,
  EVENT_TIME_FLAGS,
  type Flag,
  FORCE,
  FULL_REFRESH,
  RESOURCE_TYPE_FLAGS,
  SELECTION_FLAGS,
  type SelectionOptions,
  selectionOf,
  STORE_FAILURES,
} from "../flags.ts";

/** These five differ only in the kinds of node that they run. */
function runCommand(name: RunCommand, summary: string, flags: readonly Flag[]): CommandDefinition<SelectionOptions> {
  return {
    name,
    summary,
    flags: [...SELECTION_FLAGS, ...flags],
    async run({ invocation, options }) {
      const { runProject } = await import("../../build/run-nodes.ts");
      await runProject(invocation, name, selectionOf(options));
    },
  };
}

export const build = runCommand("build", "build and test seeds, models and snapshots, publishing only what passes", [
  ...RESOURCE_TYPE_FLAGS,
  FULL_REFRESH,
  EMPTY,
  FORCE,
  STORE_FAILURES,
  ...EVENT_TIME_FLAGS,
]);
export const run = runCommand("run", "build models without testing them", [
  FULL_REFRESH,
  EMPTY,
  FORCE,
  ...EVENT_TIME_FLAGS,
]);
export const test = runCommand("test", "run tests on what is published", [...RESOURCE_TYPE_FLAGS, STORE_FAILURES]);
export const seed = runCommand("seed", "load the CSV files of the seeds folder", [FULL_REFRESH, FORCE]);
export const snapshot = runCommand("snapshot", "record changed rows in snapshots", [EMPTY, FORCE]);
