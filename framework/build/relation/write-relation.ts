import type { Connection } from "../../database/connection.ts";
import { intercept } from "../../database/intercept.ts";
import { dropIndexes, planIndexesAside, planIndexesBack, readIndexNames } from "../../database/publish/inner-names.ts";
import { survey } from "../../database/publish/survey.ts";
import { quoteRelation } from "../../database/quote.ts";
import { withTransaction } from "../../database/transaction.ts";
import { type Job, NeedsLatestRows } from "../materializations/materialization.ts";
import type { Verdict } from "../result.ts";
import { type Run, scopeOf } from "../run.ts";
import { runStatements } from "../statement.ts";
import { TemplateConnection } from "../template-connection.ts";
import { type Assignment, keepsTable } from "./assignment.ts";
import { concludeGates } from "./gate.ts";
import { hooksOf, needsFinalName, runHooks } from "./hooks.ts";
import { obsoleteIndexes } from "./indexes.ts";
import { inspectTarget } from "./inspect.ts";
import { Publication } from "./publication.ts";
import { waitOptions } from "./waiting.ts";
import { withhold } from "./withhold.ts";
import { writeRows } from "./write-rows.ts";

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

/** Commands that leave a table's rows and columns as its tests saw them. */
const KEEPS_ROWS = /^(?:|VACUUM|ANALYZE|CREATE|CLUSTER|REINDEX|GRANT|REVOKE|COMMENT|BEGIN|COMMIT|SET)$/;

/** Runs the post-hooks that share the node's transaction. Tells whether they all could. */
async function runPostHooks(run: Run, job: Job, session: Connection, publication: Publication): Promise<boolean> {
  const { node, target, draft } = job;
  let withheld = false;
  const { connection } = new TemplateConnection(session, {
    async leaveTransaction() {
      withheld = !(await publication.finish());
      if (withheld) throw new Error("The hook needs a commit that the tests refused.");
    },
    async prepare(sql) {
      if (publication.standin && needsFinalName(sql, target, draft)) await publication.swap();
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

async function write(run: Run, assignment: Assignment): Promise<Built> {
  const rows = await writeRows(run, assignment);
  const { job, written } = rows;
  const { connection, node } = job;
  const publication = new Publication(run, rows, assignment.gates);
  let changedSinceTests = false;
  const forHooks = intercept(rows.recorded, {
    before: (sql) => Promise.resolve(sql),
    after: (command) => (changedSinceTests ||= publication.isFinished && !KEEPS_ROWS.test(command)),
  });
  await publication.dress();
  const published = (await runPostHooks(run, job, forHooks, publication)) && (await publication.finish());
  const results = publication.gateResults;
  if (!published) {
    const hasHooks = node.config["pre-hook"].length + node.config["post-hook"].length > 0;
    const isJustItsQuery = publication.standin && !keepsTable(job) && node.resourceType !== "snapshot" && !hasHooks;
    const withheld = await withhold(run, job, results, isJustItsQuery ? undefined : rows.script);
    const tests = withheld.tests.map((test) => ({
      ...test,
      compiledSql: test.compiledSql && publication.withFinalName(test.compiledSql),
    }));
    return { ...withheld, tests };
  }
  // A hook that left the transaction may have begun another.
  if (connection.transactionStatus !== "idle") await connection.execute("commit");
  await runHooks(run.renderer, node, hooksOf(node, "post-hook", "outside"), forHooks, () => scopeOf(run, forHooks));
  const { message, rowsAffected } = written;
  const verdict: Verdict = { status: "success", message, rowsAffected, notes: publication.notes };
  if (changedSinceTests) return { verdict };
  return { verdict, tests: await concludeGates(run, connection, results, publication.withFinalName) };
}

/** Builds, tests and publishes a node. If that fails, the database is left as it was. */
export async function writeRelation(run: Run, assignment: Assignment): Promise<Built> {
  const { node, connection, target, draft, existing } = assignment;
  const outside = hooksOf(node, "pre-hook", "outside");
  if (outside.length > 0 && connection.transactionStatus !== "idle") await connection.execute("commit");
  await runHooks(run.renderer, node, outside, connection, () => scopeOf(run, connection));
  if (keepsTable(assignment)) await dropObsoleteUniqueIndexes(run, assignment);
  const indexes = existing === undefined || existing === "view" ? [] : await readIndexNames(connection, target);
  // The draft may have been committed. If this fails too, the next run clears it.
  async function undo(): Promise<void> {
    if (connection.transactionStatus !== "idle") await connection.execute("rollback");
    await inspectTarget(connection, target, draft);
    await runStatements(connection, planIndexesBack(target, await readIndexNames(connection, target), indexes));
  }
  try {
    const built = await write(run, assignment);
    if (built.verdict.qualifier === "withheld") await undo().catch(() => {});
    return built;
  } catch (error) {
    await undo().catch(() => {});
    if (error instanceof NeedsLatestRows) return writeRelation(run, { ...assignment, claim: undefined });
    throw error;
  }
}
