// Penalized regression on the differences between each sale and its comparables, in which location cancels out.
import type { Comparables } from "./comparables.ts";
import { Hedonic } from "./hedonic.ts";
import { FOLDS, type Sale, trainingFoldOf } from "./property.ts";
import { quantile, solve, thin } from "./statistics.ts";
import type { Terms } from "./terms.ts";

/** In sales' worth of evidence: the pull of a category towards zero, and of a curve's knot towards the next. */
interface Penalties {
  readonly level: number;
  readonly slope: number;
}

/** Normal equations, of which the matrix holds the lower triangle. */
interface Equations {
  readonly matrix: Float64Array;
  readonly vector: Float64Array;
}

const MAX_SALES = 15_000;
const FIRST_PENALTIES: Penalties = { level: 30, slope: 6 };
/** Only settles a curve's height, which the differences leave free. */
const KNOT_PENALTY = 0.05;
/** Errors beyond this multiple of the median error lose weight. */
const ROBUST_BEYOND = 1.5;

/** A quick fit to all sales alike. */
export function roughHedonic(sales: readonly Sale[], comparables: Comparables, terms: Terms): Hedonic {
  const differences = differencesOf(sales, comparables, terms);
  return new Hedonic(
    terms,
    effectsOf(
      equationsOf(differences, terms, () => 1),
      terms,
      FIRST_PENALTIES,
    ),
  );
}

/** One fit without each training fold, and last one to all sales. The folds choose the penalties. */
export function fitHedonics(sales: readonly Sale[], comparables: Comparables, terms: Terms): Hedonic[] {
  const differences = differencesOf(sales, comparables, terms);
  const rough = effectsOf(
    equationsOf(differences, terms, () => 1),
    terms,
    FIRST_PENALTIES,
  );
  const limit = Math.max(
    ROBUST_BEYOND *
      quantile(
        differences.map((it) => errorOf(it, rough)),
        0.5,
      ),
    1e-6,
  );
  const weightOf = (difference: Difference): number => Math.min(1, limit / errorOf(difference, rough));
  const folds = Array.from({ length: FOLDS }, (_, fold) =>
    equationsOf(
      differences.filter((it) => it.fold === fold),
      terms,
      weightOf,
    ),
  );
  const without = folds.map((own) => sumOf(folds.filter((other) => other !== own)));
  const tryOut = (penalties: Penalties): { penalties: Penalties; fits: Float64Array[]; loss: number } => {
    const fits = without.map((equations) => effectsOf(equations, terms, penalties));
    return { penalties, fits, loss: differences.reduce((sum, it) => sum + errorOf(it, fits[it.fold]!), 0) };
  };
  let best = tryOut(FIRST_PENALTIES);
  for (const part of ["level", "slope"] as const) {
    for (const factor of [0.25, 4]) {
      const other = tryOut({ ...best.penalties, [part]: FIRST_PENALTIES[part] * factor });
      if (other.loss < best.loss) best = other;
    }
  }
  return [...best.fits, effectsOf(sumOf(folds), terms, best.penalties)].map((effects) => new Hedonic(terms, effects));
}

interface Difference {
  /** The terms that differ, in rising order. */
  readonly used: Int32Array;
  readonly amounts: Float64Array;
  readonly logRatio: number;
  readonly fold: number;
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
  return {
    used: new Int32Array(used),
    amounts: new Float64Array(used.map((term) => row[term]!)),
    logRatio,
    fold: trainingFoldOf(sale),
  };
}

function differencesOf(sales: readonly Sale[], comparables: Comparables, terms: Terms): Difference[] {
  return thin(sales, MAX_SALES).map((sale) => differenceOf(sale, sales, comparables, terms));
}

function errorOf({ used, amounts, logRatio }: Difference, effects: Float64Array): number {
  let error = logRatio;
  for (let at = 0; at < used.length; at++) error -= amounts[at]! * effects[used[at]!]!;
  return Math.abs(error);
}

function equationsOf(
  differences: readonly Difference[],
  { count }: Terms,
  weightOf: (it: Difference) => number,
): Equations {
  const matrix = new Float64Array(count * count);
  const vector = new Float64Array(count);
  for (const difference of differences) {
    const { used, amounts, logRatio } = difference;
    const weight = weightOf(difference);
    for (let row = 0; row < used.length; row++) {
      const amount = weight * amounts[row]!;
      const start = used[row]! * count;
      vector[used[row]!]! += amount * logRatio;
      for (let column = 0; column <= row; column++) matrix[start + used[column]!]! += amount * amounts[column]!;
    }
  }
  return { matrix, vector };
}

function sumOf(parts: readonly Equations[]): Equations {
  const add = (a: Float64Array, b: Float64Array): Float64Array => a.map((value, at) => value + b[at]!);
  return parts.reduce((a, b) => ({ matrix: add(a.matrix, b.matrix), vector: add(a.vector, b.vector) }));
}

function effectsOf(equations: Equations, { count, curves }: Terms, { level, slope }: Penalties): Float64Array {
  const [matrix, effects] = [equations.matrix.slice(), equations.vector.slice()];
  const diagonal = (term: number): number => term * count + term;
  for (let term = 0; term < count; term++) matrix[diagonal(term)]! += level;
  for (const { first, knots } of curves) {
    for (let term = first + 1; term <= first + knots.length; term++) {
      matrix[diagonal(term)]! += KNOT_PENALTY - level;
      if (term === first + 1) continue;
      matrix[diagonal(term)]! += slope;
      matrix[diagonal(term - 1)]! += slope;
      matrix[diagonal(term) - 1]! -= slope;
    }
  }
  solve(matrix, effects, count);
  return effects;
}
