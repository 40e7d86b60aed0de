import { GeometryError, wkb, type Dimensions } from "./wkb-writer.ts";

/** Runs of positions (lines, rings or points) in one flat array that is reused from geometry to geometry. */
export class Paths {
  dimensions: Dimensions = "XY";
  /** Numbers for each position. */
  stride = 2;
  ordinates = new Float64Array(1024);
  /** Path `n` takes the ordinates from `offsets[n]` up to `offsets[n + 1]`. */
  offsets = new Int32Array(64);
  count = 0;
  /** The most numbers in a position given to `addPositions`. `reset` leaves it, so that it can span a geometry. */
  longestPosition = 0;

  reset(dimensions: Dimensions): this {
    this.dimensions = dimensions;
    this.stride = dimensions.length;
    this.count = 0;
    return this;
  }

  /** Adds a path with room for so many positions, and returns the offset at which to write them. */
  add(positions: number): number {
    const start = this.offsets[this.count]!;
    const end = start + positions * this.stride;
    if (end > this.ordinates.length) {
      const grown = new Float64Array(end * 2);
      grown.set(this.ordinates);
      this.ordinates = grown;
    }
    if (this.count + 2 > this.offsets.length) {
      const grown = new Int32Array(this.offsets.length * 2);
      grown.set(this.offsets);
      this.offsets = grown;
    }
    this.offsets[++this.count] = end;
    return start;
  }

  /** Adds a path from arrays such as `[x, y, z]`. A missing Z is 0 and a missing M is NaN. */
  addPositions(positions: unknown): void {
    const list = asList(positions);
    let at = this.add(list.length);
    const { ordinates, stride, dimensions } = this;
    for (let index = 0; index < list.length; index++) {
      const position = asList(list[index]);
      if (position.length > this.longestPosition) {
        this.longestPosition = Math.max(this.longestPosition, position.findLastIndex((value) => value !== null) + 1);
      }
      const x = position[0];
      const y = position[1];
      if (typeof x !== "number" || typeof y !== "number") throw new GeometryError("a position is not two numbers");
      ordinates[at++] = x;
      ordinates[at++] = y;
      for (let axis = 2; axis < stride; axis++) {
        const value = position[axis] ?? (dimensions[axis] === "Z" ? 0 : NaN);
        if (typeof value !== "number" && value !== "NaN") throw new GeometryError("a Z or M value is not a number");
        ordinates[at++] = Number(value);
      }
    }
  }

  /** Writes a line's positions. PostGIS stores no line of one position, so that one is repeated. */
  writeLine(path: number): void {
    const positions = this.positions(path);
    this.write(path, positions === 1 ? 1 : 0);
  }

  /** Writes a ring's positions, repeating the first until it is closed and has the four that PostGIS requires. */
  writeRing(path: number): void {
    const { ordinates, offsets, stride } = this;
    const first = offsets[path]!;
    const last = offsets[path + 1]! - stride;
    const isClosed =
      Object.is(ordinates[first], ordinates[last]) && Object.is(ordinates[first + 1], ordinates[last + 1]);
    this.write(path, Math.max(isClosed ? 0 : 1, 4 - this.positions(path)));
  }

  positions(path: number): number {
    return (this.offsets[path + 1]! - this.offsets[path]!) / this.stride;
  }

  private write(path: number, repeats: number): void {
    const start = this.offsets[path]!;
    wkb.count(this.positions(path) + repeats);
    wkb.ordinates(this.ordinates, start, this.offsets[path + 1]!);
    for (let repeat = 0; repeat < repeats; repeat++) wkb.ordinates(this.ordinates, start, start + this.stride);
  }
}

export function asList(value: unknown): readonly unknown[] {
  if (!Array.isArray(value)) throw new GeometryError("its coordinates are not nested as its type requires");
  return value;
}
