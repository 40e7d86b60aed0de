import { TsdbtError } from "../../errors/error.ts";
import { Float } from "../../template/values/value.ts";
import { mapLeaves } from "../plain-data.ts";
import type { Problems } from "../problems.ts";
import { readsUnsetVariable, renderScalar, type YamlScope } from "../render-yaml.ts";
import type { Located } from "../yaml.ts";

export interface Extension<T> {
  /** Without the values that read an unset variable. */
  readonly partial: T;
  /** Throws if any value reads an unset variable. */
  readonly complete: () => T;
}

/**
 * Renders an `extract` block, which may read secrets. An unset variable is an error only
 * for the command that needs the block, so that building a project takes none of its publishers' tokens.
 */
export function renderExtension<T>({ value, locate }: Located<T>, scope: YamlScope, problems: Problems): Extension<T> {
  let unset: TsdbtError | undefined;
  const partial = mapLeaves(value, (leaf, path) => {
    try {
      const rendered = renderScalar({ value: leaf, locate }, path, { ...scope, allowSecrets: true });
      return mapLeaves(rendered, (item) => (item instanceof Float ? item.value : item));
    } catch (error) {
      if (!(error instanceof TsdbtError)) throw error;
      if (readsUnsetVariable(String(leaf), scope.invocation)) unset ??= error;
      else problems.report("error", error);
      return undefined;
    }
  }) as T;
  const complete = (): T => {
    if (unset !== undefined) throw unset;
    return partial;
  };
  return { partial, complete };
}
