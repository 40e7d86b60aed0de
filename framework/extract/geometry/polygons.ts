import type { Paths } from "./paths.ts";
import { Ring } from "./ring.ts";

/** Path numbers: a shell, then its holes. */
export type PolygonPaths = number[];

/**
 * Groups Esri's flat list of rings, in which shells run clockwise and holes anticlockwise, in any order. A hole
 * goes to the smallest shell that contains it. If one has none, the winding is wrong and nesting alone decides.
 */
export function groupByWinding(paths: Paths): PolygonPaths[] {
  if (paths.count === 1 && paths.positions(0) > 0) return [[0]];
  const rings = ringsOf(paths);
  const shells = rings.filter((ring) => ring.signedArea < 0).sort(bySize);
  const shellOf = new Map<Ring, Ring>();
  for (const ring of rings) {
    if (ring.signedArea < 0) continue;
    const shell = shells.find((candidate) => candidate.contains(ring));
    if (shell !== undefined) shellOf.set(ring, shell);
    else if (ring.signedArea > 0) return groupByNesting(paths);
  }
  return collect(rings, shellOf);
}

/** Groups rings whatever their winding: one that lies directly within a shell is its hole. */
export function groupByNesting(paths: Paths): PolygonPaths[] {
  const rings = ringsOf(paths);
  const sorted = rings.toSorted(bySize);
  const shellOf = new Map<Ring, Ring>();
  for (let inner = sorted.length - 2; inner >= 0; inner--) {
    const ring = sorted[inner]!;
    let outer = inner + 1;
    while (outer < sorted.length && !sorted[outer]!.contains(ring)) outer++;
    const parent = sorted[outer];
    if (parent !== undefined && !shellOf.has(parent)) shellOf.set(ring, parent);
  }
  return collect(rings, shellOf);
}

function ringsOf(paths: Paths): Ring[] {
  const rings: Ring[] = [];
  for (let path = 0; path < paths.count; path++) if (paths.positions(path) > 0) rings.push(new Ring(paths, path));
  return rings;
}

function bySize(a: Ring, b: Ring): number {
  return Math.abs(a.signedArea) - Math.abs(b.signedArea);
}

function collect(rings: readonly Ring[], shellOf: ReadonlyMap<Ring, Ring>): PolygonPaths[] {
  const polygons = new Map<Ring, PolygonPaths>();
  for (const ring of rings) if (!shellOf.has(ring)) polygons.set(ring, [ring.path]);
  for (const ring of rings) if (shellOf.has(ring)) polygons.get(shellOf.get(ring)!)!.push(ring.path);
  return [...polygons.values()];
}
