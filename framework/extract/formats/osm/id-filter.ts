const BITS = 2 ** 28;

/** The ids of the elements worth storing, in 32 MB at most. A few others pass too, which costs only their storage. */
export class IdFilter {
  private readonly bits = new Uint8Array(BITS / 8);

  addAll(ids: readonly number[]): void {
    for (const id of ids) this.bits[(id & (BITS - 1)) >> 3]! |= 1 << (id & 7);
  }

  mayHave(id: number): boolean {
    return (this.bits[(id & (BITS - 1)) >> 3]! & (1 << (id & 7))) !== 0;
  }
}
