import { Bytes, dataOf } from "../output/bytes.ts";
import { type Spool, withRoom } from "../output/spool.ts";
import { MAX_LATITUDE, MAX_LONGITUDE, offTheGlobe } from "../read/shapes.ts";
import { addPoint, type Box, COLLECTION, emptyBox, MULTI_POLYGON, type Shape } from "../read/wkb.ts";
import { type Geometry, type Path, POINTS, polygonArea, POLYGONS } from "./geometry.ts";

/** Where the square world of web Mercator ends. */
export const MERCATOR_LATITUDE = 85.0511287798066;

const RADIANS = Math.PI / 180;

function mercatorY(latitude: number): number {
  const sine = Math.sin(Math.max(-MERCATOR_LATITUDE, Math.min(MERCATOR_LATITUDE, latitude)) * RADIANS);
  return Math.max(0, Math.min(1, 0.5 - Math.log((1 + sine) / (1 - sine)) / (4 * Math.PI)));
}

/** A stored feature starts with where its geometry starts. Its properties stand in between. */
export const PROPERTIES_START = 4;

export function propertiesEnd(record: Buffer): number {
  return record.readUInt32LE(0);
}

export function geometryOf(record: Buffer): Geometry {
  const view = dataOf(record);
  let at = propertiesEnd(record);
  const type = view.getUint8(at++);
  const paths: Path[] = [];
  while (at < record.length) {
    const head = view.getUint32(at, true);
    const points: number[] = [];
    at += 4;
    for (let left = head >>> 1; left > 0; left--, at += 8) points.push(view.getFloat64(at, true));
    paths.push({ points, isHole: (head & 1) === 1 });
  }
  return { type, paths };
}

/** Projected features on a spool, with only their boxes in memory. */
export class FeatureStore {
  readonly spool: Spool;
  /** Four numbers for each feature. */
  boxes = new Float64Array(1024);
  /** In degrees. */
  readonly bounds = emptyBox();
  /** The share of the world that the largest polygon covers. */
  largestArea = 0;
  readonly #record = new Bytes();

  constructor(spool: Spool) {
    this.spool = spool;
  }

  /** A tile's feature has one type, so a collection becomes a feature for each type that it holds. */
  add(wkb: DataView, shape: Shape, properties: Bytes): void {
    const pathsByType: Path[][] = [[], [], [], []];
    this.#project(wkb, shape, pathsByType);
    for (let type = POINTS; type <= POLYGONS; type++) {
      const paths = pathsByType[type] as Path[];
      if (paths.length === 0) continue;
      if (type === POLYGONS) this.largestArea = Math.max(this.largestArea, polygonArea(paths));
      const box = emptyBox();
      for (const { points } of paths) {
        for (let at = 0; at < points.length; at += 2) addPoint(box, points[at] as number, points[at + 1] as number);
      }
      // What lies beyond the antimeridian belongs on the other side of the map.
      if (box[2] >= 0 && box[0] <= 1) this.#store({ type, paths }, box, 0, properties);
      if (box[2] > 1) this.#store({ type, paths }, box, -1, properties);
      if (box[0] < 0) this.#store({ type, paths }, box, 1, properties);
    }
  }

  #project(wkb: DataView, shape: Shape, pathsByType: Path[][]): void {
    if (shape.type === MULTI_POLYGON || shape.type === COLLECTION) {
      for (const part of shape.parts) this.#project(wkb, part, pathsByType);
      return;
    }
    const type = ((shape.type - 1) % 3) + 1;
    for (const [index, { start, count }] of shape.paths.entries()) {
      const points: number[] = [];
      const end = start + (type === POLYGONS ? Math.max(1, count - 1) : count) * shape.stride;
      for (let at = start; at < end; at += shape.stride) {
        const longitude = wkb.getFloat64(at, true);
        const latitude = wkb.getFloat64(at + 8, true);
        if (!(Math.abs(longitude) <= MAX_LONGITUDE && Math.abs(latitude) <= MAX_LATITUDE)) throw offTheGlobe();
        addPoint(this.bounds, longitude, latitude);
        points.push(longitude / 360 + 0.5, mercatorY(latitude));
      }
      pathsByType[type]?.push({ points, isHole: type === POLYGONS && index > 0 });
    }
  }

  #store({ type, paths }: Geometry, box: Box, shift: number, properties: Bytes): void {
    const record = this.#record;
    record.length = 0;
    record.uint32(PROPERTIES_START + properties.length);
    record.copy(properties.buffer, 0, properties.length);
    record.byte(type);
    for (const { points, isHole } of paths) {
      record.uint32(points.length * 2 + (isHole ? 1 : 0));
      for (let at = 0; at < points.length; at++) record.double((points[at] as number) + (at % 2 === 0 ? shift : 0));
    }
    const at = this.spool.add(record.view()) * 4;
    this.boxes = withRoom(this.boxes, at + 4);
    for (let side = 0; side < 4; side++) this.boxes[at + side] = (box[side] as number) + (side % 2 === 0 ? shift : 0);
  }
}
