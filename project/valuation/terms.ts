import type { Property } from "./property.ts";
import { countBelow, cutPoints } from "./statistics.ts";

const KNOT_SHARES = [0, 0.003, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 0.997, 1];
const MIN_SALES_OF_LEVEL = 5;
const MAX_LEVELS = 80;

type Visit = (term: number, amount: number) => void;

/** The day is a characteristic too: its curve is the market's trend. */
export function numbersOf(property: Property): (number | null)[] {
  return [...property.numbers, property.day];
}

/** The terms of an additive model: a broken line for each number, and a step for each common category. */
export class Terms {
  readonly count: number;
  /** A number's first term is for a missing value, and the others are its knots. */
  readonly curves: readonly { readonly first: number; readonly knots: readonly number[] }[];
  readonly levels: readonly ReadonlyMap<string | null, number>[];

  constructor(sales: readonly Property[]) {
    let count = 0;
    const numbers = sales.map(numbersOf);
    this.curves = numbers[0]!.map((_, feature) => {
      const knots = cutPoints(
        numbers.map((row) => row[feature] ?? Number.NaN),
        KNOT_SHARES,
      );
      const first = count;
      count += 1 + knots.length;
      return { first, knots };
    });
    this.levels = sales[0]!.categories.map((_, feature) => {
      const levels = commonLevels(sales.map((sale) => sale.categories[feature] ?? null));
      return new Map(levels.map((level) => [level, count++]));
    });
    this.count = count;
  }

  /** Visits the terms that are not zero. Beyond the sales' range, a curve is level. */
  forEach(property: Property, visit: Visit): void {
    this.curves.forEach(({ first, knots }, feature) => {
      const value = feature < property.numbers.length ? property.numbers[feature]! : property.day;
      if (value === null || knots.length === 0) return visit(first, 1);
      const above = countBelow(knots, value);
      if (above === 0 || above === knots.length) return visit(first + Math.max(above, 1), 1);
      const share = (value - knots[above - 1]!) / (knots[above]! - knots[above - 1]!);
      visit(first + above, 1 - share);
      visit(first + above + 1, share);
    });
    this.levels.forEach((levels, feature) => {
      const term = levels.get(property.categories[feature] ?? null);
      if (term !== undefined) visit(term, 1);
    });
  }
}

function commonLevels(values: readonly (string | null)[]): (string | null)[] {
  const counts = new Map<string | null, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts]
    .filter(([, count]) => count >= MIN_SALES_OF_LEVEL)
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_LEVELS)
    .map(([level]) => level);
}
