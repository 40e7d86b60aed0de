import type { ExportSettings } from "../../manifest/nodes.ts";
import { orderBy } from "../output/order.ts";
import { addPoint, type Box, emptyBox } from "../read/wkb.ts";
import { clip } from "./clip.ts";
import type { TileEncoder } from "./encode.ts";
import { type FeatureStore, geometryOf } from "./features.ts";
import type { Geometry } from "./geometry.ts";
import { EXTENT, snap, type TileAddress } from "./snap.ts";

/** How far a tile's features reach beyond it, as a share of its side, so that strokes are not cut at the border. */
const BUFFER = 64 / EXTENT;
/** Points have no size, and count as about a metre. */
const LEAST_SIZE = 2 ** -25;

export interface Tile extends TileAddress {
  /** Valid until the next tile. */
  readonly bytes: Buffer;
  readonly isThinned: boolean;
  /** How many of its features no earlier tile of its zoom has shown. */
  readonly newlyShown: number;
}

/** The features that reach a tile, most wanted first, with the clipped geometry of those that do not fit in it. */
interface Contents {
  readonly features: Uint32Array;
  readonly clipped: ReadonlyMap<number, Geometry>;
  /** Holds them all. */
  readonly extent: Box;
}

/**
 * Priority sampling: a feature's size over a number between 0 and 1. Large features come first, and equal ones thin
 * evenly. The number comes from the feature's place, so a new row elsewhere changes no tile here.
 */
function byPriority({ boxes, spool }: FeatureStore): Uint32Array {
  const words = new Uint32Array(boxes.buffer);
  return orderBy(spool.count, (index) => {
    let hash = 0;
    for (let at = index * 8; at < index * 8 + 8; at++) {
      hash = Math.imul(hash ^ (words[at] as number), 0x9e37_79b1);
      hash ^= hash >>> 15;
    }
    const width = (boxes[index * 4 + 2] as number) - (boxes[index * 4] as number);
    const height = (boxes[index * 4 + 3] as number) - (boxes[index * 4 + 1] as number);
    const priority = Math.max(width, height, LEAST_SIZE) ** 2 / (((hash >>> 0) + 1) / 2 ** 32);
    return (64 - Math.log2(priority)) * 2 ** 24;
  });
}

function narrow({ boxes, spool }: FeatureStore, parent: Contents, { z, x, y }: TileAddress): Contents | undefined {
  const side = 2 ** -z;
  const box: Box = [(x - BUFFER) * side, (y - BUFFER) * side, (x + 1 + BUFFER) * side, (y + 1 + BUFFER) * side];
  const [west, north, east, south] = box;
  const whole = parent.extent;
  if (whole[0] > east || whole[2] < west || whole[1] > south || whole[3] < north) return undefined;
  if (whole[0] >= west && whole[2] <= east && whole[1] >= north && whole[3] <= south) return parent;
  const extent = emptyBox();
  const features = new Uint32Array(parent.features.length);
  const clipped = new Map<number, Geometry>();
  let count = 0;
  for (const feature of parent.features) {
    const left = boxes[feature * 4] as number;
    const top = boxes[feature * 4 + 1] as number;
    const right = boxes[feature * 4 + 2] as number;
    const bottom = boxes[feature * 4 + 3] as number;
    if (left > east || right < west || top > south || bottom < north) continue;
    if (left < west || right > east || top < north || bottom > south) {
      // Clipping what the parent left keeps a large shape from being read whole for every tile.
      const part = clip(parent.clipped.get(feature) ?? geometryOf(spool.read(feature)), box);
      if (part === undefined) continue;
      clipped.set(feature, part);
    }
    features[count++] = feature;
    addPoint(extent, Math.max(left, west), Math.max(top, north));
    addPoint(extent, Math.min(right, east), Math.min(bottom, south));
  }
  return count > 0 ? { features: features.slice(0, count), clipped, extent } : undefined;
}

/** Every tile that has a feature, depth first, so that memory holds one branch of the pyramid. */
export function cutTiles(store: FeatureStore, encoder: TileEncoder, settings: ExportSettings): Generator<Tile> {
  const { minzoom, maxzoom, maxTileKb } = settings;
  // One bit for each zoom.
  const shownAt = new Uint32Array(store.spool.count);

  function encode({ features, clipped }: Contents, address: TileAddress): Tile {
    const isTop = address.z === maxzoom;
    let newlyShown = 0;
    for (const feature of features) {
      const record = store.spool.read(feature);
      const geometry = clipped.get(feature) ?? geometryOf(record);
      const paths = snap(geometry, address, !isTop);
      if (!encoder.add(feature, record, geometry.type, paths, isTop ? Infinity : maxTileKb * 1000)) break;
      const zooms = shownAt[feature] as number;
      shownAt[feature] = zooms | (1 << address.z);
      if (shownAt[feature] !== zooms) newlyShown++;
    }
    return { ...address, newlyShown, isThinned: encoder.count < features.length, bytes: encoder.finish() };
  }

  function* descend(parent: Contents, address: TileAddress): Generator<Tile> {
    const contents = narrow(store, parent, address);
    if (contents === undefined) return;
    const { z, x, y } = address;
    if (z >= minzoom) yield encode(contents, address);
    if (z === maxzoom) return;
    for (let corner = 0; corner < 4; corner++) {
      yield* descend(contents, { z: z + 1, x: x * 2 + (corner >> 1), y: y * 2 + (corner & 1) });
    }
  }

  const everywhere: Box = [-Infinity, -Infinity, Infinity, Infinity];
  return descend({ features: byPriority(store), clipped: new Map(), extent: everywhere }, { z: 0, x: 0, y: 0 });
}
