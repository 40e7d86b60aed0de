import { Random } from "../samples/random.ts";
import { Bins } from "./boosting/bins.ts";
import { BoostedTrees, type BoostingSettings } from "./boosting/boosted-trees.ts";
import { Market } from "./market.ts";
import { type Property, type Sale, trainingFoldOf } from "./property.ts";
import { mean, quantiles } from "./statistics.ts";

export interface ValuerSettings {
  /** The positions of the numbers that make properties alike. */
  readonly traits: readonly number[];
  /** The share of prices that an interval should hold. */
  readonly coverage: number;
  readonly seed: number;
}

export interface Valuation {
  readonly value: number;
  readonly low: number;
  readonly high: number;
}

const VALUE_TREES: BoostingSettings = { maxRounds: 600, depth: 6, rate: 0.05, robustBeyond: 0.4 };
const ERROR_TREES: BoostingSettings = { maxRounds: 80, depth: 4, rate: 0.08, robustBeyond: 4 };

/**
 * Boosted trees correct the estimate from comparable sales, and more trees predict how far off the result will be.
 * The interval is the multiple of that which held the prices of sales that neither set of trees had seen.
 */
export class Valuer {
  readonly #market: Market;
  readonly #bins: Bins;
  readonly #corrections: BoostedTrees;
  readonly #errors: BoostedTrees;
  readonly #leastError: number;
  readonly #multiples: readonly number[];

  constructor(sales: readonly Sale[], { traits, coverage, seed }: ValuerSettings) {
    const random = new Random(seed);
    this.#market = new Market(sales, traits);
    const folds = Uint8Array.from(sales, trainingFoldOf);
    const features = this.#market.describe(sales, folds);
    this.#bins = new Bins(features);
    const rows = this.#bins.apply(features);
    const gaps = Float64Array.from(sales, ({ price }, row) => Math.log(price) - features[0]![row]!);
    this.#corrections = new BoostedTrees(rows, gaps, folds, VALUE_TREES, random);

    const errors = gaps.map((gap, row) => gap - this.#corrections.outOfFold[row]!);
    const sizes = errors.map(Math.abs);
    this.#errors = new BoostedTrees(rows, sizes, folds, ERROR_TREES, random);
    this.#leastError = Math.max(mean(sizes) / 4, 1e-6);
    const multiples = errors.map((error, row) => error / Math.max(this.#errors.outOfFold[row]!, this.#leastError));
    this.#multiples = quantiles(multiples, [(1 - coverage) / 2, (1 + coverage) / 2]);
  }

  get treeCount(): number {
    return this.#corrections.treeCount + this.#errors.treeCount;
  }

  value(properties: readonly Property[]): Valuation[] {
    if (properties.length === 0) return [];
    const features = this.#market.describe(properties);
    const rows = this.#bins.apply(features);
    const [corrections, errors] = [this.#corrections.predict(rows), this.#errors.predict(rows)];
    return properties.map((_, row) => {
      const value = Math.exp(features[0]![row]! + corrections[row]!);
      const error = Math.max(errors[row]!, this.#leastError);
      return {
        value,
        low: value * Math.exp(Math.min(this.#multiples[0]!, 0) * error),
        high: value * Math.exp(Math.max(this.#multiples[1]!, 0) * error),
      };
    });
  }
}
