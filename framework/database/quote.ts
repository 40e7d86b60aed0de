/** A table or view, spelled as the catalog holds it. */
export interface RelationName {
  readonly schema: string;
  readonly identifier: string;
}

/** Postgres silently cuts longer names. */
export const MAX_IDENTIFIER_BYTES = 63;

export function quoteIdentifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteRelation(relation: RelationName): string {
  return `${quoteIdentifier(relation.schema)}.${quoteIdentifier(relation.identifier)}`;
}

/** Means the same under either setting of `standard_conforming_strings`. */
export function quoteLiteral(text: string | null): string {
  if (text === null) return "null";
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes("\\") ? `E${quoted.replaceAll("\\", "\\\\")}` : quoted;
}
