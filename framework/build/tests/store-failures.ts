import { withRelationLock } from "../../database/advisory-lock.ts";
import { ensureSchema } from "../../database/catalog.ts";
import type { Connection } from "../../database/connection.ts";
import { draftOf } from "../../database/publish/names.ts";
import { publishDraft } from "../../database/publish/publish-draft.ts";
import { quoteRelation, type RelationName } from "../../database/quote.ts";
import { withTransaction } from "../../database/transaction.ts";
import { storedRelation } from "../../database/stored-name.ts";
import { type Verdict, verdictOfError } from "../result.ts";
import type { Run } from "../run.ts";
import { runStatements, sql } from "../statement.ts";
import { type CompiledTest, failingRows, storesFailures } from "./test-sql.ts";

/** Replaces a relation of failing rows with the draft that `create` makes. Call it outside a transaction. */
export async function replaceFailures(
  run: Run,
  connection: Connection,
  target: RelationName,
  create: (draft: string) => Promise<unknown>,
): Promise<void> {
  const draft = draftOf(target);
  await ensureSchema(connection, target.schema);
  const write = async (): Promise<void> => {
    await create(quoteRelation(draft));
    await publishDraft(connection, { draft, target, signal: run.invocation.signal });
  };
  await withRelationLock(
    connection,
    target,
    () => withTransaction(connection, write),
    () => {},
  );
  run.prover.cache.forget(target);
}

/** Honours `store_failures` for a test on published relations. */
export async function storeIfAsked(
  run: Run,
  connection: Connection,
  test: CompiledTest,
  verdict: Verdict,
): Promise<Verdict> {
  if (verdict.status === "error" || test.compiled.keepsOwnFailures || !storesFailures(test.node, run.invocation))
    return verdict;
  const target = storedRelation(test.node.relation);
  const kind = test.node.config.store_failures_as === "view" ? "view" : "table";
  try {
    await replaceFailures(run, connection, target, (draft) =>
      runStatements(connection, [sql`create ${kind} ${draft} as (\n${failingRows(test)}\n)`]),
    );
  } catch (error) {
    return verdictOfError(test.node, error);
  }
  return verdict.status === "pass"
    ? verdict
    : { ...verdict, notes: [`Failing rows: select * from ${quoteRelation(target)}`] };
}
