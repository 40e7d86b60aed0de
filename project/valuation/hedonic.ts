import type { Property } from "./property.ts";
import type { Terms } from "./terms.ts";

/** What a property's characteristics add to its log price. */
export class Hedonic {
  readonly #terms: Terms;
  readonly #effects: Float64Array;

  constructor(terms: Terms, effects: Float64Array) {
    this.#terms = terms;
    this.#effects = effects;
  }

  valueOf(property: Property): number {
    let sum = 0;
    this.#terms.forEach(property, (term, amount) => (sum += amount * this.#effects[term]!));
    return sum;
  }

  /** Puts categories in an order that trees can split. A rare or unknown one has no effect. */
  categoryEffects({ categories }: Property): number[] {
    return this.#terms.levels.map((levels, feature) => {
      const term = levels.get(categories[feature] ?? null);
      return term === undefined ? 0 : this.#effects[term]!;
    });
  }
}
