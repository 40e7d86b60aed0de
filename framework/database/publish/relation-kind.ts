/** Spelled as in `create`, `alter` and `drop`. */
export type RelationKind = "table" | "view" | "materialized view" | "foreign table";

const KINDS: Readonly<Record<string, RelationKind>> = {
  r: "table",
  p: "table",
  v: "view",
  m: "materialized view",
  f: "foreign table",
};

/** Reads `pg_class.relkind`. Indexes, sequences and types give `undefined`. */
export function relationKindOf(relkind: string): RelationKind | undefined {
  return KINDS[relkind];
}
