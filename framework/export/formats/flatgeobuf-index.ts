import { hilbert, orderBy } from "../output/order.ts";
import type { Spool } from "../output/spool.ts";
import { addPoint, type Box, emptyBox } from "../read/wkb.ts";

export const NODE_CHILDREN = 16;

/** Four doubles and an offset. */
const NODE_BYTES = 40;
const GRID_BITS = 16;

export interface PackedTree {
  /** The features in the order in which the file must hold them. */
  readonly order: Uint32Array;
  readonly bounds: Box;
  readonly nodes: Uint8Array;
}

function addBox(box: Box, sideOf: (side: number) => number): void {
  if (sideOf(0) > sideOf(2)) return;
  addPoint(box, sideOf(0), sideOf(1));
  addPoint(box, sideOf(2), sideOf(3));
}

/** FlatGeobuf's packed Hilbert R-tree over the features on a spool, each of which has four numbers in `boxes`. */
export function packTree(boxes: Float64Array, spool: Spool): PackedTree {
  const { count } = spool;
  const bounds = emptyBox();
  for (let index = 0; index < count; index++) addBox(bounds, (side) => boxes[index * 4 + side] as number);
  const cellOf = (index: number, axis: number): number => {
    const middle = ((boxes[index * 4 + axis] as number) + (boxes[index * 4 + axis + 2] as number)) / 2;
    const least = bounds[axis] as number;
    return (((middle - least) / ((bounds[axis + 2] as number) - least)) * (2 ** GRID_BITS - 1)) | 0;
  };
  const order = orderBy(count, (index) => hilbert(GRID_BITS, cellOf(index, 0), cellOf(index, 1)));
  if (count === 0) return { order, bounds, nodes: new Uint8Array() };

  // From the leaves up. Even a single leaf has a root above it.
  const levels = [count];
  do levels.push(Math.ceil((levels.at(-1) as number) / NODE_CHILDREN));
  while (levels.at(-1) !== 1);
  const total = levels.reduce((sum, size) => sum + size);
  const nodes = new DataView(new ArrayBuffer(total * NODE_BYTES));
  function setNode(node: number, sides: ArrayLike<number>, from: number, offset: number): void {
    const at = node * NODE_BYTES;
    for (let side = 0; side < 4; side++) nodes.setFloat64(at + side * 8, sides[from + side] as number, true);
    nodes.setUint32(at + 32, offset >>> 0, true);
    nodes.setUint32(at + 36, Math.floor(offset / 2 ** 32), true);
  }

  // The file has the root first. A leaf points at its feature's bytes, and any other node at its first child.
  let start = total - count;
  for (let place = 0, offset = 0; place < count; place++) {
    const feature = order[place] as number;
    setNode(start + place, boxes, feature * 4, offset);
    offset += spool.sizeOf(feature);
  }
  for (let level = 1; level < levels.length; level++) {
    const end = start + (levels[level - 1] as number);
    const parents = start - (levels[level] as number);
    for (let first = start, parent = parents; first < end; first += NODE_CHILDREN, parent++) {
      const box = emptyBox();
      for (let child = first; child < Math.min(first + NODE_CHILDREN, end); child++) {
        addBox(box, (side) => nodes.getFloat64(child * NODE_BYTES + side * 8, true));
      }
      setNode(parent, box, 0, first);
    }
    start = parents;
  }
  return { order, bounds, nodes: new Uint8Array(nodes.buffer) };
}
