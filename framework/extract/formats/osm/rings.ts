/**
 * Joins ways, given as node ids, into closed rings that do not touch themselves. Undefined if one stays open.
 * Roles are ignored, since they are often wrong. A segment that occurs twice lies between touching rings and cancels.
 */
export function assembleRings(ways: readonly (readonly number[])[]): number[][] | undefined {
  const neighbours = new Map<number, number[]>();
  const toggle = (from: number, to: number): void => {
    const list = neighbours.get(from);
    if (list === undefined) neighbours.set(from, [to]);
    else if (list.includes(to)) list.splice(list.indexOf(to), 1);
    else list.push(to);
  };
  const toggleSegment = (a: number, b: number): void => {
    toggle(a, b);
    toggle(b, a);
  };
  for (const way of ways) {
    for (let at = 1; at < way.length; at++) if (way[at] !== way[at - 1]) toggleSegment(way[at - 1]!, way[at]!);
  }

  const rings: number[][] = [];
  for (const [start, unused] of neighbours) {
    if (unused.length === 0) continue;
    const walk = [start];
    const places = new Map([[start, 0]]);
    while (walk.length > 1 || unused.length > 0) {
      const here = walk.at(-1)!;
      const next = neighbours.get(here)![0];
      if (next === undefined) return undefined;
      toggleSegment(here, next);
      const place = places.get(next);
      if (place === undefined) {
        places.set(next, walk.push(next) - 1);
        continue;
      }
      const loop = walk.splice(place + 1);
      for (const node of loop) places.delete(node);
      rings.push([next, ...loop, next]);
    }
  }
  return rings.length > 0 ? rings : undefined;
}
