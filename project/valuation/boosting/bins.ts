import { countBelow, cutPoints } from "../statistics.ts";
import { type BinnedRows, BINS, paddedBytes } from "./tree.ts";

const SHARES = [
  0.002,
  0.006,
  ...Array.from({ length: BINS - 6 }, (_, index) => (index + 1) / (BINS - 5)),
  0.994,
  0.998,
];

/** Cuts each feature into bins that hold about equally many training rows. */
export class Bins {
  readonly #cuts: readonly number[][];

  constructor(training: readonly Float32Array[]) {
    this.#cuts = training.map((values) => cutPoints(values, SHARES));
  }

  apply(features: readonly Float32Array[]): BinnedRows {
    const columns = features.map((values, feature) => {
      const cuts = this.#cuts[feature]!;
      const bins = paddedBytes(values.length);
      for (let row = 0; row < values.length; row++)
        bins[row] = Number.isNaN(values[row]) ? 0 : 1 + countBelow(cuts, values[row]!);
      return bins;
    });
    return { count: features[0]!.length, columns };
  }
}
