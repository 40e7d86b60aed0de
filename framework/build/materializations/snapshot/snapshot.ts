import { quoteRelation } from "../../../database/quote.ts";

import type { SnapshotNode } from "../../../manifest/nodes.ts";
import { sql } from "../../statement.ts";
import { describeChanges, widenedColumns } from "../columns/column-changes.ts";
import { reshape } from "../columns/reshape.ts";
import { columnsFrom, missingFrom, selectColumns, type TableColumn } from "../columns/table-columns.ts";
import type { Job, Materialization, Written } from "../materialization.ts";
import { headerOf, refusal, tagOf, writesAmong } from "../steps.ts";
import { planTable } from "../table.ts";
import { type KeyPart, withHashJoins } from "../unique-key.ts";
import { checkHistory, checkKey, checkTypes } from "./checks.ts";
import { metaColumnsOf } from "./meta-columns.ts";
import { snapshotTime, strategyOf, versionId } from "./strategy.ts";
import {
  CHANGES,
  planChanges,
  planDeletions,
  planVersions,
  selectVersions,
  SOURCE,
  type Versioning,
} from "./versions.ts";

async function continueHistory(
  job: Job,
  versioning: Versioning,
  history: readonly TableColumn[],
  key: readonly KeyPart[],
): Promise<Written> {
  checkHistory(job, versioning, history);
  const { columns, meta, strategy } = versioning;
  await checkTypes(job, columns, history);
  const changes = { widened: widenedColumns(history, columns), added: missingFrom(history, columns) };
  const place = await reshape(job, "target", history, changes);
  const table = quoteRelation(job[place]);
  const compared = await job.run(
    // Versions are found by their place in the table, which another writer could move.
    `lock table ${table} in share row exclusive mode`,
    ...withHashJoins(key, planChanges(versioning, table, key)),
    `select count(*) from ${CHANGES} where old_row is not null and ended_at is null`,
  );
  const undated = compared.at(-1)?.rows[0]?.[0];
  if (undated !== "0") {
    throw refusal(
      job,
      "data",
      `${strategy.updatedAt} is null in ${undated} of the changed rows of '${job.node.name}'.`,
      {
        hint: "A version cannot end at an unknown time. Fill it in with coalesce(), or leave updated_at unset.",
      },
    );
  }
  const time = await snapshotTime(job);
  const marker = { time, scdId: await versionId(job, [meta.scdId, time]) };
  const deletions = withHashJoins(key, planDeletions(versioning, table, key, marker));
  const results = await job.run(...deletions, ...planVersions(versioning, table), `drop table ${SOURCE}, ${CHANGES}`);
  const writes = writesAmong(results);
  const markers = strategy.hardDeletes === "new_record" ? (writes[0]?.rowCount ?? 0) : 0;
  const rowsAffected = markers + (writes.at(-1)?.rowCount ?? 0);
  return {
    place,
    kind: "table",
    message: `INSERT 0 ${rowsAffected}`,
    rowsAffected,
    changedNothing: place === "target" && writes.every(({ rowCount }) => rowCount === 0),
    notes: describeChanges(changes),
  };
}

/** Adds to the history at the target and never starts it again, so `--full-refresh` has no effect. */
export const snapshot: Materialization<SnapshotNode> = async (job) => {
  const { config } = job.node;
  const target = quoteRelation(job.target);
  if (job.existing !== undefined && job.existing !== "table") {
    throw refusal(job, "data", `The snapshot '${job.node.name}' needs a table, but ${target} is a ${job.existing}.`, {
      hint: "Drop it, or give the snapshot another name.",
    });
  }
  const staged = await job.run(
    ...headerOf(job),
    sql`create temporary table ${SOURCE} as (\n${job.compiled}\n)`,
    `analyze ${SOURCE}`,
    ...(job.existing ? [selectColumns(target)] : []),
    selectColumns(SOURCE),
  );
  const columns = columnsFrom(staged.at(-1));
  const history = job.existing ? columnsFrom(staged.at(-2)) : [];
  const strategy = await strategyOf(job, { sourceTable: SOURCE, source: columns, history });
  const key = await checkKey(job, strategy.key);
  const versioning = { strategy, columns, meta: metaColumnsOf(config), openEnd: config.dbt_valid_to_current || "null" };
  if (job.existing) return continueHistory(job, versioning, history, key);
  const results = await job.run(...planTable(job, selectVersions(versioning)), `drop table ${SOURCE}`);
  return { place: "draft", kind: "table", ...tagOf(results.slice(0, -1)) };
};
