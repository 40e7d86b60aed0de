import { lineWkb, multiLineWkb, multiPolygonWkb, wkbFromPoint } from "../../geometry/from-paths.ts";
import { Paths } from "../../geometry/paths.ts";
import { groupByNesting } from "../../geometry/polygons.ts";
import type { NodeStore } from "./node-store.ts";
import { assembleRings } from "./rings.ts";

type NodeIds = readonly number[];

export const OSM_SRID = 4326;
const UNITS_PER_DEGREE = 1e7;
const ONE_RING = [[0]];

export function nodeShape(x: number, y: number): Buffer {
  return wkbFromPoint(x / UNITS_PER_DEGREE, y / UNITS_PER_DEGREE, OSM_SRID);
}

/** Makes shapes from node ids. One that lacks a node is null, since a part of it would pass for the whole. */
export class Shapes {
  private readonly paths = new Paths();
  private readonly nodes: NodeStore;

  constructor(nodes: NodeStore) {
    this.nodes = nodes;
  }

  way(refs: NodeIds, isArea: boolean): Buffer | null {
    const paths = this.paths.reset("XY");
    if (!this.trace(refs)) return null;
    return isArea ? multiPolygonWkb(paths, ONE_RING, OSM_SRID) : lineWkb(paths, OSM_SRID);
  }

  area(ways: readonly (NodeIds | undefined)[]): Buffer | null {
    const paths = this.paths.reset("XY");
    const rings = ways.every((way) => way !== undefined) ? assembleRings(ways) : undefined;
    if (!rings?.every((ring) => this.trace(ring))) return null;
    return multiPolygonWkb(paths, groupByNesting(paths), OSM_SRID);
  }

  /** The ways that are whole. A route runs beyond most extracts, and each of its ways is true by itself. */
  lines(ways: readonly (NodeIds | undefined)[]): Buffer | null {
    const paths = this.paths.reset("XY");
    for (const way of ways) if (way !== undefined) this.trace(way);
    return paths.count > 0 ? multiLineWkb(paths, OSM_SRID) : null;
  }

  /** Adds a path if all its nodes are known. */
  private trace(refs: NodeIds): boolean {
    const { paths, nodes } = this;
    if (refs.length === 0) return false;
    let at = paths.add(refs.length);
    const { ordinates } = paths;
    for (const id of refs) {
      if (!nodes.find(id)) {
        paths.count--;
        return false;
      }
      ordinates[at++] = nodes.x / UNITS_PER_DEGREE;
      ordinates[at++] = nodes.y / UNITS_PER_DEGREE;
    }
    return true;
  }
}
