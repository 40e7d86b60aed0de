import type { StateTable } from "./state-table.ts";
import * as tables from "./tables/index.ts";

/** Statements that bring the state from one format to the next, given the way to name a table. */
export type Migration = (table: (name: string) => string) => string[];

/** Entry `n` makes format `n + 1`. A released entry never changes. */
export const MIGRATIONS: readonly Migration[] = [
  (table) => Object.values<StateTable>(tables).map((each) => each.create(table(each.name))),
  // A pipeline's row is written as it starts, so that a killed one leaves a trace.
  (table) => [`alter table ${table(tables.RUNS.name)} alter finished_at drop not null, add status text`],
];
