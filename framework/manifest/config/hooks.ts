import { isDict, listOf } from "../plain-data.ts";
import type { Hook } from "../node-config.ts";
import type { Problems } from "../problems.ts";
import type { Located } from "../yaml.ts";

/** Reads one hook or a list: SQL, `{sql, transaction}`, or that mapping as JSON, which `after_commit()` returns. */
export function readHooks({ value, locate }: Located, problems: Problems): Hook[] {
  return listOf(value).flatMap((item, index) => {
    const path = Array.isArray(value) ? [index] : [];
    const hook = typeof item === "string" ? (fromJson(item) ?? { sql: item }) : item;
    if (isDict(hook) && typeof hook.sql === "string") {
      return [{ sql: hook.sql, transaction: hook.transaction !== false, location: locate([...path, "sql"]) }];
    }
    problems.error("A hook must be SQL text, or a mapping with 'sql'.", locate(path));
    return [];
  });
}

function fromJson(text: string): unknown {
  if (!/^\s*\{\s*"/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
