// Routing over the export of bike_map_network. It uses nothing of the browser's.
import polyline from "@mapbox/polyline";
import FlatQueue from "flatqueue";

export type Position = [longitude: number, latitude: number];

/** Each list has one entry for each edge. A cost below zero forbids that direction. */
export type Edges = Readonly<
  Record<"source" | "target" | "length_m" | "cost" | "reverse_cost" | "crash_score" | "is_bikeway", readonly number[]>
> & { readonly polyline: readonly string[] };

export type Goal = "shortest" | "safer";

export interface Route {
  /** In the goal's own measure. */
  readonly cost: number;
  readonly lengthM: number;
  readonly bikewayM: number;
  readonly crashScore: number;
  readonly line: Position[];
}

/** An arc is an edge in one direction: twice the edge's index, plus 1 if it is ridden from target to source. */
interface Arcs {
  /** The first arc at each junction, and for each arc the next at the same junction. */
  readonly first: Int32Array;
  readonly next: Int32Array;
}

const NONE = -1;
const METRES_PER_DEGREE = 111_195;
const CORE_SEEDS = 20;

export class Network {
  readonly junctionCount: number;
  readonly #edges: Edges;
  /** The junction that each arc starts at. `arc ^ 1` is the way back, so it gives the end too. */
  readonly #starts: Int32Array;
  readonly #weights: Readonly<Record<Goal, Float64Array>>;
  readonly #leaving: Arcs;
  readonly #core: { readonly junction: number; readonly position: Position }[];

  constructor(edges: Edges) {
    const length = 2 * edges.source.length;
    const byArc = (along: readonly number[], against: readonly number[]): number[] =>
      Array.from({ length }, (_, arc) => (arc & 1 ? against : along)[arc >> 1]!);
    this.#edges = edges;
    this.#starts = Int32Array.from(byArc(edges.source, edges.target));
    this.junctionCount = this.#starts.reduce((count, junction) => Math.max(count, junction + 1), 0);
    this.#weights = {
      shortest: Float64Array.from(byArc(edges.length_m, edges.length_m)),
      safer: Float64Array.from(byArc(edges.cost, edges.reverse_cost)),
    };
    this.#leaving = this.#link((arc) => this.#weights.safer[arc]! >= 0);
    this.#core = this.#findCore().map((junction) => ({
      junction,
      position: this.#lineOf(this.#leaving.first[junction]!)[0]!,
    }));
  }

  /** The nearest junction of the network's connected core, so that a click beside a dead fragment still has a route. */
  nearest([longitude, latitude]: Position): { junction: number; position: Position; distanceM: number } | undefined {
    const shrink = Math.cos((latitude * Math.PI) / 180);
    let best: ReturnType<Network["nearest"]>;
    for (const { junction, position } of this.#core) {
      const distanceM = METRES_PER_DEGREE * Math.hypot((position[0] - longitude) * shrink, position[1] - latitude);
      if (distanceM < (best?.distanceM ?? Infinity)) best = { junction, position, distanceM };
    }
    return best;
  }

  /** Dijkstra's algorithm. Gives nothing if `to` cannot be reached. */
  route(from: number, to: number, goal: Goal): Route | undefined {
    const [{ first, next }, starts, weights] = [this.#leaving, this.#starts, this.#weights[goal]];
    const costs = new Float64Array(this.junctionCount).fill(Infinity);
    const arrivals = new Int32Array(this.junctionCount).fill(NONE);
    const queue = new FlatQueue<number>();
    costs[from] = 0;
    queue.push(from, 0);
    while (queue.length > 0) {
      const [cost, junction] = [queue.peekValue()!, queue.pop()!];
      if (junction === to) return this.#trace(arrivals, to, cost);
      if (cost > costs[junction]!) continue;
      for (let arc = first[junction]!; arc !== NONE; arc = next[arc]!) {
        const end = starts[arc ^ 1]!;
        const total = cost + weights[arc]!;
        if (total >= costs[end]!) continue;
        costs[end] = total;
        arrivals[end] = arc;
        queue.push(end, total);
      }
    }
    return undefined;
  }

  #trace(arrivals: Int32Array, to: number, cost: number): Route {
    const arcs: number[] = [];
    for (let arc = arrivals[to]!; arc !== NONE; arc = arrivals[this.#starts[arc]!]!) arcs.push(arc);
    const { length_m, is_bikeway, crash_score } = this.#edges;
    const sum = (value: (edge: number) => number): number => arcs.reduce((total, arc) => total + value(arc >> 1), 0);
    return {
      cost,
      lengthM: sum((edge) => length_m[edge]!),
      bikewayM: sum((edge) => length_m[edge]! * is_bikeway[edge]!),
      crashScore: sum((edge) => crash_score[edge]!),
      line: arcs.toReversed().flatMap((arc, index) => this.#lineOf(arc).slice(index === 0 ? 0 : 1)),
    };
  }

  #lineOf(arc: number): Position[] {
    const line = polyline.decode(this.#edges.polyline[arc >> 1]!).map(([lat, lon]): Position => [lon, lat]);
    return arc & 1 ? line.reverse() : line;
  }

  #link(isOpen: (arc: number) => boolean): Arcs {
    const first = new Int32Array(this.junctionCount).fill(NONE);
    const next = new Int32Array(this.#starts.length);
    this.#starts.forEach((junction, arc) => {
      if (!isOpen(arc)) return;
      next[arc] = first[junction]!;
      first[junction] = arc;
    });
    return { first, next };
  }

  #reach(seed: number, { first, next }: Arcs): Set<number> {
    const reached = new Set([seed]);
    for (const junction of reached) {
      for (let arc = first[junction]!; arc !== NONE; arc = next[arc]!) reached.add(this.#starts[arc ^ 1]!);
    }
    return reached;
  }

  /** Junctions that can all reach each other. A city has one such set that dwarfs the rest, so a few seeds find it. */
  #findCore(): number[] {
    const arriving = this.#link((arc) => this.#weights.safer[arc ^ 1]! >= 0);
    let core: number[] = [];
    for (let attempt = 0; attempt < CORE_SEEDS && 2 * core.length < this.junctionCount; attempt++) {
      const seed = Math.floor((attempt * this.junctionCount) / CORE_SEEDS);
      const before = this.#reach(seed, arriving);
      const found = [...this.#reach(seed, this.#leaving)].filter((junction) => before.has(junction));
      if (found.length > Math.max(1, core.length)) core = found;
    }
    return core;
  }
}
