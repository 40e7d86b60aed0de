import type { StateTable } from "./state-table.ts";
import * as tables from "./tables/index.ts";

/** Statements that bring the state from one format to the next, given the way to name a table. */
export type Migration = (table: (name: string) => string) => string[];

/** Entry `n` makes format `n + 1`. A released entry never changes. */
export const MIGRATIONS: readonly Migration[] = [
  (table) => Object.values<StateTable>(tables).map((each) => each.create(table(each.name))),
];
