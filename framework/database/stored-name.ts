import type { RelationName } from "./quote.ts";

/** Postgres folds only ASCII letters of a name without quotes. */
export function foldName(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

/** The name that the catalog holds for an identifier written in SQL. */
export function storedName(identifier: string): string {
  return identifier.startsWith('"') ? identifier.slice(1, -1).replaceAll('""', '"') : foldName(identifier);
}

/** A node's relation as the catalog holds it, which differs where the project turns quoting off. */
export function storedRelation(
  relation: RelationName & { readonly quoting: Readonly<Record<keyof RelationName, boolean>> },
): RelationName {
  const part = (key: keyof RelationName): string => (relation.quoting[key] ? relation[key] : foldName(relation[key]));
  return { schema: part("schema"), identifier: part("identifier") };
}
