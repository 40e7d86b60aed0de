import { PbfReader, PbfWriter } from "pbf";

const RUN_NODES = 32;
const PAGE_RUNS = 4096;

/** Runs of nodes. A run starts from its first id and from (0, 0), and holds each node as differences from the last. */
interface Page {
  readonly firstIds: Float64Array;
  /** Where each run starts, and where the last one ends. */
  readonly starts: Uint32Array;
  readonly reader: PbfReader;
}

/** Node locations by id, in about 5 bytes a node. Add them all, then look them up in what `seal` returns. */
export class NodeStore {
  /** The location that `find` last found, in units of 1e-7 degrees. */
  x = 0;
  y = 0;
  private id = 0;
  private pages: Page[] = [];
  private pageIds = new Float64Array(0);
  private isSorted = true;
  // The page being written.
  private readonly writer = new PbfWriter();
  private readonly firstIds = new Float64Array(PAGE_RUNS);
  private readonly starts = new Uint32Array(PAGE_RUNS + 1);
  private count = 0;
  // The run being read. `nextRunId` is the first id after it.
  private reader = new PbfReader(new Uint8Array(0));
  private runEnd = 0;
  private nextRunId = -Infinity;

  add(id: number, x: number, y: number): void {
    const { writer, count } = this;
    if (id < this.id && (count > 0 || this.pages.length > 0)) this.isSorted = false;
    if (count % RUN_NODES === 0) {
      this.firstIds[count / RUN_NODES] = this.id = id;
      this.starts[count / RUN_NODES] = writer.pos;
      this.x = this.y = 0;
    }
    // Most ids follow the one before, which the lowest bit says in place of a whole byte.
    const isNext = id === this.id + 1;
    writer.writeSVarint((x - this.x) * 2 + (isNext ? 0 : 1));
    if (!isNext) writer.writeSVarint(id - this.id);
    writer.writeSVarint(y - this.y);
    this.id = id;
    this.x = x;
    this.y = y;
    if (++this.count === RUN_NODES * PAGE_RUNS) this.closePage();
  }

  seal(): NodeStore {
    this.closePage();
    this.pageIds = Float64Array.from(this.pages, (page) => page.firstIds[0]!);
    return this.isSorted ? this : this.sorted();
  }

  find(id: number): boolean {
    // A way's nodes were mostly made together, so the next one tends to follow the last in its run.
    if (id < this.id || id >= this.nextRunId) {
      const pageNumber = lastAtOrBelow(this.pageIds, id);
      const page = this.pages[pageNumber];
      if (page === undefined) return false;
      const run = lastAtOrBelow(page.firstIds, id);
      this.nextRunId = page.firstIds[run + 1] ?? this.pageIds[pageNumber + 1] ?? Infinity;
      this.enterRun(page, run);
    }
    while (this.id < id && this.reader.pos < this.runEnd) this.readNode();
    return this.id === id;
  }

  private enterRun({ firstIds, starts, reader }: Page, run: number): void {
    this.reader = reader;
    reader.pos = starts[run]!;
    this.runEnd = starts[run + 1]!;
    this.id = firstIds[run]!;
    this.x = this.y = 0;
    this.readNode();
  }

  private readNode(): void {
    const { reader } = this;
    const marked = reader.readSVarint();
    this.x += (marked - (marked & 1)) / 2;
    this.id += marked & 1 ? reader.readSVarint() : 1;
    this.y += reader.readSVarint();
  }

  private closePage(): void {
    const { writer } = this;
    const runs = Math.ceil(this.count / RUN_NODES);
    if (runs === 0) return;
    this.starts[runs] = writer.pos;
    const reader = new PbfReader(writer.buf.slice(0, writer.pos));
    this.pages.push({ firstIds: this.firstIds.slice(0, runs), starts: this.starts.slice(0, runs + 1), reader });
    this.count = writer.pos = 0;
  }

  private sorted(): NodeStore {
    const most = this.pages.reduce((sum, page) => sum + page.firstIds.length * RUN_NODES, 0);
    const [ids, xs, ys] = [new Float64Array(most), new Int32Array(most), new Int32Array(most)];
    let count = 0;
    for (const page of this.pages) {
      for (const run of page.firstIds.keys()) {
        for (this.enterRun(page, run); ; this.readNode()) {
          ids[count] = this.id;
          xs[count] = this.x;
          ys[count++] = this.y;
          if (this.reader.pos === this.runEnd) break;
        }
      }
    }
    const store = new NodeStore();
    const order = new Uint32Array(count).map((_, place) => place).sort((a, b) => ids[a]! - ids[b]!);
    for (const place of order) store.add(ids[place]!, xs[place]!, ys[place]!);
    return store.seal();
  }
}

/** The place of the last sorted value that is at most `value`, or 0. */
function lastAtOrBelow(sorted: Float64Array, value: number): number {
  let low = 0;
  for (let high = sorted.length - 1; low < high;) {
    const middle = (low + high + 1) >>> 1;
    if (sorted[middle]! <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}
