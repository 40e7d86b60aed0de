import { countBelow, cutPoints } from "../statistics.ts";

/** Bin 0 is for missing values. Trees need every bin to be below 128. */
export const BINS = 64;
const SHARES = [
  0.002,
  0.006,
  ...Array.from({ length: BINS - 6 }, (_, index) => (index + 1) / (BINS - 5)),
  0.994,
  0.998,
];

/** Features as columns of bin numbers, each padded to whole 32-bit words. */
export interface BinnedRows {
  readonly count: number;
  readonly columns: readonly Uint8Array[];
}

export function paddedBytes(count: number): Uint8Array {
  return new Uint8Array(Math.ceil(count / 4) * 4);
}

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
