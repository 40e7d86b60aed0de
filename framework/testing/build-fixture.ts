import type { TestProject } from "./test-project.ts";

export function table(sql: string, config = ""): string {
  return `{{ config(materialized='table'${config && `, ${config}`}) }}\n${sql}`;
}

/** Properties that put tests on the `id` column of one model. */
export function idTests(model: string, tests = "[unique]"): string {
  return `models:\n  - name: ${model}\n    columns:\n      - name: id\n        data_tests: ${tests}\n`;
}

interface Entry {
  readonly unique_id: string;
  readonly status: string;
  readonly adapter_response: { readonly code?: string };
}

/** Runs a command and gives each node's status from `run_results.json`, or `withheld` or `unchanged`, by name. */
export async function statuses(
  project: Pick<TestProject, "runInProcess" | "read">,
  ...args: string[]
): Promise<Record<string, string>> {
  const { code, output } = await project.runInProcess(...args);
  if (code !== 0 && code !== 1) throw new Error(output);
  const { results } = JSON.parse(project.read("target/run_results.json")) as { results: Entry[] };
  return Object.fromEntries(
    results.map(({ unique_id: id, status, adapter_response: { code: word = "" } }) => [
      id.split(".")[2],
      ["WITHHELD", "UNCHANGED"].includes(word) ? word.toLowerCase() : status,
    ]),
  );
}

/** The first column of a query. */
export async function column(project: Pick<TestProject, "query">, sql: string): Promise<unknown[]> {
  return (await project.query(sql)).map((row) => Object.values(row)[0]);
}

/** Drafts, previous versions and indexes that were moved aside. */
export function leftovers(project: Pick<TestProject, "query">): Promise<unknown[]> {
  return column(project, "select relname from pg_class where strpos(relname, '__tsdbt_') > 0");
}
