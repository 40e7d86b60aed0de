import { quoteIdentifier } from "../../../database/quote.ts";
import type { ModelConfig } from "../../../manifest/node-config.ts";
import { columnList, type TableColumn } from "../columns/table-columns.ts";
import { keyExistsIn, type KeyPart, sameKey } from "../unique-key.ts";

/** New rows, held in a temporary table, and the table that they go into. Both names are quoted. */
export interface Increment {
  readonly table: string;
  readonly newRows: string;
  readonly columns: readonly TableColumn[];
  readonly key: readonly KeyPart[];
  readonly config: ModelConfig;
}

type Strategy = (increment: Increment) => string[];

/** Users' predicates refer to the two sides by dbt's aliases. */
const OLD = "DBT_INTERNAL_DEST";
const NEW = "DBT_INTERNAL_SOURCE";

function textsOf(setting: unknown): string[] {
  return [setting].flat().filter((text) => typeof text === "string");
}

export function predicatesOf(config: ModelConfig): string[] {
  return textsOf(config.predicates ?? config.incremental_predicates);
}

function narrowed(match: string, config: ModelConfig): string {
  return [match, ...predicatesOf(config).map((predicate) => `(${predicate}\n)`)].join(" and ");
}

const append: Strategy = ({ table, newRows, columns }) => [
  `insert into ${table} (${columnList(columns)}) select ${columnList(columns)} from ${newRows}`,
];

const deleteInsert: Strategy = (increment) => {
  const { table, newRows, key, config } = increment;
  if (key.length === 0) return append(increment);
  return [`delete from ${table} as ${OLD} where ${narrowed(keyExistsIn(newRows, key), config)}`, ...append(increment)];
};

function updatedColumns({ columns, config }: Increment): string[] {
  const listed = textsOf(config.merge_update_columns);
  if (listed.length > 0) return listed;
  const excluded = textsOf(config.merge_exclude_columns).map((name) => name.toLowerCase());
  return columns.filter(({ name }) => !excluded.includes(name.toLowerCase())).map(({ name }) => quoteIdentifier(name));
}

const merge: Strategy = (increment) => {
  const { table, newRows, columns, key, config } = increment;
  if (key.length === 0) return append(increment);
  const match = sameKey(key, (part) => [`${OLD}.${part}`, `${NEW}.${part}`]);
  const assignments = updatedColumns(increment).map((column) => `${column} = ${NEW}.${column}`);
  return [
    `merge into ${table} as ${OLD}
using ${newRows} as ${NEW} on ${narrowed(match, config)}
when matched then ${assignments.length > 0 ? `update set ${assignments.join(", ")}` : "do nothing"}
when not matched then insert (${columnList(columns)}) values (${columnList(columns)})`,
  ];
};

export interface BuiltInStrategy {
  readonly plan: Strategy;
  /** The macros that dbt would go through after the strategy's own. A project may replace any of them. */
  readonly macros: readonly string[];
}

export const STRATEGIES: ReadonlyMap<string, BuiltInStrategy> = new Map([
  ["append", { plan: append, macros: ["get_insert_into_sql"] }],
  ["delete+insert", { plan: deleteInsert, macros: ["get_delete_insert_merge_sql"] }],
  ["merge", { plan: merge, macros: ["get_merge_sql", "get_merge_update_columns"] }],
  ["microbatch", { plan: merge, macros: ["get_incremental_merge_sql", "get_merge_sql", "get_merge_update_columns"] }],
]);
