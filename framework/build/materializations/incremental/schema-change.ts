import type { ModelNode } from "../../../manifest/nodes.ts";
import { type ColumnChanges, describeChanges, retypedColumns, widenedColumns } from "../columns/column-changes.ts";
import { missingFrom, type TableColumn } from "../columns/table-columns.ts";
import { hasContract } from "../contract/check-contract.ts";
import type { Job } from "../materialization.ts";
import { refusal } from "../steps.ts";

export interface SchemaPlan {
  readonly changes: ColumnChanges;
  /** The columns that the new rows fill. */
  readonly columns: readonly TableColumn[];
}

/** What `on_schema_change` makes of the difference between the table's columns and the model's. */
export function planSchemaChange(
  job: Job<ModelNode>,
  table: readonly TableColumn[],
  incoming: readonly TableColumn[],
): SchemaPlan {
  const { name, config } = job.node;
  const widened = hasContract(job) ? [] : widenedColumns(table, incoming);
  const added = missingFrom(table, incoming);
  const writable = table.filter(({ generated }) => !generated);
  const dropped = missingFrom(incoming, writable);
  const retyped = retypedColumns(table, incoming, widened);
  const refuse = (changes: ColumnChanges): never => {
    throw refusal(
      job,
      "data",
      `The columns of '${name}' no longer match its table, and on_schema_change is '${config.on_schema_change}'.`,
      {
        details: describeChanges(changes),
        hint: "Set on_schema_change to append_new_columns or sync_all_columns, or run it with --full-refresh.",
      },
    );
  };
  switch (config.on_schema_change) {
    case "sync_all_columns":
      return { changes: { widened, added, dropped, retyped }, columns: incoming };
    case "append_new_columns":
      return { changes: { widened, added }, columns: incoming };
    case "fail":
      if (added.length + dropped.length + retyped.length > 0) refuse({ widened: [], added, dropped, retyped });
      return { changes: { widened, added }, columns: incoming };
    default:
      if (dropped.length > 0) refuse({ widened: [], added: [], dropped });
      return { changes: { widened, added: [] }, columns: writable };
  }
}
