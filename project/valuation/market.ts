import { Comparables } from "./comparables.ts";
import { fitHedonics, roughHedonic } from "./fit-hedonic.ts";
import type { Hedonic } from "./hedonic.ts";
import { FOLDS, type Property, type Sale } from "./property.ts";
import { mean } from "./statistics.ts";
import { numbersOf, Terms } from "./terms.ts";

interface Adjustment {
  readonly hedonic: Hedonic;
  /** What is left of each sale's log price without its characteristics: its location's level, and noise. */
  readonly levels: Float64Array;
}

/** A comparable's level counts up to this many times the neighbours' spread from their median. */
const MAX_DEPARTURE = 0.8;

/** The sales comparison approach: nearby prices, each adjusted for how that property and its date differ. */
export class Market {
  readonly #comparables: Comparables;
  readonly #logPrices: Float64Array;
  readonly #adjustments: readonly Adjustment[];

  constructor(sales: readonly Sale[], traits: readonly number[]) {
    this.#logPrices = Float64Array.from(sales, (sale) => Math.log(sale.price));
    const adjustBy = (hedonic: Hedonic): Adjustment => ({
      hedonic,
      levels: this.#logPrices.map((logPrice, index) => logPrice - hedonic.valueOf(sales[index]!)),
    });
    const terms = new Terms(sales);
    this.#comparables = new Comparables(sales, traits);
    this.#comparables.tune(adjustBy(roughHedonic(sales, this.#comparables, terms)).levels);
    this.#adjustments = fitHedonics(sales, this.#comparables, terms).map(adjustBy);
  }

  /**
   * Columns of features for the trees. The first is this approach's own estimate of the log price.
   * A training sale gives its fold, and is then described by adjustments that were fitted without it.
   */
  describe(properties: readonly Property[], folds?: Uint8Array): Float32Array[] {
    const columns: Float32Array[] = [];
    properties.forEach((property, row) => {
      this.#featuresOf(property, this.#adjustments[folds?.[row] ?? FOLDS]!).forEach((value, feature) => {
        (columns[feature] ??= new Float32Array(properties.length))[row] = value ?? Number.NaN;
      });
    });
    return columns;
  }

  #featuresOf(property: Property, { hedonic, levels: saleLevels }: Adjustment): (number | null)[] {
    const { indexes, weights } = this.#comparables.of(property);
    const levels = new Float64Array(indexes.length);
    let [level, logPrice, areaLogPrice] = [0, 0, 0];
    for (let at = 0; at < indexes.length; at++) {
      levels[at] = saleLevels[indexes[at]!]!;
      logPrice += weights[at]! * this.#logPrices[indexes[at]!]!;
      areaLogPrice += this.#logPrices[indexes[at]!]! / indexes.length;
    }
    const [nearestLevel, blockLevel, areaLevel] = [levels[0]!, mean(levels.subarray(0, 5)), mean(levels)];
    const nearby = levels.slice(0, 12).sort();
    const own = hedonic.valueOf(property);
    const point = this.#comparables.pointOf(property);
    const centre = this.#comparables.centreOf(indexes);
    const [east, north] = [point[0]!, point[1]!];
    const quantileOf = (sorted: Float64Array, share: number): number => sorted[Math.floor(share * sorted.length)]!;
    const sorted = levels.toSorted();
    const [median, spread] = [quantileOf(sorted, 0.5), quantileOf(sorted, 0.8) - quantileOf(sorted, 0.2)];
    const [least, most] = [median - MAX_DEPARTURE * spread, median + MAX_DEPARTURE * spread];
    for (let at = 0; at < levels.length; at++) level += weights[at]! * Math.min(Math.max(levels[at]!, least), most);
    return [
      own + level,
      own,
      level,
      logPrice,
      areaLevel,
      areaLogPrice,
      own + level - logPrice,
      own + level - areaLogPrice,
      nearestLevel - level,
      blockLevel - level,
      areaLevel - level,
      quantileOf(nearby, 0.5) - level,
      median - level,
      spread,
      this.#comparables.metresTo(property, indexes[0]!),
      this.#comparables.metresTo(property, indexes.at(-1)!),
      // Diagonals let the trees cut the map in four directions.
      east,
      north,
      east + north,
      east - north,
      ...point.slice(2).map((rank, trait) => rank - centre[2 + trait]!),
      ...numbersOf(property),
      ...hedonic.categoryEffects(property),
    ];
  }
}
