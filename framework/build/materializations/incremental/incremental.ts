import type { ModelNode } from "../../../manifest/nodes.ts";
import type { Materialization } from "../materialization.ts";
import { createTable } from "../table.ts";
import { addRows } from "./add-rows.ts";
import { chooseStrategy } from "./choose-strategy.ts";
import { runBatches } from "./microbatch.ts";

export const incremental: Materialization<ModelNode> = async (job) => {
  const strategy = chooseStrategy(job);
  const keepsTable = job.existing === "table" && !job.fullRefresh;
  // Its result never says that nothing changed, since the next run's windows move with the clock.
  if (job.node.config.incremental_strategy === "microbatch") return runBatches(job, strategy, keepsTable);
  return keepsTable ? addRows(job, strategy, job.compiled, "target") : createTable(job, job.compiled);
};
