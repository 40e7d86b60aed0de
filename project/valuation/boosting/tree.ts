// Symmetric trees: each level asks all rows one question. They overfit little, and are read without branching.

/** Bin 0 is for missing values. Reading four rows at a time needs every bin to be below 128. */
export const BINS = 64;

/** Features as columns of bin numbers, each padded to whole 32-bit words. */
export interface BinnedRows {
  readonly count: number;
  readonly columns: readonly Uint8Array[];
}

export function paddedBytes(count: number): Uint8Array {
  return new Uint8Array(Math.ceil(count / 4) * 4);
}

interface Split {
  readonly feature: number;
  /** Rows in a higher bin set this level's bit in their leaf's number. */
  readonly bin: number;
}

export interface Tree {
  readonly splits: readonly Split[];
  readonly leaves: Float64Array;
}

/** The rows that one tree learns from. Only the first `count` entries are in use. */
export interface Sample {
  count: number;
  readonly rows: Int32Array;
  /** Each row's weighted error and then its weight. */
  readonly pairs: Float64Array;
}

/** Rows' worth of weight that pull each leaf towards zero. */
const SHRINKAGE = 10;

const wordsOf = (bytes: Uint8Array): Int32Array => new Int32Array(bytes.buffer);

/** Grows and reads trees over one set of rows, in buffers that it keeps. */
export class TreeWorkspace {
  readonly #rows: BinnedRows;
  readonly #words: readonly Int32Array[];
  readonly #leafOf: Uint8Array;
  readonly #leafWords: Int32Array;
  readonly #histogram = new Float64Array(2 * BINS * 128);
  readonly #gains = new Float64Array(BINS);

  constructor(rows: BinnedRows) {
    this.#rows = rows;
    this.#words = rows.columns.map(wordsOf);
    this.#leafOf = paddedBytes(rows.count);
    this.#leafWords = wordsOf(this.#leafOf);
  }

  /** One level, up to eight, for each list of candidate features. */
  grow(sample: Sample, candidates: readonly (readonly number[])[], rate: number): Tree {
    this.#leafOf.fill(0);
    const splits = candidates.map((features, level) => {
      let best = { feature: 0, bin: BINS - 1, gain: 0 };
      for (const feature of features) {
        this.#fillHistogram(sample, feature, 1 << level);
        const found = this.#bestBin(1 << level);
        if (found.gain > best.gain) best = { feature, ...found };
      }
      this.#descend(best, level);
      return best;
    });
    const leaves = new Float64Array(1 << splits.length);
    const weights = new Float64Array(leaves.length).fill(SHRINKAGE);
    for (let index = 0; index < sample.count; index++) {
      const leaf = this.#leafOf[sample.rows[index]!]!;
      leaves[leaf]! += sample.pairs[2 * index]!;
      weights[leaf]! += sample.pairs[2 * index + 1]!;
    }
    return { splits, leaves: leaves.map((sum, leaf) => (rate * sum) / weights[leaf]!) };
  }

  addTo(totals: Float64Array, { splits, leaves }: Tree): void {
    const leafOf = this.#leafOf.fill(0);
    splits.forEach((split, level) => this.#descend(split, level));
    for (let row = 0; row < totals.length; row++) totals[row]! += leaves[leafOf[row]!]!;
  }

  /** Four rows at a time: adding 127 - bin to a byte sets its top bit just when it is above `bin`. */
  #descend({ feature, bin }: Split, level: number): void {
    const words = this.#words[feature]!;
    const leafWords = this.#leafWords;
    const lift = Math.imul(127 - bin, 0x01010101);
    for (let word = 0; word < words.length; word++)
      leafWords[word]! |= (((words[word]! + lift) >>> 7) & 0x01010101) << level;
  }

  #fillHistogram({ count, rows, pairs }: Sample, feature: number, leaves: number): void {
    const histogram = this.#histogram.fill(0, 0, 2 * BINS * leaves);
    const bins = this.#rows.columns[feature]!;
    const leafOf = this.#leafOf;
    for (let index = 0; index < count; index++) {
      const row = rows[index]!;
      const cell = 2 * (leafOf[row]! * BINS + bins[row]!);
      histogram[cell]! += pairs[2 * index]!;
      histogram[cell + 1]! += pairs[2 * index + 1]!;
    }
  }

  #bestBin(leaves: number): { bin: number; gain: number } {
    const histogram = this.#histogram;
    const gains = this.#gains.fill(0);
    for (let start = 0; start < 2 * BINS * leaves; start += 2 * BINS) {
      let allError = 0;
      let allWeight = 0;
      for (let cell = start; cell < start + 2 * BINS; cell += 2) {
        allError += histogram[cell]!;
        allWeight += histogram[cell + 1]!;
      }
      let error = 0;
      let weight = 0;
      let gain = (allError * allError) / (allWeight + SHRINKAGE);
      for (let bin = 0; bin < BINS; bin++) {
        const added = histogram[start + 2 * bin + 1]!;
        if (added > 0) {
          error += histogram[start + 2 * bin]!;
          weight += added;
          const rest = allError - error;
          gain = (error * error) / (weight + SHRINKAGE) + (rest * rest) / (allWeight - weight + SHRINKAGE);
        }
        gains[bin]! += gain;
      }
    }
    let bin = 0;
    for (let other = 1; other < BINS; other++) if (gains[other]! > gains[bin]!) bin = other;
    return { bin, gain: gains[bin]! };
  }
}
