import { quoteRelation } from "../../database/quote.ts";
import { sql, type Statement } from "../statement.ts";
import { checkContract, hasContract } from "./contract/check-contract.ts";
import { columnName, tableDefinition } from "./contract/definition.ts";
import type { Job, Materialization, Written } from "./materialization.ts";
import { headerOf, tagOf } from "./steps.ts";
import { userCreate } from "./user-macros.ts";

export function planTable(job: Job, query: Statement): Statement[] {
  const draft = quoteRelation(job.draft);
  const create = `create ${job.node.config.unlogged ? "unlogged " : ""}table ${draft}`;
  if (!hasContract(job)) return [sql`${create} as (\n${query}\n)`];
  const columns = job.node.columns.map(columnName).join(", ");
  return [
    `${create} (\n${tableDefinition(job)}\n)`,
    sql`insert into ${draft} (${columns}) select ${columns} from (\n${query}\n) as model`,
  ];
}

/** Makes the draft a table of the query's rows. */
export async function createTable(job: Job, query: Statement): Promise<Written> {
  await checkContract(job, query);
  const own = await userCreate(job, "table", query);
  const results = await job.run(...(own ? [own] : [...headerOf(job), ...planTable(job, query)]));
  return { place: "draft", kind: "table", ...tagOf(results) };
}

export const table: Materialization = (job) => createTable(job, job.compiled);
