const DIGIT_BITS = 11;
const DIGIT_MASK = (1 << DIGIT_BITS) - 1;

/** The numbers below `count`, by rising 32-bit key and then by themselves. A radix sort, which needs no comparator. */
export function orderBy(count: number, keyOf: (index: number) => number): Uint32Array {
  const keys = new Uint32Array(count);
  let order = new Uint32Array(count);
  let next = new Uint32Array(count);
  for (let index = 0; index < count; index++) {
    keys[index] = keyOf(index);
    order[index] = index;
  }
  for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
    orderByDigit(keys, shift, order, next);
    [order, next] = [next, order];
  }
  return order;
}

function orderByDigit(keys: Uint32Array, shift: number, from: Uint32Array, to: Uint32Array): void {
  const starts = new Uint32Array(DIGIT_MASK + 2);
  for (let at = 0; at < keys.length; at++) (starts[(((keys[at] as number) >>> shift) & DIGIT_MASK) + 1] as number)++;
  for (let digit = 1; digit <= DIGIT_MASK; digit++) (starts[digit] as number) += starts[digit - 1] as number;
  for (let at = 0; at < from.length; at++) {
    const index = from[at] as number;
    to[(starts[((keys[index] as number) >>> shift) & DIGIT_MASK] as number)++] = index;
  }
}

/** How far along the Hilbert curve through a grid of 2^bits cells a side the cell lies. */
export function hilbert(bits: number, x: number, y: number): number {
  let distance = 0;
  for (let bit = bits - 1; bit >= 0; bit--) {
    const right = (x >> bit) & 1;
    const up = (y >> bit) & 1;
    distance = distance * 4 + ((right * 3) ^ up);
    // The lower quadrants are turned, and the lower right is mirrored too. Branches here would be guessed wrong half the time.
    const isLower = up - 1;
    const change = ((x ^ y) & isLower) ^ (-right & isLower);
    x ^= change;
    y ^= change;
  }
  return distance;
}
