/** WKB's codes, which FlatGeobuf shares. */
export const POINT = 1;
export const LINE = 2;
export const POLYGON = 3;
export const MULTI_POINT = 4;
export const MULTI_LINE = 5;
export const MULTI_POLYGON = 6;
export const COLLECTION = 7;

/** The outline of a WKB value. The coordinates stay where they are, which spares an array for each vertex. */
export interface Shape {
  readonly type: number;
  readonly hasZ: boolean;
  readonly hasM: boolean;
  /** The bytes of one vertex. */
  readonly stride: number;
  /** Its points, lines or rings, without empty ones. */
  readonly paths: { readonly start: number; readonly count: number }[];
  /** The members of a multipolygon or collection, without empty ones. */
  readonly parts: Shape[];
  /** Where its bytes end. */
  end: number;
}

export function wkbOf(shapeSql: string): string {
  return `st_asbinary(${shapeSql}, 'NDR')`;
}

export function isEmpty({ paths, parts }: Shape): boolean {
  return paths.length + parts.length === 0;
}

/** Reads what `wkbOf` gave. */
export function readShape(wkb: DataView, start: number): Shape {
  const code = wkb.getUint32(start + 1, true);
  const type = code % 1000;
  const hasM = code > 2000;
  const hasZ = code > 3000 || (code > 1000 && !hasM);
  const stride = 16 + (hasZ ? 8 : 0) + (hasM ? 8 : 0);
  const shape: Shape = { type, hasZ, hasM, stride, paths: [], parts: [], end: start + 5 };
  if (type === POINT) {
    // WKB spells an empty point with NaN.
    if (!Number.isNaN(wkb.getFloat64(shape.end, true))) shape.paths.push({ start: shape.end, count: 1 });
    shape.end += stride;
    return shape;
  }
  let members = 1;
  if (type !== LINE) {
    members = wkb.getUint32(shape.end, true);
    shape.end += 4;
  }
  for (; members > 0; members--) {
    if (type <= POLYGON) {
      const count = wkb.getUint32(shape.end, true);
      if (count > 0) shape.paths.push({ start: shape.end + 4, count });
      shape.end += 4 + count * stride;
      continue;
    }
    const member = readShape(wkb, shape.end);
    shape.end = member.end;
    if (type <= MULTI_LINE) shape.paths.push(...member.paths);
    else if (!isEmpty(member)) shape.parts.push(member);
  }
  return shape;
}

/** West, south, east, north. */
export type Box = [number, number, number, number];

/** A box that nothing meets, and that any point replaces. */
export function emptyBox(): Box {
  return [Infinity, Infinity, -Infinity, -Infinity];
}

export function addPoint(box: Box, x: number, y: number): void {
  if (x < box[0]) box[0] = x;
  if (y < box[1]) box[1] = y;
  if (x > box[2]) box[2] = x;
  if (y > box[3]) box[3] = y;
}

export function addShape(box: Box, wkb: DataView, { paths, parts, stride }: Shape): void {
  for (const { start, count } of paths) {
    for (let at = start, end = start + count * stride; at < end; at += stride) {
      addPoint(box, wkb.getFloat64(at, true), wkb.getFloat64(at + 8, true));
    }
  }
  for (const part of parts) addShape(box, wkb, part);
}
