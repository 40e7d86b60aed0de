import Flatbush from "flatbush";
import type { Property } from "./property.ts";
import { countBelow, cutPoints, mean, quantile, solve, thin } from "./statistics.ts";

const NEIGHBOURS = 40;
const METRES_PER_DEGREE = 111_195;
const RANK_SHARES = Array.from({ length: 51 }, (_, index) => index / 50);
/** A variance that all neighbours share. It leaves the area's own level free, so the weights sum to about one. */
const SHARED_VARIANCE = 100;
const TUNING_SALES = 1000;

/** How alike two sales' prices are expected to be. Variances are relative to that of one sale's own noise. */
interface Kernel {
  /** The variance of location alone, and the distance at which half of it is shared. */
  readonly place: number;
  readonly placeMetres: number;
  /** The same for properties that are also alike, and how much a difference in traits counts. */
  readonly kind: number;
  readonly kindMetres: number;
  readonly traits: number;
}

export interface Comparison {
  /** Positions among the sales, nearest first. */
  readonly indexes: readonly number[];
  /** They sum to one. */
  readonly weights: Float64Array;
}

/** Finds the sales nearest to a property, never its own, and weighs them by kriging on distance and likeness. */
export class Comparables {
  readonly #sales: readonly Property[];
  readonly #traits: readonly { readonly feature: number; readonly cuts: readonly number[] }[];
  readonly #eastScale: number;
  readonly #index: Flatbush;
  /** A point is metres east and north, and then each trait's rank from 0 to 1. */
  readonly #width: number;
  readonly #points: Float64Array;
  readonly #near: Float64Array;
  readonly #matrix = new Float64Array(NEIGHBOURS * NEIGHBOURS);
  #kernel: Kernel;

  /** `traits` are the positions of the numbers that make properties alike. */
  constructor(sales: readonly Property[], traits: readonly number[]) {
    this.#sales = sales;
    this.#traits = traits.map((feature) => ({
      feature,
      cuts: cutPoints(
        sales.map((sale) => sale.numbers[feature] ?? Number.NaN),
        RANK_SHARES,
      ),
    }));
    this.#eastScale = METRES_PER_DEGREE * Math.cos((mean(sales.map((sale) => sale.latitude)) * Math.PI) / 180);
    this.#width = 2 + traits.length;
    this.#points = new Float64Array(sales.length * this.#width);
    this.#near = new Float64Array((NEIGHBOURS + 1) * this.#width);
    this.#index = new Flatbush(sales.length);
    sales.forEach((sale, index) => {
      const point = this.pointOf(sale);
      this.#points.set(point, index * this.#width);
      this.#index.add(point[0]!, point[1]!);
    });
    this.#index.finish();
    const reaches = thin(sales, 200).map((sale) => this.metresTo(sale, this.#nearest(sale).at(-1)!));
    const reach = Math.max(quantile(reaches, 0.5), 1);
    this.#kernel = { place: 0.3, placeMetres: reach / 4, kind: 1, kindMetres: reach, traits: 1 };
  }

  pointOf({ longitude, latitude, numbers }: Property): number[] {
    const point = [longitude * this.#eastScale, latitude * METRES_PER_DEGREE];
    for (const { feature, cuts } of this.#traits) {
      const value = numbers[feature] ?? null;
      point.push(value === null ? 0.5 : countBelow(cuts, value) / Math.max(cuts.length, 1));
    }
    return point;
  }

  /** The mean of these sales' points. */
  centreOf(indexes: readonly number[]): Float64Array {
    const centre = new Float64Array(this.#width);
    for (const index of indexes)
      for (let axis = 0; axis < centre.length; axis++)
        centre[axis]! += this.#points[index * this.#width + axis]! / indexes.length;
    return centre;
  }

  metresTo({ longitude, latitude }: Property, index: number): number {
    const east = longitude * this.#eastScale - this.#points[index * this.#width]!;
    const north = latitude * METRES_PER_DEGREE - this.#points[index * this.#width + 1]!;
    return Math.sqrt(east * east + north * north);
  }

  of(property: Property): Comparison {
    const indexes = this.#nearest(property);
    return { indexes, weights: this.#weigh(property, indexes, this.#kernel) };
  }

  /** Doubles or halves each part of the kernel while that predicts the sales' `levels` better from each other. */
  tune(levels: Float64Array): void {
    const cases = thin([...this.#sales.entries()], TUNING_SALES).map(([index, sale]) => ({
      sale,
      level: levels[index]!,
      indexes: this.#nearest(sale),
    }));
    const lossOf = (kernel: Kernel): number =>
      cases.reduce((loss, { sale, level, indexes }) => {
        const weights = this.#weigh(sale, indexes, kernel);
        return loss + Math.abs(indexes.reduce((rest, index, at) => rest - weights[at]! * levels[index]!, level));
      }, 0);
    let least = lossOf(this.#kernel);
    for (const part of Object.keys(this.#kernel) as (keyof Kernel)[]) {
      const before = least;
      for (const factor of [2, 0.5]) {
        for (let step = 0; step < 3; step++) {
          const kernel = { ...this.#kernel, [part]: this.#kernel[part] * factor };
          const loss = lossOf(kernel);
          if (loss > 0.999 * least) break;
          [least, this.#kernel] = [loss, kernel];
        }
        if (least < before) break;
      }
    }
  }

  #nearest({ id, longitude, latitude }: Property): number[] {
    const isOther = (index: number): boolean => this.#sales[index]!.id !== id;
    const [east, north] = [longitude * this.#eastScale, latitude * METRES_PER_DEGREE];
    return this.#index.neighbors(east, north, NEIGHBOURS, Infinity, isOther);
  }

  #weigh(property: Property, indexes: readonly number[], kernel: Kernel): Float64Array {
    const { place, kind } = kernel;
    const [size, width, near, matrix] = [indexes.length, this.#width, this.#near, this.#matrix];
    const [perPlace, perKind] = [kernel.placeMetres ** -2, kernel.kindMetres ** -2];
    for (let row = 0; row < size; row++)
      for (let axis = 0; axis < width; axis++) near[row * width + axis] = this.#points[indexes[row]! * width + axis]!;
    near.set(this.pointOf(property), size * width);

    // The last row is the property's own: its covariances are the system's right side.
    const weights = new Float64Array(size);
    for (let row = 0; row <= size; row++) {
      const own = row * width;
      for (let column = 0; column < row; column++) {
        const other = column * width;
        const east = near[own]! - near[other]!;
        const north = near[own + 1]! - near[other + 1]!;
        const apart = east * east + north * north;
        let unlike = 0;
        for (let axis = 2; axis < width; axis++) {
          const gap = near[own + axis]! - near[other + axis]!;
          unlike += gap * gap;
        }
        const covariance =
          SHARED_VARIANCE + place / (1 + apart * perPlace) + kind / (1 + apart * perKind + unlike * kernel.traits);
        if (row < size) matrix[row * size + column] = covariance;
        else weights[column] = covariance;
      }
      if (row < size) matrix[row * size + row] = SHARED_VARIANCE + place + kind + 1;
    }
    solve(matrix, weights, size);
    const total = mean(weights) * size;
    for (let row = 0; row < size; row++) weights[row]! /= total;
    return weights;
  }
}
