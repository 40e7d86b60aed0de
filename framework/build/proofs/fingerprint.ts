import type { Result, TextRow } from "../../database/connection.ts";
import { quoteRelation, type RelationName } from "../../database/quote.ts";

/**
 * Counts and hashes where each visible row version lies and which transaction wrote it.
 * Any insert, update or delete changes that, in any partition, and no column needs reading.
 */
export function planFingerprint(relation: RelationName): string {
  return `select count(*), sum(hashtidextended(ctid, xmin::text::bigint + (tableoid::bigint << 31))) from ${quoteRelation(relation)}`;
}

export function fingerprintOf(result: Result<TextRow> | undefined): string {
  const row = result?.rows[0];
  if (row === undefined) throw new Error("A fingerprint query gave no row.");
  return row.join(":");
}

export function countIn(fingerprint: string): string {
  return fingerprint.slice(0, fingerprint.indexOf(":"));
}
