import type { Connection } from "../../database/connection.ts";
import { quoteRelation, type RelationName } from "../../database/quote.ts";
import { CatalogCache, keyOfName, nameOfRelation } from "./catalog-cache.ts";
import { type Claim, digestOf, isCurrent, type Proof } from "./proof.ts";
import type { Name } from "./reads.ts";

function bareName({ schema, name }: Name): Name {
  return { schema, name };
}

/** Decides whether work is provably unchanged. */
export class Prover {
  readonly cache = new CatalogCache();
  readonly #proofs: ReadonlyMap<string, Proof>;
  readonly #assumedRebuilt = new Set<string>();

  constructor(proofs: ReadonlyMap<string, Proof>) {
    this.#proofs = proofs;
  }

  /** Reads what these nodes' proofs need in a few round trips. Large tables wait, since a change elsewhere may spare the scan. */
  async readAhead(connection: Connection, nodeIds: Iterable<string>): Promise<void> {
    const proofs = [...nodeIds].flatMap((id) => this.#proofs.get(id) ?? []).filter(isCurrent);
    await this.cache.functions.get(
      connection,
      proofs.flatMap((proof) => proof.functions),
    );
    const facts = await this.cache.relations.get(
      connection,
      proofs.flatMap((proof) => proof.relations.map(bareName)),
    );
    const counted = new Set(proofs.flatMap((proof) => proof.rows.map(quoteRelation)));
    const small = facts
      .filter((fact) => fact !== null)
      .filter((fact) => fact.small && fact.doubt === null && counted.has(quoteRelation(fact)));
    await this.cache.fingerprints.get(connection, small);
  }

  /** For a dry run: later checks take this relation as changed. */
  assumeRebuilt(relation: RelationName): void {
    this.#assumedRebuilt.add(keyOfName(nameOfRelation(relation)));
  }

  /** Why the work must run, or nothing if it is proven unchanged. Call it outside a transaction. */
  async whyRun(connection: Connection, claim: Claim, output?: RelationName): Promise<string | undefined> {
    const proof = this.#proofs.get(claim.nodeId);
    if (proof === undefined) return "no earlier run proves it";
    if (!isCurrent(proof)) return "another release of tsdbt ran it";
    if (proof.code !== claim.code) return claim.nodeId.startsWith("seed.") ? "its file changed" : "its SQL changed";
    if (proof.config !== claim.config) return "its config changed";
    const { cache } = this;
    if (proof.environment !== digestOf((await cache.environment(connection)).stamp)) {
      return "the database's settings, types or operators changed";
    }
    const describe = (relation: RelationName): string =>
      output && quoteRelation(relation) === quoteRelation(output)
        ? "its own output"
        : `${relation.schema}.${relation.identifier}`;

    const functions = await cache.functions.get(connection, proof.functions);
    const redefined = proof.functions.find(({ stamp }, index) => functions[index]?.stamp !== stamp);
    if (redefined) return `function ${redefined.name}() was redefined`;

    const facts = await cache.relations.get(connection, proof.relations.map(bareName));
    for (const [index, { schema, name, stamp }] of proof.relations.entries()) {
      const fact = facts[index];
      if (fact && this.#assumedRebuilt.has(keyOfName(nameOfRelation(fact))))
        return `${describe(fact)} will be built first`;
      if ((fact?.stamp ?? "") === stamp) continue;
      return fact
        ? `${describe(fact)} was rebuilt or altered`
        : `${schema ? describe({ schema, identifier: name }) : name} is gone`;
    }
    for (const rows of proof.rows) {
      const [fingerprint] = await cache.fingerprints.get(connection, [rows]);
      if (fingerprint) cache.earlierFingerprints.set(quoteRelation(rows), fingerprint);
      if (fingerprint !== rows.fingerprint) return `the rows of ${describe(rows)} changed`;
    }
    return undefined;
  }
}
