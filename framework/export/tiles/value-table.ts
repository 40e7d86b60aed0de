const FIRST_SLOTS = 256;

/** Numbers the distinct values of one tile. A `Map` would need a string made for every value of every feature. */
export class ValueTable {
  /** A value's number plus one, or 0 where the slot is free. */
  #slots = new Int32Array(FIRST_SLOTS);
  readonly #hashes: number[] = [];
  /** Where each value starts and ends in the bytes that `find` is shown. */
  readonly #spans: number[] = [];

  /** The number of the value that has these bytes and this hash, or -1. */
  find(values: Buffer, hash: number, source: Buffer, start: number, end: number): number {
    const mask = this.#slots.length - 1;
    for (let slot = hash & mask; this.#slots[slot] !== 0; slot = (slot + 1) & mask) {
      const number = (this.#slots[slot] as number) - 1;
      let at = this.#spans[number * 2] as number;
      if (this.#hashes[number] !== hash || (this.#spans[number * 2 + 1] as number) - at !== end - start) continue;
      let from = start;
      while (from < end && source[from] === values[at++]) from++;
      if (from === end) return number;
    }
    return -1;
  }

  add(hash: number, start: number, end: number): number {
    const number = this.#hashes.push(hash) - 1;
    this.#spans.push(start, end);
    if (number * 2 > this.#slots.length) {
      this.#slots = new Int32Array(this.#slots.length * 4);
      for (let earlier = 0; earlier < number; earlier++) this.#place(earlier);
    }
    this.#place(number);
    return number;
  }

  #place(number: number): void {
    const mask = this.#slots.length - 1;
    let slot = (this.#hashes[number] as number) & mask;
    while (this.#slots[slot] !== 0) slot = (slot + 1) & mask;
    this.#slots[slot] = number + 1;
  }
}

/** FNV-1a, folded so that the low bits depend on all the others. */
export function hashOf(bytes: Buffer, start: number, end: number): number {
  let hash = 0x811c_9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (bytes[at] as number), 0x0100_0193);
  return (hash ^ (hash >>> 15)) & 0x3fff_ffff;
}
