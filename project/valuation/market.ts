import { Comparables } from "./comparables.ts";
import { Hedonic } from "./hedonic.ts";
import type { Property, Sale } from "./property.ts";
import { mean } from "./statistics.ts";
import { numbersOf } from "./terms.ts";

/** The sales comparison approach: nearby prices, each adjusted for how that property and its date differ. */
export class Market {
  readonly #comparables: Comparables;
  readonly #hedonic: Hedonic;
  readonly #logPrices: Float64Array;
  /** What is left of each sale's log price without its characteristics: its location's level, and noise. */
  readonly #levels: Float64Array;

  constructor(sales: readonly Sale[], traits: readonly number[]) {
    this.#logPrices = Float64Array.from(sales, (sale) => Math.log(sale.price));
    const levelsBy = (hedonic: Hedonic): Float64Array =>
      this.#logPrices.map((logPrice, index) => logPrice - hedonic.valueOf(sales[index]!));
    this.#comparables = new Comparables(sales, traits);
    const rough = new Hedonic(sales, this.#comparables);
    this.#comparables.tune(levelsBy(rough));
    this.#hedonic = new Hedonic(sales, this.#comparables, rough);
    this.#levels = levelsBy(this.#hedonic);
  }

  /** Columns of features for the trees. The first is this approach's own estimate of the log price. */
  describe(properties: readonly Property[]): Float32Array[] {
    const columns: Float32Array[] = [];
    properties.forEach((property, row) => {
      this.#featuresOf(property).forEach((value, feature) => {
        (columns[feature] ??= new Float32Array(properties.length))[row] = value ?? Number.NaN;
      });
    });
    return columns;
  }

  #featuresOf(property: Property): (number | null)[] {
    const { indexes, weights } = this.#comparables.of(property);
    const levels = new Float64Array(indexes.length);
    let [level, logPrice, areaLogPrice] = [0, 0, 0];
    for (let at = 0; at < indexes.length; at++) {
      levels[at] = this.#levels[indexes[at]!]!;
      level += weights[at]! * levels[at]!;
      logPrice += weights[at]! * this.#logPrices[indexes[at]!]!;
      areaLogPrice += this.#logPrices[indexes[at]!]! / indexes.length;
    }
    const [nearestLevel, blockLevel, areaLevel] = [levels[0]!, mean(levels.subarray(0, 5)), mean(levels)];
    const nearby = levels.slice(0, 12).sort();
    const own = this.#hedonic.valueOf(property);
    const point = this.#comparables.pointOf(property);
    const centre = this.#comparables.centreOf(indexes);
    const [east, north] = [point[0]!, point[1]!];
    const quantileOf = (sorted: Float64Array, share: number): number => sorted[Math.floor(share * sorted.length)]!;
    levels.sort();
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
      quantileOf(levels, 0.5) - level,
      quantileOf(levels, 0.8) - quantileOf(levels, 0.2),
      this.#comparables.metresTo(property, indexes[0]!),
      this.#comparables.metresTo(property, indexes.at(-1)!),
      // Diagonals let the trees cut the map in four directions.
      east,
      north,
      east + north,
      east - north,
      ...point.slice(2).map((rank, trait) => rank - centre[2 + trait]!),
      ...numbersOf(property),
      ...this.#hedonic.categoryEffects(property),
    ];
  }
}
