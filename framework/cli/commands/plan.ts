import type { CommandDefinition } from "../command.ts";
import {
  EMPTY,
  FORCE,
  FULL_REFRESH,
  RESOURCE_TYPE_FLAGS,
  SELECTION_FLAGS,
  type SelectionOptions,
  selectionOf,
} from "../flags.ts";

export const plan: CommandDefinition<SelectionOptions> = {
  name: "plan",
  summary: "say what a build would run and why, changing nothing",
  flags: [...SELECTION_FLAGS, ...RESOURCE_TYPE_FLAGS, FULL_REFRESH, EMPTY, FORCE],
  async run({ invocation, options, print }) {
    const [{ planBuild }, { taskOf }] = await Promise.all([
      import("../../build/plan.ts"),
      import("../../build/result.ts"),
    ]);
    const planned = await planBuild(invocation, selectionOf(options));
    for (const { node, runs, reason } of planned) {
      const data = { unique_id: node.uniqueId, runs, reason };
      print(`${(runs ? "RUN" : "UNCHANGED").padEnd(9)} ${taskOf(node).label} ${node.name}: ${reason}`, {
        name: "PlannedNode",
        data,
      });
    }
    print(`\n${planned.filter((each) => each.runs).length} of ${planned.length} would run.`);
  },
};
