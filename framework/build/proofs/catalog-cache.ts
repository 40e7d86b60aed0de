import type { Connection } from "../../database/connection.ts";
import { isRefusal } from "../../database/publish/refusals.ts";
import { quoteRelation, type RelationName } from "../../database/quote.ts";
import { type Environment, readEnvironment } from "./environment.ts";
import { fingerprintOf, planFingerprint } from "./fingerprint.ts";
import { type FunctionFact, readFunctionFacts } from "./function-facts.ts";
import type { Call, Name } from "./reads.ts";
import { readRelationFacts, readViewQuery, type RelationFact } from "./relation-facts.ts";

/** Each holds a lock until its statement's transaction ends, and a server has only so many. */
const FINGERPRINTS_PER_CALL = 100;

export function nameOfRelation({ schema, identifier }: RelationName): Name {
  return { schema, name: identifier };
}

export function keyOfName({ schema, name }: Name): string {
  return `${schema}\0${name}`;
}

export function keyOfCall(call: Call): string {
  return `${keyOfName(call)}\0${call.argumentCount}`;
}

/** Answers by key, asking once for all that are missing. */
class Answers<Question, Answer> {
  readonly known = new Map<string, Promise<Answer>>();
  readonly #keyOf: (question: Question) => string;
  readonly #ask: (connection: Connection, questions: readonly Question[]) => Promise<Answer[]>;

  constructor(
    keyOf: (question: Question) => string,
    ask: (connection: Connection, questions: readonly Question[]) => Promise<Answer[]>,
  ) {
    this.#keyOf = keyOf;
    this.#ask = ask;
  }

  get(connection: Connection, questions: readonly Question[]): Promise<Answer[]> {
    const keys = questions.map(this.#keyOf);
    const missing = new Map<string, Question>();
    for (const [index, key] of keys.entries()) if (!this.known.has(key)) missing.set(key, questions[index] as Question);
    if (missing.size > 0) {
      const answers = this.#ask(connection, [...missing.values()]);
      for (const [index, key] of [...missing.keys()].entries()) {
        this.known.set(
          key,
          answers.then((all) => all[index] as Answer),
        );
      }
      answers.catch(() => missing.forEach((_, key) => this.known.delete(key)));
    }
    return Promise.all(keys.map((key) => this.known.get(key) as Promise<Answer>));
  }
}

/** Null where a table cannot be read, which matches no proof. */
async function readFingerprints(
  connection: Connection,
  relations: readonly RelationName[],
): Promise<(string | null)[]> {
  const fingerprints: (string | null)[] = [];
  for (let start = 0; start < relations.length; start += FINGERPRINTS_PER_CALL) {
    const some = relations.slice(start, start + FINGERPRINTS_PER_CALL);
    try {
      fingerprints.push(...(await connection.execute(some.map(planFingerprint).join(";"))).map(fingerprintOf));
    } catch (error) {
      if (!isRefusal(error)) throw error;
      fingerprints.push(...some.map(() => null));
    }
  }
  return fingerprints;
}

/**
 * What one run has read of the database. A stale entry that gets into a new proof only disproves it later,
 * so entries must be forgotten just when this run itself changes what they describe.
 */
export class CatalogCache {
  readonly relations = new Answers<Name, RelationFact | null>(keyOfName, readRelationFacts);
  readonly functions = new Answers<Call, FunctionFact>(keyOfCall, readFunctionFacts);
  /** For checking proofs, outside a transaction. New proofs take theirs in the build's own snapshot. */
  readonly fingerprints = new Answers<RelationName, string | null>(quoteRelation, readFingerprints);
  /** The last fingerprint that this run took of each table, by quoted name. It may be out of date, so it never decides a skip. */
  readonly earlierFingerprints = new Map<string, string>();
  readonly viewQueries = new Answers<RelationFact, string | null>(
    (view) => view.stamp,
    (connection, views) => Promise.all(views.map((view) => readViewQuery(connection, view))),
  );
  readonly #environment = new Answers<"", Environment>(String, async (connection) => [
    await readEnvironment(connection),
  ]);

  async environment(connection: Connection): Promise<Environment> {
    return (await this.#environment.get(connection, [""]))[0] as Environment;
  }

  forget(relation: RelationName): void {
    this.relations.known.delete(keyOfName(nameOfRelation(relation)));
    this.relations.known.delete(keyOfName({ schema: null, name: relation.identifier }));
    this.fingerprints.known.delete(quoteRelation(relation));
    this.earlierFingerprints.delete(quoteRelation(relation));
  }

  remember(fact: RelationFact): void {
    this.relations.known.set(keyOfName(nameOfRelation(fact)), Promise.resolve(fact));
  }

  /** For after users' SQL that may have written anywhere. */
  forgetAll(): void {
    for (const answers of [this.relations, this.functions, this.fingerprints, this.#environment]) answers.known.clear();
  }
}
