import { fitName } from "../../../database/publish/names.ts";
import { QueryError } from "../../../database/query-error.ts";
import { quoteIdentifier, quoteRelation } from "../../../database/quote.ts";
import type { ModelNode } from "../../../manifest/nodes.ts";
import { sql, type Statement } from "../../statement.ts";
import { describeChanges } from "../columns/column-changes.ts";
import { reshape } from "../columns/reshape.ts";
import { columnsFrom, selectColumns } from "../columns/table-columns.ts";
import { checkContract, hasContract } from "../contract/check-contract.ts";
import { columnName, declaredType } from "../contract/definition.ts";
import type { Job, Written } from "../materialization.ts";
import { headerOf, refusal, tagOf, writesAmong } from "../steps.ts";
import { keyExpressions, keyPartsFrom, selectNullParts, withHashJoins } from "../unique-key.ts";
import { evaluate, relationValue } from "../user-macros.ts";
import type { ChosenStrategy } from "./choose-strategy.ts";
import { planSchemaChange } from "./schema-change.ts";
import { predicatesOf } from "./strategies.ts";

const CARDINALITY_VIOLATION = "21000";

/** Under a contract the new rows take the declared types, as the table's did. */
function planNewRows(job: Job, newRows: string, query: Statement): Statement[] {
  if (!hasContract(job)) return [sql`create temporary table ${newRows} as (\n${query}\n)`];
  const { columns } = job.node;
  const definition = columns.map((column) => `${columnName(column)} ${declaredType(job, column)}`).join(", ");
  return [
    `create temporary table ${newRows} (${definition})`,
    sql`insert into ${newRows} select ${columns.map(columnName).join(", ")} from (\n${query}\n) as model`,
  ];
}

function explainRepeatedKey(job: Job, error: unknown): never {
  if (!(error instanceof QueryError && error.sqlState === CARDINALITY_VIOLATION && error.message.includes("MERGE"))) {
    throw error;
  }
  throw refusal(job, "data", `Several new rows of '${job.node.name}' have the unique_key of one row in its table.`, {
    hint: "Make the model give one row for each key (null counts as a value), or use the delete+insert strategy.",
    cause: error,
  });
}

/** Brings the query's rows into the table at `start`, which moves to the draft if its columns must change. */
export async function addRows(
  job: Job<ModelNode>,
  strategy: ChosenStrategy,
  query: Statement,
  start: Written["place"],
): Promise<Written> {
  const { config } = job.node;
  const identifier = fitName(job.target.identifier, "__tsdbt_new");
  const newRows = `pg_temp.${quoteIdentifier(identifier)}`;
  const expressions = "plan" in strategy && config.incremental_strategy !== "append" ? keyExpressions(config) : [];
  await checkContract(job, query);
  const staged = await job.run(
    ...headerOf(job),
    ...planNewRows(job, newRows, query),
    // Nothing else ever analyzes a temporary table, and the join on the key needs its size.
    ...(config.unique_key ? [`analyze ${newRows}`] : []),
    selectNullParts(expressions, newRows),
    selectColumns(quoteRelation(job[start])),
    selectColumns(newRows),
  );
  const tableColumns = columnsFrom(staged.at(-2));
  const { changes, columns } = planSchemaChange(job, tableColumns, columnsFrom(staged.at(-1)));
  const place = await reshape(job, start, tableColumns, changes);
  const key = keyPartsFrom(expressions, staged.at(-3));
  const statements =
    "plan" in strategy
      ? withHashJoins(key, strategy.plan({ table: quoteRelation(job[place]), newRows, columns, key, config }))
      : [
          await evaluate(job, `${strategy.macro}(arg_dict)`, {
            arg_dict: {
              target_relation: relationValue(job, job[place]),
              temp_relation: { $relation: { identifier } },
              unique_key: config.unique_key,
              dest_columns: columns.map((column) => ({ $column: column })),
              incremental_predicates: predicatesOf(config).length > 0 ? predicatesOf(config) : null,
            },
          }),
        ];
  const results = await job
    .run(...statements, `drop table if exists ${newRows}`)
    .catch((error: unknown) => explainRepeatedKey(job, error));
  const writes = writesAmong(results);
  return {
    place,
    kind: "table",
    ...tagOf(writes),
    // A macro's statements can write without their tags showing it.
    changedNothing: place === "target" && "plan" in strategy && writes.every(({ rowCount }) => rowCount === 0),
    notes: describeChanges(changes),
  };
}
