import type { Comparables } from "./comparables.ts";
import type { Property, Sale } from "./property.ts";
import { quantile, solve, thin } from "./statistics.ts";
import { Terms } from "./terms.ts";

const MAX_SALES = 15_000;
/** In sales' worth of evidence: the pull of a term towards zero, and of a knot towards the next. */
const LEVEL_PENALTY = 15;
const KNOT_PENALTY = 0.05;
const BEND_PENALTY = 2;
/** Errors beyond this multiple of the median error lose weight. */
const ROBUST_BEYOND = 2;

/**
 * What a property's characteristics add to its log price. It is fitted to the differences between each sale and
 * its comparables, in which location cancels out.
 */
export class Hedonic {
  readonly #terms: Terms;
  readonly #effects: Float64Array;

  /** With an `earlier` fit, the sales that it found to be far off count less. */
  constructor(sales: readonly Sale[], comparables: Comparables, earlier?: Hedonic) {
    const terms = (this.#terms = earlier ? earlier.#terms : new Terms(sales));
    const size = terms.count;
    const differences = thin(sales, MAX_SALES).map((sale) => differenceOf(sale, sales, comparables, terms));
    const errors = differences.map(({ used, amounts, logRatio }) =>
      earlier ? Math.abs(used.reduce((rest, term, at) => rest - amounts[at]! * earlier.#effects[term]!, logRatio)) : 0,
    );
    const limit = ROBUST_BEYOND * quantile(errors, 0.5);
    const matrix = penaltiesOf(terms);
    this.#effects = new Float64Array(size);
    differences.forEach(({ used, amounts, logRatio }, index) => {
      const weight = errors[index]! > limit ? limit / errors[index]! : 1;
      for (let row = 0; row < used.length; row++) {
        const amount = weight * amounts[row]!;
        const start = used[row]! * size;
        this.#effects[used[row]!]! += amount * logRatio;
        for (let column = 0; column <= row; column++) matrix[start + used[column]!]! += amount * amounts[column]!;
      }
    });
    solve(matrix, this.#effects, size);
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

interface Difference {
  /** The terms that differ, in rising order. */
  readonly used: Int32Array;
  readonly amounts: Float64Array;
  readonly logRatio: number;
}

function differenceOf(sale: Sale, sales: readonly Sale[], comparables: Comparables, terms: Terms): Difference {
  const { indexes, weights } = comparables.of(sale);
  const row = new Float64Array(terms.count);
  let logRatio = Math.log(sale.price);
  terms.forEach(sale, (term, amount) => (row[term]! += amount));
  indexes.forEach((index, at) => {
    const weight = weights[at]!;
    logRatio -= weight * Math.log(sales[index]!.price);
    terms.forEach(sales[index]!, (term, amount) => (row[term]! -= weight * amount));
  });
  const used: number[] = [];
  for (let term = 0; term < row.length; term++) if (Math.abs(row[term]!) > 1e-9) used.push(term);
  return { used: new Int32Array(used), amounts: new Float64Array(used.map((term) => row[term]!)), logRatio };
}

function penaltiesOf({ count, curves }: Terms): Float64Array {
  const matrix = new Float64Array(count * count);
  const diagonal = (term: number): number => term * count + term;
  for (let term = 0; term < count; term++) matrix[diagonal(term)] = LEVEL_PENALTY;
  for (const { first, knots } of curves) {
    for (let term = first + 1; term <= first + knots.length; term++) {
      matrix[diagonal(term)] = KNOT_PENALTY;
      if (term === first + 1) continue;
      matrix[diagonal(term)]! += BEND_PENALTY;
      matrix[diagonal(term - 1)]! += BEND_PENALTY;
      matrix[diagonal(term) - 1] = -BEND_PENALTY;
    }
  }
  return matrix;
}
