import { didYouMean } from "../../../errors/suggest.ts";
import type { ModelNode } from "../../../manifest/nodes.ts";
import type { Job } from "../materialization.ts";
import { refusal } from "../steps.ts";
import { keyExpressions } from "../unique-key.ts";
import { isOverridden } from "../user-macros.ts";
import { type BuiltInStrategy, STRATEGIES } from "./strategies.ts";

/** One of ours, or the name of the macro that writes the SQL. */
export type ChosenStrategy = BuiltInStrategy | { readonly macro: string };

function macroOf(strategy: string): string {
  return `get_incremental_${strategy.replace("+", "_")}_sql`;
}

export function chooseStrategy(job: Job<ModelNode>): ChosenStrategy {
  const { config } = job.node;
  const hasKey = keyExpressions(config).length > 0;
  const named = config.incremental_strategy || "default";
  if (config.merge_update_columns?.length && config.merge_exclude_columns?.length) {
    throw refusal(job, "project", "A model cannot set both merge_update_columns and merge_exclude_columns.", {
      hint: "Keep one of the two.",
    });
  }
  if (isOverridden(job, macroOf(named))) return { macro: macroOf(named) };
  const name = named === "default" ? (hasKey ? "delete+insert" : "append") : named;
  const builtIn = STRATEGIES.get(name);
  if (builtIn === undefined) {
    const names = [...STRATEGIES.keys()];
    throw refusal(job, "project", `There is no incremental strategy '${name}'.`, {
      hint: didYouMean(name, names) ?? `Use ${names.join(", ")}, or define the macro ${macroOf(name)}(arg_dict).`,
    });
  }
  if (name === "microbatch" && !hasKey) {
    throw refusal(job, "project", `The microbatch model '${job.node.name}' has no unique_key.`, {
      hint: "On Postgres each batch is merged by key, so set unique_key.",
    });
  }
  const replaced = [macroOf(name), ...builtIn.macros].some((macro) => isOverridden(job, macro));
  return replaced ? { macro: macroOf(name) } : builtIn;
}
