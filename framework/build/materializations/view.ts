import { quoteRelation } from "../../database/quote.ts";
import type { ModelNode } from "../../manifest/nodes.ts";
import { sql } from "../statement.ts";
import { checkContract } from "./contract/check-contract.ts";
import type { Materialization } from "./materialization.ts";
import { headerOf } from "./steps.ts";
import { userCreate } from "./user-macros.ts";

export const view: Materialization<ModelNode> = async (job) => {
  await checkContract(job, job.compiled);
  const own = await userCreate(job, "view", job.compiled);
  await job.run(
    ...(own ? [own] : [...headerOf(job), sql`create view ${quoteRelation(job.draft)} as (\n${job.compiled}\n)`]),
  );
  return { place: "draft", kind: "view", message: "CREATE VIEW" };
};
