const BLOCK_BYTES = 16_384;
const NEWLINE = 10;

/**
 * A JSON Lines file in the order of its `key`, searched by halves with range requests, so that a city's worth of
 * rows needs no server and no long download. A line must be shorter than half a block.
 */
export class SortedFile<Row extends { readonly key: string }> {
  readonly #path: string;
  readonly #blocks = new Map<number, Uint8Array>();
  #blockCount = Infinity;

  constructor(path: string) {
    this.#path = path;
  }

  /** The first rows whose keys start with `prefix`. */
  async find(prefix: string, limit: number): Promise<Row[]> {
    await this.#block(0);
    let low = 0;
    for (let high = this.#blockCount; high - low > 1;) {
      const middle = (low + high) >> 1;
      const [first] = rowsIn<Row>(await this.#block(middle), true);
      if (first !== undefined && first.key < prefix) low = middle;
      else high = middle;
    }
    const found: Row[] = [];
    for (let block = low; block < this.#blockCount; block++) {
      // The line that starts at or runs over the block's end is read with it.
      const next = await this.#block(block + 1);
      const bytes = Uint8Array.from([...(await this.#block(block)), ...next.subarray(0, next.indexOf(NEWLINE) + 1)]);
      for (const row of rowsIn<Row>(bytes, block > 0)) {
        if (row.key.startsWith(prefix)) found.push(row);
        else if (row.key > prefix) return found;
        if (found.length === limit) return found;
      }
    }
    return found;
  }

  async #block(index: number): Promise<Uint8Array> {
    if (index < this.#blockCount && !this.#blocks.has(index)) await this.#download(index);
    return this.#blocks.get(index) ?? new Uint8Array();
  }

  async #download(index: number): Promise<void> {
    const range = `bytes=${index * BLOCK_BYTES}-${(index + 1) * BLOCK_BYTES - 1}`;
    const response = await fetch(this.#path, { headers: { range }, cache: "no-store" });
    // An empty file has no range to give.
    const isEmpty = response.status === 416 && index === 0;
    if (!response.ok && !isEmpty) throw new Error(`${this.#path} could not be read (status ${response.status}).`);
    const bytes = isEmpty ? new Uint8Array() : new Uint8Array(await response.arrayBuffer());
    // A host without ranges sends the whole file.
    const isPart = response.status === 206;
    const size = isPart ? Number(response.headers.get("content-range")?.split("/")[1]) : bytes.length;
    this.#blockCount = Math.ceil(size / BLOCK_BYTES);
    for (let at = 0; at * BLOCK_BYTES < bytes.length; at++)
      this.#blocks.set((isPart ? index : 0) + at, bytes.subarray(at * BLOCK_BYTES, (at + 1) * BLOCK_BYTES));
  }
}

/** The whole lines among these bytes. */
function rowsIn<Row>(bytes: Uint8Array, startsMidLine: boolean): Row[] {
  const lines = new TextDecoder().decode(bytes).split("\n");
  return lines.slice(startsMidLine ? 1 : 0, -1).map((line) => JSON.parse(line) as Row);
}
