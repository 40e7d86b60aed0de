import type { Connection } from "../../database/connection.ts";
import { quoteRelation } from "../../database/quote.ts";
import { beginSnapshot, type StoredRelation } from "../../database/snapshot.ts";
import type { CatalogCache } from "./catalog-cache.ts";
import { countIn, fingerprintOf, planFingerprint } from "./fingerprint.ts";
import type { RelationFact } from "./relation-facts.ts";

export interface SnapshotRequest {
  /** The tables whose rows go into a proof. */
  readonly counted: readonly RelationFact[];
  /** Others that the work will read. */
  readonly alsoLocked?: readonly StoredRelation[];
  /** Statements to run in the same round trip. */
  readonly first?: readonly string[];
}

/**
 * Begins a snapshot, and gives a fingerprint to record for each table, by quoted name.
 *
 * For a table that this run has fingerprinted before, a plain count is enough. If that fingerprint ever matches again,
 * its rows were there all along, since a row version never comes back; and with the same count, no other row was.
 * A partition can leave and come back, so a table with children is always hashed.
 */
export async function beginWitnessedSnapshot(
  connection: Connection,
  cache: CatalogCache,
  { counted, alsoLocked = [], first = [] }: SnapshotRequest,
): Promise<Map<string, string>> {
  const tables = [...new Map(counted.map((table) => [quoteRelation(table), table]))].map(([name, table]) => ({
    name,
    table,
    earlier: table.hasChildren ? undefined : cache.earlierFingerprints.get(name),
  }));
  const queries = tables.map(({ name, table, earlier }) =>
    earlier ? `select count(*) from ${name}` : planFingerprint(table),
  );
  const results = await beginSnapshot(connection, [...counted, ...alsoLocked], [...queries, ...first]);
  const fingerprints = new Map<string, string>();
  for (const [index, { name, table, earlier }] of tables.entries()) {
    let fingerprint = earlier ?? fingerprintOf(results[index]);
    if (countIn(fingerprint) !== results[index]?.rows[0]?.[0]) {
      fingerprint = fingerprintOf((await connection.execute(planFingerprint(table)))[0]);
    }
    fingerprints.set(name, fingerprint);
    cache.earlierFingerprints.set(name, fingerprint);
  }
  return fingerprints;
}
