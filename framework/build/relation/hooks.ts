import type { Connection } from "../../database/connection.ts";
import type { RelationName } from "../../database/quote.ts";
import type { Hook } from "../../manifest/node-config.ts";
import type { RelationNode, SqlNode } from "../../manifest/nodes.ts";
import type { Renderer, RenderScope } from "../../template/renderer.ts";
import { runStatements } from "../statement.ts";
import { escapePattern } from "./escape-pattern.ts";

/** A node's hooks that run inside its transaction, or outside it. */
export function hooksOf(node: RelationNode, key: "pre-hook" | "post-hook", where: "inside" | "outside"): Hook[] {
  return node.config[key].filter((hook) => hook.transaction === (where === "inside"));
}

/** Whether a post-hook makes a GiST index once the node is published, which an automatic one would double. */
export function indexesShapesLate(node: RelationNode): boolean {
  return node.config["post-hook"].some(
    ({ sql, transaction }) => /\busing\s+gist\b/i.test(sql) && (!transaction || /\bconcurrently\b/i.test(sql)),
  );
}

/** Renders each hook only when those before it have run. */
export async function runHooks(
  renderer: Renderer,
  node: SqlNode,
  hooks: readonly Hook[],
  connection: Connection,
  scope: () => RenderScope,
): Promise<void> {
  for (const hook of hooks) {
    const compiled = await renderer.renderHook(node, hook, scope());
    if (compiled.sql.trim() !== "") await runStatements(connection, [compiled]);
  }
}

const COMMENT_OR_STRING = /--[^\n]*|\/\*[^]*?\*\/|"(?:[^"]|"")*"|'(?:[^']|'')*'|(\$\w*\$)[^]*?\1/g;
const TAKES_AWAY = /^\s*(?:drop|alter(?=[^]*\b(?:rename\s+to|set\s+schema)\b))\s+(?:table|view|materialized)\b/i;

/**
 * Whether a post-hook only works once the table has its final name: it spells that name out,
 * puts the draft's name in a string, where it would outlive the draft, or drops, renames or moves the table.
 */
export function needsFinalName(sql: string, target: RelationName, draft: RelationName): boolean {
  let keepsDraftName = false;
  const code = sql.replaceAll(COMMENT_OR_STRING, (text) => {
    keepsDraftName ||= /^['$]/.test(text) && text.includes(draft.identifier);
    return /^[-/]/.test(text) ? " " : text;
  });
  const takesDraftAway = code
    .split(";")
    .some((statement) => statement.includes(draft.identifier) && TAKES_AWAY.test(statement));
  const name = escapePattern(target.identifier);
  // The draft's own quoted name may hold the table's as its schema or database.
  const others = code.replaceAll(/(?:"(?:[^"]|"")*"\.){1,2}"(?:[^"]|"")*"/g, (relation) =>
    relation.includes(draft.identifier) ? " " : relation,
  );
  return (
    keepsDraftName || takesDraftAway || new RegExp(`(?<![\\p{L}\\p{N}_])${name}(?![\\p{L}\\p{N}_])`, "iu").test(others)
  );
}
