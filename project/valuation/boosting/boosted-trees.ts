import type { Random } from "../../samples/random.ts";
import { FOLDS } from "../property.ts";
import { mean, quantile } from "../statistics.ts";
import { type BinnedRows, type Sample, type Tree, TreeWorkspace } from "./tree.ts";

export interface BoostingSettings {
  readonly maxRounds: number;
  readonly depth: number;
  readonly rate: number;
  /** Errors beyond this multiple of the median error count by their size, not by its square. */
  readonly robustBeyond: number;
}

const ROW_SHARE = 0.6;
const MAX_ROWS_PER_TREE = 10_000;
const FEATURE_SHARE = 0.25;
/** Rounds without a better loss before it stops. */
const PATIENCE = 40;

/**
 * Histogram gradient boosting with a pseudo-Huber loss. It grows one sequence of trees for each fold, without that
 * fold's rows, stops when their loss on the rows they did not see stops falling, and predicts with their mean.
 */
export class BoostedTrees {
  /** For each training row, the prediction of the trees that did not see it. */
  readonly outOfFold: Float64Array;
  readonly #start: number;
  readonly #trees: Tree[] = [];

  constructor(rows: BinnedRows, targets: Float64Array, folds: Uint8Array, settings: BoostingSettings, random: Random) {
    const start = (this.#start = mean(targets));
    const spread = quantile(
      targets.map((target) => Math.abs(target - start)),
      0.5,
    );
    const scale = settings.robustBeyond * Math.max(spread, 1e-6);
    const workspace = new TreeWorkspace(rows);
    const totals = Array.from({ length: FOLDS }, () => new Float64Array(rows.count).fill(start));
    const sample = { count: 0, rows: new Int32Array(rows.count), pairs: new Float64Array(2 * rows.count) };
    const features = [...rows.columns.keys()];
    const someFeatures = (): number[] => features.filter(() => random.chance(FEATURE_SHARE));

    this.outOfFold = new Float64Array(rows.count);
    let best = { loss: Infinity, round: 0 };
    for (let round = 0; round <= Math.min(settings.maxRounds, best.round + PATIENCE); round++) {
      const loss = outOfFoldLoss(targets, totals, folds, scale);
      if (loss < best.loss) {
        best = { loss, round };
        for (let row = 0; row < rows.count; row++) this.outOfFold[row] = totals[folds[row]!]![row]!;
      }
      totals.forEach((predictions, fold) => {
        drawSample(sample, { targets, predictions, folds, fold, scale }, random);
        const tree = workspace.grow(sample, Array.from({ length: settings.depth }, someFeatures), settings.rate);
        workspace.addTo(predictions, tree);
        this.#trees.push(tree);
      });
    }
    this.#trees.length = best.round * FOLDS;
  }

  get treeCount(): number {
    return this.#trees.length;
  }

  predict(rows: BinnedRows): Float64Array {
    const workspace = new TreeWorkspace(rows);
    const totals = new Float64Array(rows.count);
    for (const tree of this.#trees) workspace.addTo(totals, tree);
    return totals.map((total) => this.#start + total / FOLDS);
  }
}

function outOfFoldLoss(targets: Float64Array, totals: Float64Array[], folds: Uint8Array, scale: number): number {
  let loss = 0;
  for (let row = 0; row < targets.length; row++) {
    const error = (targets[row]! - totals[folds[row]!]![row]!) / scale;
    loss += Math.sqrt(1 + error * error);
  }
  return loss;
}

interface FoldState {
  readonly targets: Float64Array;
  readonly predictions: Float64Array;
  readonly folds: Uint8Array;
  readonly fold: number;
  readonly scale: number;
}

function drawSample(sample: Sample, { targets, predictions, folds, fold, scale }: FoldState, random: Random): void {
  // Steps of a random length with this mean pick the share, without a draw for every row.
  const meanStep = Math.max(1 / ROW_SHARE, targets.length / MAX_ROWS_PER_TREE);
  const step = (): number => 1 + Math.floor(random.fraction() * (2 * meanStep - 2) + random.fraction());
  let count = 0;
  for (let row = step() - 1; row < targets.length; row += step()) {
    if (folds[row] === fold) continue;
    const error = targets[row]! - predictions[row]!;
    const weight = 1 / Math.sqrt(1 + (error * error) / (scale * scale));
    sample.rows[count] = row;
    sample.pairs[2 * count] = weight * error;
    sample.pairs[2 * count + 1] = weight;
    count++;
  }
  sample.count = count;
}
