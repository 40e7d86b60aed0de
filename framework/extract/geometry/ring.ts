import type { Paths } from "./paths.ts";

const EDGES_PER_BAND = 32;
const MAX_BANDS = 1024;
const TESTS_BEFORE_INDEXING = 8;

/** One path seen as a ring, closed or not, for deciding which rings lie within which. */
export class Ring {
  readonly path: number;
  /** Positive when anticlockwise. */
  readonly signedArea: number;
  private readonly paths: Paths;
  private readonly start: number;
  private readonly end: number;
  private minX = Infinity;
  private minY = Infinity;
  private maxX = -Infinity;
  private maxY = -Infinity;
  private tests = 0;
  /** The edges that reach into each horizontal band, so that a long shell with many holes is not walked for each. */
  private bands: number[][] | undefined;

  constructor(paths: Paths, path: number) {
    this.paths = paths;
    this.path = path;
    this.start = paths.offsets[path]!;
    this.end = paths.offsets[path + 1]!;
    const { ordinates, stride } = paths;
    const originX = ordinates[this.start]!;
    let twiceArea = 0;
    for (let at = this.start; at < this.end; at += stride) {
      const x = ordinates[at]!;
      const y = ordinates[at + 1]!;
      const next = this.after(at);
      twiceArea += (x - originX + (ordinates[next]! - originX)) * (ordinates[next + 1]! - y);
      this.minX = Math.min(this.minX, x);
      this.maxX = Math.max(this.maxX, x);
      this.minY = Math.min(this.minY, y);
      this.maxY = Math.max(this.maxY, y);
    }
    this.signedArea = twiceArea / 2;
  }

  /** Rings may touch, so the first vertex (or else middle of an edge) that is off this ring's boundary decides. */
  contains(other: Ring): boolean {
    const isInBox =
      other.minX >= this.minX && other.maxX <= this.maxX && other.minY >= this.minY && other.maxY <= this.maxY;
    if (!isInBox) return false;
    const { ordinates, stride } = this.paths;
    for (const share of [0, 0.5]) {
      for (let at = other.start; at < other.end; at += stride) {
        const next = other.after(at);
        const x = ordinates[at]! + (ordinates[next]! - ordinates[at]!) * share;
        const y = ordinates[at + 1]! + (ordinates[next + 1]! - ordinates[at + 1]!) * share;
        const side = this.locate(x, y);
        if (side !== "boundary") return side === "inside";
      }
    }
    return true;
  }

  private after(at: number): number {
    return at + this.paths.stride < this.end ? at + this.paths.stride : this.start;
  }

  private locate(x: number, y: number): "inside" | "outside" | "boundary" {
    if (++this.tests === TESTS_BEFORE_INDEXING) this.indexEdges();
    const { ordinates, stride } = this.paths;
    const band = this.bands?.[this.bandOf(y)];
    const edges = band?.length ?? (this.end - this.start) / stride;
    let isInside = false;
    for (let edge = 0; edge < edges; edge++) {
      const from = band?.[edge] ?? this.start + edge * stride;
      const to = this.after(from);
      const x1 = ordinates[from]! - x;
      const y1 = ordinates[from + 1]! - y;
      const x2 = ordinates[to]! - x;
      const y2 = ordinates[to + 1]! - y;
      const cross = x1 * y2 - x2 * y1;
      if (cross === 0 && x1 * x2 <= 0 && y1 * y2 <= 0) return "boundary";
      if (y1 > 0 !== y2 > 0 && cross > 0 === y2 > y1) isInside = !isInside;
    }
    return isInside ? "inside" : "outside";
  }

  private indexEdges(): void {
    const { ordinates, stride } = this.paths;
    const length = Math.min(MAX_BANDS, Math.ceil((this.end - this.start) / stride / EDGES_PER_BAND));
    const bands = (this.bands = Array.from({ length }, (): number[] => []));
    for (let at = this.start; at < this.end; at += stride) {
      const from = this.bandOf(ordinates[at + 1]!);
      const to = this.bandOf(ordinates[this.after(at) + 1]!);
      for (let band = Math.min(from, to); band <= Math.max(from, to); band++) bands[band]!.push(at);
    }
  }

  private bandOf(y: number): number {
    return Math.floor(((y - this.minY) / (this.maxY - this.minY)) * (this.bands!.length - 1)) || 0;
  }
}
