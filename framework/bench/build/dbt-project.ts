import { deepStrictEqual } from "node:assert";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { BenchDatabase } from "../bench.ts";
import type { Command } from "../stopwatch.ts";

/** The files that make a folder a dbt project, building in the database that the `PG*` variables name. */
export const PROJECT_FILES = {
  "dbt_project.yml": `name: bench
version: "1.0"
profile: bench
flags: { send_anonymous_usage_stats: false }
vars: { minimum: 0 }
`,
  "profiles.yml": `bench:
  target: dev
  outputs:
    dev:
      type: postgres
      host: "{{ env_var('PGHOST') }}"
      port: "{{ env_var('PGPORT') | as_number }}"
      user: "{{ env_var('PGUSER') }}"
      password: ""
      dbname: "{{ env_var('PGDATABASE') }}"
      schema: public
      threads: 4
`,
};

export function dbt(args: readonly string[], cwd: string, { env }: BenchDatabase): Command {
  return { program: "dbt", args, cwd, env };
}

export function psql(args: readonly string[], cwd: string, { env }: BenchDatabase): Command {
  return { program: "psql", args: ["-Xq", "-v", "ON_ERROR_STOP=1", ...args], cwd, env };
}

/** Both tools start without their caches. */
export function removeTarget(dir: string): void {
  rmSync(join(dir, "target"), { recursive: true, force: true });
}

/** Each relation's kind, column types and a digest of its rows. */
function contentsOf(database: BenchDatabase): Promise<unknown[]> {
  return database.query(`select relname, relkind,
      array(select attname || ' ' || format_type(atttypid, atttypmod) from pg_attribute where attrelid = c.oid and attnum > 0 order by attnum) as columns,
      query_to_xml(format('select count(*), sum(hashtext(t::text)) from %s t', c.oid::regclass), false, true, '')::text as rows
    from pg_class c where relnamespace = 'public'::regnamespace and relkind in ('r', 'v') order by relname`);
}

export async function checkSameTables(ours: BenchDatabase, theirs: BenchDatabase): Promise<void> {
  deepStrictEqual(await contentsOf(ours), await contentsOf(theirs));
}
