import { planIndexesAside, planIndexesBack, readIndexNames } from "../../database/publish/inner-names.ts";
import { asideName } from "../../database/publish/names.ts";
import { survey } from "../../database/publish/survey.ts";
import { planRename } from "../../database/publish/swap.ts";
import { quoteRelation } from "../../database/quote.ts";
import { withTransaction } from "../../database/transaction.ts";
import type { Verdict } from "../result.ts";
import { type Run, scopeOf } from "../run.ts";
import { runStatements } from "../statement.ts";
import { TemplateConnection } from "../template-connection.ts";
import { storeIfAsked } from "../tests/store-failures.ts";
import { type Assignment, keepsTable } from "./assignment.ts";
import { withholds } from "./gate.ts";
import { hooksOf, needsFinalName, runHooks } from "./hooks.ts";
import { dropIndexes, obsoleteIndexes } from "./indexes.ts";
import { inspectTarget } from "./inspect.ts";
import { Publication } from "./publication.ts";
import { waitOptions } from "./waiting.ts";
import { withhold } from "./withhold.ts";
import { type Uncommitted, writeRows } from "./write-rows.ts";

export interface Built {
  readonly verdict: Verdict;
  /** One for each gating test. Absent if they have yet to run, on the published relation. */
  readonly tests?: readonly Verdict[];
}

/** A unique index that the config has given up would refuse the very rows that it now allows. */
async function dropObsoleteUniqueIndexes(run: Run, { connection, node, target }: Assignment): Promise<void> {
  const table = await survey(connection, quoteRelation(target));
  const configs = node.config.indexes ?? [];
  const indexes = obsoleteIndexes(target, configs, table.indexes).filter((index) => index.unique);
  if (indexes.length === 0) return;
  const drop = async (): Promise<void> => {
    await connection.execute(planIndexesAside(target.schema, indexes).join(";"));
    await dropIndexes(connection, table, indexes, waitOptions(run, node));
  };
  await (connection.transactionStatus === "idle" ? withTransaction(connection, drop) : drop());
}

/** Runs the post-hooks that share the node's transaction. Tells whether they all could. */
async function runPostHooks(
  run: Run,
  { job, recorded, script }: Uncommitted,
  publication: Publication,
): Promise<boolean> {
  const { node, target, draft, existing } = job;
  let withheld = false;
  const { connection } = new TemplateConnection(recorded, {
    async leaveTransaction() {
      withheld = !(await publication.finish());
      if (withheld) throw new Error("The hook needs a commit that the tests refused.");
    },
    async prepare(sql) {
      if (publication.standin && needsFinalName(sql, target, draft)) {
        await publication.swap();
        script.push(
          ...(existing ? [planRename(target, asideName(target.identifier, 0))] : []),
          planRename(draft, target.identifier),
        );
      }
      return publication.standin ? sql : publication.withFinalName(sql);
    },
  });
  try {
    await runHooks(run.renderer, node, hooksOf(node, "post-hook", "inside"), connection, () =>
      scopeOf(run, connection, publication.standin),
    );
  } catch (error) {
    if (!withheld) throw error;
  }
  return !withheld;
}

async function concludeWithheld(
  run: Run,
  { job, script }: Uncommitted,
  { gateResults }: Publication,
): Promise<Required<Built>> {
  const { node, existing } = job;
  const hasHooks = node.config["pre-hook"].length + node.config["post-hook"].length > 0;
  const isJustItsQuery = !keepsTable(job) && node.resourceType !== "snapshot" && !hasHooks;
  const failed = gateResults.filter(withholds).map((result) => result.node.name);
  const message = `withheld, so ${existing ? "readers keep the previous version" : "it does not exist yet"}: ${failed.join(", ")} did not pass`;
  const tests = await withhold(run, job, gateResults, isJustItsQuery ? undefined : script);
  return { verdict: { status: "success", qualifier: "withheld", message }, tests };
}

async function concludePublished(
  run: Run,
  { job, written }: Uncommitted,
  publication: Publication,
): Promise<Required<Built>> {
  const { connection, node } = job;
  // A hook that left the transaction may have begun another.
  if (connection.transactionStatus !== "idle") await connection.execute("commit");
  await runHooks(run.renderer, node, hooksOf(node, "post-hook", "outside"), connection, () => scopeOf(run, connection));
  const tests: Verdict[] = [];
  for (const { node: test, compiled, verdict } of publication.gateResults) {
    const final = compiled && { ...compiled, sql: publication.withFinalName(compiled.sql) };
    tests.push(final ? await storeIfAsked(run, connection, { node: test, compiled: final }, verdict) : verdict);
  }
  const { message, rowsAffected } = written;
  return { verdict: { status: "success", message, rowsAffected, notes: publication.notes }, tests };
}

async function write(run: Run, assignment: Assignment): Promise<Built> {
  const rows = await writeRows(run, assignment);
  const publication = new Publication(run, rows, assignment.gates);
  await publication.dress();
  const published = (await runPostHooks(run, rows, publication)) && (await publication.finish());
  const { verdict, tests } = await (published ? concludePublished : concludeWithheld)(run, rows, publication);
  const testSql = publication.gateResults.map(({ compiled }) => compiled && publication.withFinalName(compiled.sql));
  return { verdict, tests: tests.map((test, index) => ({ ...test, compiledSql: testSql[index] })) };
}

/** Builds, tests and publishes a node. If that fails, the database is left as it was. */
export async function writeRelation(run: Run, assignment: Assignment): Promise<Built> {
  const { connection, target, draft, existing } = assignment;
  if (keepsTable(assignment)) await dropObsoleteUniqueIndexes(run, assignment);
  const indexes = existing === undefined || existing === "view" ? [] : await readIndexNames(connection, target);
  try {
    return await write(run, assignment);
  } catch (error) {
    // The draft may have been committed. If this fails too, the next run clears it.
    const undo = async (): Promise<void> => {
      if (connection.transactionStatus !== "idle") await connection.execute("rollback");
      await inspectTarget(connection, target, draft);
      await runStatements(connection, planIndexesBack(target, await readIndexNames(connection, target), indexes));
    };
    await undo().catch(() => {});
    throw error;
  }
}
