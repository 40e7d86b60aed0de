import { zipOf } from "./zip.ts";

type Position = readonly number[];

export interface SampleShapefile {
  /** The format's own number: 1 point, 3 line, 5 polygon, 8 multipoint; 10 more with Z, 20 more with M; 31 multipatch. */
  readonly shapeType: number;
  /** By name, such as `C20`, `N12.2`, `D8` or `L1`. */
  readonly fields: Readonly<Record<string, string>>;
  readonly records: readonly {
    /** Lists of `[x, y, z, m]`, without what the type lacks. Absent for a null shape. */
    readonly parts?: readonly (readonly Position[])[];
    readonly partTypes?: readonly number[];
    readonly values: readonly (string | number)[];
    readonly isDeleted?: boolean;
  }[];
  readonly encoding?: "utf8" | "latin1";
}

export const NAD83_PRJ =
  'GEOGCS["GCS_North_American_1983",DATUM["D_North_American_1983",SPHEROID["GRS_1980",6378137,298.257222101]],PRIMEM["Greenwich",0],UNIT["Degree",0.017453292519943295]]';

const integers = (values: readonly number[]): Buffer => Buffer.from(Int32Array.from(values).buffer);
const doubles = (values: readonly number[]): Buffer => Buffer.from(Float64Array.from(values).buffer);

/** The parts of a shapefile in NAD83, by extension. */
export function shapefileOf(sample: SampleShapefile): Record<"shp" | "shx" | "dbf" | "prj", Buffer> {
  const records: Buffer[] = [];
  const index: Buffer[] = [];
  let words = 50;
  for (const record of sample.records) {
    const content = contentOf(sample.shapeType, record);
    index.push(integers([words, content.length / 2]).swap32());
    records.push(integers([index.length, content.length / 2]).swap32(), content);
    words += 4 + content.length / 2;
  }
  const file = (chunks: Buffer[]): Buffer => {
    const body = Buffer.concat(chunks);
    const start = integers([9994, 0, 0, 0, 0, 0, 50 + body.length / 2]).swap32();
    return Buffer.concat([start, integers([1000, sample.shapeType]), Buffer.alloc(64), body]);
  };
  return { shp: file(records), shx: file(index), dbf: dbfOf(sample), prj: Buffer.from(NAD83_PRJ) };
}

export function zippedShapefile(name: string, parts: Readonly<Record<string, string | Uint8Array>>): Buffer {
  return zipOf(Object.fromEntries(Object.entries(parts).map(([extension, bytes]) => [`${name}.${extension}`, bytes])));
}

function contentOf(type: number, { parts, partTypes = [] }: SampleShapefile["records"][number]): Buffer {
  if (parts === undefined) return integers([0]);
  const points = parts.flat();
  if (type % 10 === 1 && type !== 31) return Buffer.concat([integers([type]), doubles(points[0]!)]);
  const starts = parts.map((_part, index) => parts.slice(0, index).flat().length);
  const counts = type % 10 === 8 ? [points.length] : [parts.length, points.length, ...starts, ...partTypes];
  const further = (points[0] ?? [])
    .slice(2)
    .map((_value, axis) => doubles([0, 0, ...points.map((point) => point[axis + 2]!)]));
  const plane = doubles(points.flatMap((point) => point.slice(0, 2)));
  return Buffer.concat([integers([type]), Buffer.alloc(32), integers(counts), plane, ...further]);
}

function dbfOf({ fields, records, encoding }: SampleShapefile): Buffer {
  const descriptors = Object.entries(fields).map(([name, type]) => {
    const [width = 0, decimals = 0] = type.slice(1).split(".").map(Number);
    const descriptor = Buffer.alloc(32);
    descriptor.write(name);
    descriptor.write(type[0]!, 11);
    descriptor.set([width, decimals], 16);
    return descriptor;
  });
  const header = Buffer.alloc(32);
  header[0] = 3;
  header.writeUInt32LE(records.length, 4);
  header.writeUInt16LE(33 + descriptors.length * 32, 8);
  header.writeUInt16LE(
    descriptors.reduce((sum, descriptor) => sum + descriptor[16]!, 1),
    10,
  );
  const rows = records.flatMap(({ values, isDeleted }) => [
    Buffer.from(isDeleted ? "*" : " "),
    ...descriptors.map((descriptor, index) => {
      const cell = Buffer.alloc(descriptor[16]!, " ");
      Buffer.from(String(values[index] ?? ""), encoding).copy(cell);
      return cell;
    }),
  ]);
  return Buffer.concat([header, ...descriptors, Buffer.of(0x0d), ...rows]);
}
