import { quoteRelation } from "../../database/quote.ts";
import type { IndexConfig } from "../../manifest/node-config.ts";
import type { ModelNode } from "../../manifest/nodes.ts";
import { sql } from "../statement.ts";
import { checkContract } from "./contract/check-contract.ts";
import type { Job, Materialization } from "./materialization.ts";
import { headerOf, refusal, tagOf } from "./steps.ts";

function describeIndex({ unique, type = "btree", columns }: IndexConfig): string {
  const names = columns.map((column) => column.replaceAll(/["\s()]/g, "")).join(", ");
  return `${unique ? "unique " : ""}${type} (${names})`.toLowerCase();
}

/** The indexes that the config adds or takes away, which are all the configuration that Postgres gives such a view. */
async function indexChanges(job: Job<ModelNode>): Promise<string[]> {
  const { rows } = await job.connection.query<IndexConfig & { spatial: boolean }>(
    `select indisunique as unique, amname::text as type,
       array(select pg_get_indexdef(indexrelid, n, true) from generate_series(1, indnkeyatts) as n) as columns,
       amname = 'gist' and indnatts = 1 and exists (
         select from pg_attribute join pg_type on pg_type.oid = atttypid
         where attrelid = indrelid and attnum = indkey[0] and typname in ('geometry', 'geography')
       ) as spatial
     from pg_index join pg_class on pg_class.oid = indexrelid join pg_am on pg_am.oid = relam
     where indrelid = $1::text::regclass`,
    [quoteRelation(job.target)],
  );
  const wanted = (job.node.config.indexes ?? []).map(describeIndex);
  const present = rows.map(describeIndex);
  // A spatial index is made without being configured.
  const configured = rows.filter((index) => !index.spatial).map(describeIndex);
  return [
    ...wanted.filter((index) => !present.includes(index)).map((index) => `new index: ${index}`),
    ...configured.filter((index) => !wanted.includes(index)).map((index) => `removed index: ${index}`),
  ];
}

/** Always a draft: `refresh` would block readers, and would keep the old definition. */
export const materializedView: Materialization<ModelNode> = async (job) => {
  const kind = "materialized view";
  const onChange = job.node.config.on_configuration_change;
  const changes = job.existing === kind && !job.fullRefresh && onChange !== "apply" ? await indexChanges(job) : [];
  if (changes.length > 0) {
    const problem = refusal(
      job,
      "project",
      `The indexes of '${job.node.name}' have changed, and on_configuration_change is '${onChange}'.`,
      { details: changes, hint: "Run it with --full-refresh, or set on_configuration_change: apply." },
    );
    if (onChange === "fail") throw problem;
    job.invocation.emit({ kind: "warning", problem });
    return { place: "target", kind, message: "left as it was", leftAlone: true };
  }
  await checkContract(job, job.compiled);
  const create = sql`create materialized view ${quoteRelation(job.draft)} as (\n${job.compiled}\n)`;
  return { place: "draft", kind, ...tagOf(await job.run(...headerOf(job), create)) };
};
