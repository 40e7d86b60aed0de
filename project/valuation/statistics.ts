export function mean(values: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index]!;
  return sum / values.length;
}

/** The values below which these shares lie. NaN is left out, and is the answer if nothing else is there. */
export function quantiles(values: ArrayLike<number>, shares: readonly number[]): number[] {
  const sorted = Float64Array.from(values)
    .filter((value) => !Number.isNaN(value))
    .sort();
  return shares.map((share) => sorted[Math.round(share * (sorted.length - 1))] ?? Number.NaN);
}

export function quantile(values: ArrayLike<number>, share: number): number {
  return quantiles(values, [share])[0]!;
}

/** Quantiles without repeats, in rising order. */
export function cutPoints(values: ArrayLike<number>, shares: readonly number[]): number[] {
  return [...new Set(quantiles(values, shares))].filter((value) => !Number.isNaN(value));
}

/** How many of the rising `cuts` are less than `value`. */
export function countBelow(cuts: readonly number[], value: number): number {
  let low = 0;
  for (let high = cuts.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (cuts[middle]! < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** At most `limit` items, evenly spaced. */
export function thin<Item>(items: readonly Item[], limit: number): readonly Item[] {
  if (items.length <= limit) return items;
  return Array.from({ length: limit }, (_, index) => items[Math.floor((index * items.length) / limit)]!);
}

/** Solves a positive definite system by Cholesky's method, in place. Reads the lower triangle, row by row. */
export function solve(matrix: Float64Array, vector: Float64Array, size: number): void {
  for (let row = 0; row < size; row++) {
    const start = row * size;
    let rest = vector[row]!;
    let diagonal = matrix[start + row]!;
    for (let column = 0; column < row; column++) {
      const other = column * size;
      let sum = matrix[start + column]!;
      for (let inner = 0; inner < column; inner++) sum -= matrix[start + inner]! * matrix[other + inner]!;
      sum /= matrix[other + column]!;
      matrix[start + column] = sum;
      diagonal -= sum * sum;
      rest -= sum * vector[column]!;
    }
    diagonal = Math.sqrt(diagonal);
    matrix[start + row] = diagonal;
    vector[row] = rest / diagonal;
  }
  for (let row = size - 1; row >= 0; row--) {
    const value = (vector[row]! /= matrix[row * size + row]!);
    for (let column = 0; column < row; column++) vector[column]! -= matrix[row * size + column]! * value;
  }
}
