import { endianness } from "node:os";

/** The numbers below `count`, by rising 32-bit key and then by themselves. Sorting them packed needs no comparator. */
export function orderBy(count: number, keyOf: (index: number) => number): Uint32Array {
  const pairs = new BigUint64Array(count);
  const halves = new Uint32Array(pairs.buffer);
  const low = endianness() === "LE" ? 0 : 1;
  for (let index = 0; index < count; index++) {
    halves[index * 2 + low] = index;
    halves[index * 2 + 1 - low] = keyOf(index);
  }
  pairs.sort();
  const order = new Uint32Array(count);
  for (let place = 0; place < count; place++) order[place] = halves[place * 2 + low] as number;
  return order;
}

/** How far along the Hilbert curve through a grid of 2^bits cells a side the cell lies. */
export function hilbert(bits: number, x: number, y: number): number {
  let distance = 0;
  for (let side = (1 << bits) >> 1; side > 0; side >>= 1) {
    const isRight = (x & side) !== 0;
    const isUp = (y & side) !== 0;
    distance = distance * 4 + ((isRight ? 3 : 0) ^ (isUp ? 1 : 0));
    if (isUp) continue;
    const turned = isRight ? ~x : x;
    x = isRight ? ~y : y;
    y = turned;
  }
  return distance;
}
