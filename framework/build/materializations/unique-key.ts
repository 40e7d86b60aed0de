import type { Result, TextRow } from "../../database/connection.ts";
import type { RelationConfig } from "../../manifest/node-config.ts";

/** One part of a unique key. */
export interface KeyPart {
  /** A column or an expression, as the user wrote it. */
  readonly sql: string;
  /** Whether any new row has a null here. */
  readonly hasNulls: boolean;
}

/** Splits `a, coalesce(b, ',')` at the commas between expressions. */
function splitExpressions(text: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const [token] of text.matchAll(/'[^']*'|"[^"]*"|./gs)) {
    if (token === "(" || token === "[") depth += 1;
    if (token === ")" || token === "]") depth -= 1;
    parts.push(token === "," && depth === 0 ? "" : `${parts.pop()}${token}`);
  }
  return parts.map((part) => part.trim());
}

export function keyExpressions({ unique_key: key }: RelationConfig): string[] {
  return [key ?? []]
    .flat()
    .flatMap(splitExpressions)
    .filter((part) => part !== "");
}

export function selectNullParts(expressions: readonly string[], table: string): string {
  return `select ${expressions.map((part) => `exists (select from ${table} where (${part}) is null)`).join(", ")}`;
}

export function keyPartsFrom(expressions: readonly string[], result: Result<TextRow> | undefined): KeyPart[] {
  return expressions.map((sql, index) => ({ sql, hasNulls: result?.rows[0]?.[index] === "t" }));
}

/** Each part of the key as a column of its own, named by `keyAlias`. */
export function keyColumns(expressions: readonly string[]): string {
  return expressions.map((part, index) => `${part} as ${keyAlias(index)}`).join(", ");
}

export function keyAlias(index: number): string {
  return `dbt_unique_key_${index + 1}`;
}

/**
 * Null equals null. `is not distinct from` would say the same, but it forces a nested loop; arrays can be hashed.
 * The constant `case`s are planned away, and only give both sides one type.
 */
function nullSafeEquals(left: string, right: string): string {
  const side = (isLeft: boolean): string => `array[case when ${isLeft} then ${left} else ${right} end]`;
  // For a key that is itself an array, wrapping makes null and empty look alike.
  return `${side(true)} = ${side(false)} and (${left} is null) = (${right} is null)`;
}

/** The condition that two rows have the same key. A part with no null keeps plain `=`, which can use an index. */
export function sameKey(
  key: readonly KeyPart[],
  sides: (part: string, index: number) => readonly [string, string],
): string {
  return key
    .map(({ sql, hasNulls }, index) => {
      const [left, right] = sides(sql, index);
      return hasNulls ? nullSafeEquals(`(${left})`, `(${right})`) : `(${left}) = (${right})`;
    })
    .join(" and ");
}

/** The condition that `table` has a row with the key of the outer query's row. */
export function keyExistsIn(table: string, key: readonly KeyPart[]): string {
  // The subquery shows only aliases, so the bare expressions resolve to the outer row.
  return `exists (
  select from (select ${keyColumns(key.map(({ sql }) => sql))} from ${table}) as new_keys
  where ${sameKey(key, (part, index) => [part, `new_keys.${keyAlias(index)}`])}
)`;
}

/** The planner has no statistics on wrapped keys, and would sort both tables where hashing one is enough. */
export function withHashJoins(key: readonly KeyPart[], statements: readonly string[]): readonly string[] {
  if (!key.some(({ hasNulls }) => hasNulls)) return statements;
  return ["set local enable_mergejoin = off", ...statements, "set local enable_mergejoin to default"];
}
