import type { Invocation } from "../../invocation.ts";
import type { TestNode } from "../../manifest/nodes.ts";
import type { CompiledSql } from "../../template/renderer.ts";
import { sql, type Statement } from "../statement.ts";

/** The number of failures, whether that warns, and whether it fails. */
export type Count = readonly [failures: number, warns: boolean, fails: boolean];

export interface TestSql extends CompiledSql {
  /** Set if the project's own macros have run the test. */
  readonly count?: Count;
  /** Whether they did without the built-in materialization, so that the test's audit table is theirs. */
  readonly keepsOwnFailures?: boolean;
}

export interface CompiledTest {
  readonly node: TestNode;
  readonly compiled: TestSql;
}

export function storesFailures({ config }: TestNode, invocation: Invocation): boolean {
  if (config.store_failures_as) return config.store_failures_as !== "ephemeral";
  return config.store_failures ?? invocation.flags.storeFailures === true;
}

export function failingRows({ node, compiled }: CompiledTest): Statement {
  const { limit } = node.config;
  return limit === null ? compiled : sql`select * from (\n${compiled}\n) as failing limit ${String(limit)}`;
}

/** One row, which holds a `Count`. */
export function planCount(test: CompiledTest): Statement {
  const { fail_calc: count, warn_if: warns, error_if: fails } = test.node.config;
  return sql`select ${count}, ${count} ${warns}, ${count} ${fails} from (\n${failingRows(test)}\n) as dbt_internal_test`;
}

/** A probe only tells that no row fails, which settles a test only under the usual thresholds. */
export function probeOf({ node, compiled }: CompiledTest): CompiledSql["probe"] {
  const { fail_calc: count, warn_if: warns, error_if: fails } = node.config;
  const passesOnNone = (condition: string): boolean => /^\s*(?:!=\s*0|<>\s*0|>\s*\d+)\s*$/.test(condition);
  return count === "count(*)" && passesOnNone(warns) && passesOnNone(fails) ? compiled.probe : undefined;
}
