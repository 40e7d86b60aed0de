/** A node of Postgres's parse tree, as libpg-query gives it. */
export type TreeNode = Readonly<Record<string, unknown>>;

export interface RangeVar {
  readonly schemaname?: string;
  readonly relname: string;
  readonly alias?: unknown;
  /** In UTF-8 bytes. */
  readonly location: number;
}

export type ParseSql = (sql: string) => unknown;

let parser: Promise<ParseSql> | undefined;

/** Postgres's own parser. It is WebAssembly, so it loads only when something needs it. */
export function loadSqlParser(): Promise<ParseSql> {
  parser ??= import("libpg-query").then(async ({ loadModule, parseSync }) => {
    await loadModule();
    return parseSync;
  });
  return parser;
}

interface WithClause {
  readonly ctes: readonly { readonly CommonTableExpr: { readonly ctename: string; readonly ctequery: unknown } }[];
  readonly recursive?: boolean;
}

/** Calls `visit` with each field of the tree that holds an object. A `RangeVar` that names a CTE is left out. */
export function walkTree(tree: unknown, visit: (field: string, node: TreeNode) => void): void {
  function walk(value: unknown, outerCtes: readonly string[]): void {
    if (Array.isArray(value)) {
      for (const item of value) walk(item, outerCtes);
      return;
    }
    if (typeof value !== "object" || value === null) return;
    const node = value as TreeNode;
    let ctes = outerCtes;
    const withClause = node.withClause as WithClause | undefined;
    if (withClause !== undefined) {
      const names = withClause.ctes.map((cte) => cte.CommonTableExpr.ctename);
      ctes = [...outerCtes, ...names];
      // Without `recursive`, a CTE sees only those before it, so its own name still means the table.
      for (const [index, cte] of withClause.ctes.entries()) {
        walk(cte.CommonTableExpr.ctequery, withClause.recursive ? ctes : [...outerCtes, ...names.slice(0, index)]);
      }
    }
    for (const field in node) {
      const child = node[field];
      if (field === "withClause" || typeof child !== "object" || child === null) continue;
      if (field === "RangeVar" && namesCte(child as RangeVar, ctes)) continue;
      visit(field, child as TreeNode);
      walk(child, ctes);
    }
  }
  walk(tree, []);
}

function namesCte(relation: RangeVar, ctes: readonly string[]): boolean {
  return relation.schemaname === undefined && ctes.includes(relation.relname);
}
