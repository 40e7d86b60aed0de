import type { Connection } from "../../database/connection.ts";
import { intercept } from "../../database/intercept.ts";
import { planIndexesAside, planIndexesBack, readIndexNames } from "../../database/publish/inner-names.ts";
import { survey } from "../../database/publish/survey.ts";
import { quoteRelation } from "../../database/quote.ts";
import { withTransaction } from "../../database/transaction.ts";
import type { TestNode } from "../../manifest/nodes.ts";
import type { Renderer } from "../../template/renderer.ts";
import { materializationOf } from "../materializations/index.ts";
import type { Job } from "../materializations/materialization.ts";
import type { Claim } from "../proofs/proof.ts";
import type { Verdict } from "../result.ts";
import { type Run, scopeOf } from "../run.ts";
import { runStatements } from "../statement.ts";
import { TemplateConnection } from "../template-connection.ts";
import { storeIfAsked } from "../tests/store-failures.ts";
import { accumulates, relationClaim } from "./claim.ts";
import { withholds } from "./gate.ts";
import { needsFinalName, runHooks } from "./hooks.ts";
import { dropIndexes, obsoleteIndexes } from "./indexes.ts";
import { inspectTarget } from "./inspect.ts";
import { ASYNC_COMMIT, Publication } from "./publication.ts";
import { waitOptions } from "./waiting.ts";
import { withhold } from "./withhold.ts";
import { Witness } from "./witness.ts";

export interface Built {
  readonly verdict: Verdict;
  /** One for each gating test. Absent if they have yet to run, on the published relation. */
  readonly tests?: readonly Verdict[];
}

/** A node that is rendered and locked. `claim` is absent if it cannot be proven. */
export type Assignment = Pick<
  Job,
  "node" | "connection" | "target" | "draft" | "existing" | "fullRefresh" | "compiled"
> & {
  readonly gates: readonly TestNode[];
  readonly claim: Claim | undefined;
};

/** Stops a hook whose statement needed the commit that the tests refused. */
class Withheld extends Error {}

export function keepsTable({
  node,
  existing,
  fullRefresh,
}: Pick<Assignment, "node" | "existing" | "fullRefresh">): boolean {
  return accumulates(node) && existing === "table" && (node.resourceType === "snapshot" || !fullRefresh);
}

/** Notes what is run, so that a withheld build can be repeated by hand. Queries with parameters only read the catalog. */
function recording(connection: Connection, script: string[]): Connection {
  return intercept(connection, {
    before(sql, parameters) {
      if (parameters === undefined) script.push(sql);
      return Promise.resolve(sql);
    },
  });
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

async function runPostHooks(run: Run, job: Job, publication: Publication, recorded: Connection): Promise<boolean> {
  const { node, target, draft } = job;
  const hooks = node.config["post-hook"].filter((hook) => hook.transaction);
  let withheld = false;
  const { connection } = new TemplateConnection(recorded, {
    async leaveTransaction() {
      withheld = !(await publication.finish());
      if (withheld) throw new Withheld();
    },
    async prepare(sql) {
      if (publication.standin && needsFinalName(sql, target, draft)) await publication.swap();
      return publication.standin ? sql : publication.withFinalName(sql);
    },
  });
  try {
    await runHooks(run.renderer, node, hooks, connection, () => scopeOf(run, connection, publication.standin));
  } catch (error) {
    if (!withheld) throw error;
  }
  return !withheld;
}

async function write(run: Run, assignment: Assignment): Promise<Built> {
  const { connection, node, target, existing, gates, compiled } = assignment;
  const { config } = node;
  const materialization = await materializationOf(node);
  let claim = assignment.claim;
  const witness = claim && (await Witness.begin(run, connection, node, compiled.sql, gates, [ASYNC_COMMIT]));
  if (connection.transactionStatus === "idle") await connection.execute(`begin; ${ASYNC_COMMIT}`);

  const script: string[] = [];
  const recorded = recording(connection, script);
  const template = new TemplateConnection(recorded).connection;
  const scope = scopeOf(run, template);
  await runHooks(
    run.renderer,
    node,
    config["pre-hook"].filter((hook) => hook.transaction),
    template,
    () => scope,
  );
  if (connection.transactionStatus === "idle") await connection.execute("begin");

  const namesIndexes = config["post-hook"].length > 0 || Boolean(config.indexes?.length) || config.contract.enforced;
  if (existing && namesIndexes && !keepsTable(assignment)) {
    await runStatements(recorded, planIndexesAside(target.schema, await readIndexNames(connection, target)));
  }
  // A materialization that renders more than the model runs users' macros, which no proof covers.
  const renderer: Renderer = {
    ...run.renderer,
    compile: (...args) => ((claim = undefined), run.renderer.compile(...args)),
    renderHook: (...args) => ((claim = undefined), run.renderer.renderHook(...args)),
    callMacro: (...args) => ((claim = undefined), run.renderer.callMacro(...args)),
  };
  const { project, invocation } = run;
  const job: Job = {
    ...assignment,
    project,
    invocation,
    renderer,
    scope,
    run: (...statements) => runStatements(recorded, statements),
  };
  const written = await materialization(job);
  // A seed's file may have been saved again while it was read.
  if (node.resourceType === "seed" && relationClaim(run, node, "").code !== claim?.code) claim = undefined;

  const publication = new Publication(run, job, written, gates, witness);
  await publication.dress();
  const published = (await runPostHooks(run, job, publication, recorded)) && (await publication.finish(() => claim));
  const { gateResults, notes, withFinalName } = publication;
  const { message, rowsAffected } = written;
  const withSql = (verdict: Verdict, index: number): Verdict => {
    const sql = gateResults[index]?.compiled?.sql;
    return { ...verdict, compiledSql: sql && withFinalName(sql) };
  };

  if (!published) {
    const isJustItsQuery =
      written.place === "draft" &&
      !keepsTable(assignment) &&
      node.resourceType !== "snapshot" &&
      config["pre-hook"].length + config["post-hook"].length === 0;
    const tests = await withhold(run, job, gateResults, isJustItsQuery ? undefined : script);
    const failed = gateResults
      .filter(withholds)
      .map((result) => result.node.name)
      .join(", ");
    const readers = existing ? "readers keep the previous version" : "it does not exist yet";
    return {
      verdict: { status: "success", qualifier: "withheld", message: `withheld, so ${readers}: ${failed} did not pass` },
      tests: tests.map(withSql),
    };
  }

  // A hook that needed to leave the transaction may have begun another.
  if (connection.transactionStatus !== "idle") await connection.execute("commit");
  await runHooks(
    run.renderer,
    node,
    config["post-hook"].filter((hook) => !hook.transaction),
    connection,
    () => scopeOf(run, connection),
  );
  const tests: Verdict[] = [];
  for (const { node: test, compiled: rendered, verdict } of gateResults) {
    const final = rendered && { sql: withFinalName(rendered.sql), locate: (offset: number) => rendered.locate(offset) };
    tests.push(final ? await storeIfAsked(run, connection, { node: test, compiled: final }, verdict) : verdict);
  }
  return { verdict: { status: "success", message, rowsAffected, notes }, tests: tests.map(withSql) };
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
