const PAGE_NODES = 4096;

interface Page {
  readonly firstId: number;
  /** From `firstId`, in the narrowest array that holds them. */
  readonly offsets: Uint16Array | Uint32Array | Float64Array;
  /** X and Y by turns. */
  readonly locations: Int32Array;
}

/** Node locations by id, in 10 to 12 bytes a node. Add them all, call `seal`, then look them up. */
export class NodeStore {
  /** The location that `find` last found, in units of 1e-7 degrees. */
  x = 0;
  y = 0;
  private pages: Page[] = [];
  private firstIds = new Float64Array(0);
  private readonly ids = new Float64Array(PAGE_NODES);
  private readonly locations = new Int32Array(PAGE_NODES * 2);
  private count = 0;
  private lastId = -Infinity;
  private isSorted = true;
  private recentPage = 0;
  private recentIndex = 0;

  add(id: number, x: number, y: number): void {
    if (id < this.lastId) this.isSorted = false;
    this.ids[this.count] = this.lastId = id;
    this.locations[this.count * 2] = x;
    this.locations[this.count * 2 + 1] = y;
    if (++this.count === PAGE_NODES) this.closePage();
  }

  seal(): this {
    this.closePage();
    if (!this.isSorted) this.sort();
    this.firstIds = Float64Array.from(this.pages, (page) => page.firstId);
    return this;
  }

  find(id: number): boolean {
    const { firstIds } = this;
    // A way's nodes were mostly made together, so the next one tends to be beside the last.
    if (!(id >= firstIds[this.recentPage]!) || id >= (firstIds[this.recentPage + 1] ?? Infinity)) {
      this.recentPage = lastAtOrBelow(firstIds, id);
    }
    const page = this.pages[this.recentPage];
    if (page === undefined) return false;
    const { offsets, locations } = page;
    const offset = id - page.firstId;
    const index = offsets[this.recentIndex + 1] === offset ? this.recentIndex + 1 : lastAtOrBelow(offsets, offset);
    if (offsets[index] !== offset) return false;
    this.recentIndex = index;
    this.x = locations[index * 2]!;
    this.y = locations[index * 2 + 1]!;
    return true;
  }

  private closePage(): void {
    if (this.count === 0) return;
    const firstId = this.ids[0]!;
    const span = this.isSorted ? this.lastId - firstId : Infinity;
    const offsets = new (span < 2 ** 16 ? Uint16Array : span < 2 ** 32 ? Uint32Array : Float64Array)(this.count);
    for (let index = 0; index < this.count; index++) offsets[index] = this.ids[index]! - firstId;
    this.pages.push({ firstId, offsets, locations: this.locations.slice(0, this.count * 2) });
    this.count = 0;
  }

  private sort(): void {
    const { pages } = this;
    const pageAt = (place: number): Page => pages[Math.floor(place / PAGE_NODES)]!;
    const idAt = (place: number): number => pageAt(place).firstId + pageAt(place).offsets[place % PAGE_NODES]!;
    const total = pages.reduce((sum, page) => sum + page.offsets.length, 0);
    const order = new Uint32Array(total).map((_, place) => place).sort((a, b) => idAt(a) - idAt(b));
    this.pages = [];
    this.isSorted = true;
    this.lastId = -Infinity;
    for (const place of order) {
      const { locations } = pageAt(place);
      this.add(idAt(place), locations[(place % PAGE_NODES) * 2]!, locations[(place % PAGE_NODES) * 2 + 1]!);
    }
    this.closePage();
  }
}

/** The ids of the nodes worth storing. Add them all, call `seal`, then ask. */
export class IdSet {
  private ids = new Float64Array(1024);
  private count = 0;
  private recent = 0;

  addAll(ids: readonly number[]): void {
    if (this.count + ids.length > this.ids.length) {
      const grown = new Float64Array(Math.ceil((this.count + ids.length) * 1.5));
      grown.set(this.ids);
      this.ids = grown;
    }
    this.ids.set(ids, this.count);
    this.count += ids.length;
  }

  seal(): this {
    this.ids = this.ids.subarray(0, this.count).sort();
    return this;
  }

  has(id: number): boolean {
    const { ids } = this;
    // Files list nodes in order, so most questions fall in the same gap as the last.
    if (!(id >= ids[this.recent]! && id < ids[this.recent + 1]!)) this.recent = lastAtOrBelow(ids, id);
    return ids[this.recent] === id;
  }
}

/** The place of the last sorted value that is at most `value`, or 0. */
function lastAtOrBelow(sorted: Page["offsets"], value: number): number {
  let low = 0;
  for (let high = sorted.length - 1; low < high;) {
    const middle = (low + high + 1) >>> 1;
    if (sorted[middle]! <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}
