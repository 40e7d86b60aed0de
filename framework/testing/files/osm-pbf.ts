import { deflateSync } from "node:zlib";
import { PbfWriter } from "pbf";

type Tags = Readonly<Record<string, string>>;

export interface SampleOsm {
  readonly nodes: readonly { id: number; lon: number; lat: number; tags?: Tags }[];
  readonly ways?: readonly { id: number; refs: readonly number[]; tags?: Tags }[];
  readonly relations?: readonly { id: number; ways: readonly number[]; tags?: Tags }[];
  readonly replicatedAt?: Date;
  /** Required features, besides the usual two. */
  readonly features?: readonly string[];
  /** The field of a blob that holds its data: 3 for zlib, 1 for raw, 7 for zstd (which is only claimed). */
  readonly blobField?: number;
  readonly hasPlainNodes?: boolean;
}

function message(write: (pbf: PbfWriter) => void): Uint8Array {
  const pbf = new PbfWriter();
  write(pbf);
  return pbf.finish();
}

const deltas = (values: readonly number[]): number[] => values.map((value, index) => value - (values[index - 1] ?? 0));
const units = (degrees: number): number => Math.round(degrees * 1e7);

/** An OpenStreetMap PBF file, with a block for each kind of element. */
export function osmPbfOf(sample: SampleOsm): Buffer {
  const { nodes, ways = [], relations = [], blobField = 3 } = sample;
  const strings = new Map([["", 0]]);
  const indexOf = (text: string): number => strings.get(text) ?? strings.set(text, strings.size).size - 1;
  const tagged = (tags: Tags = {}, write: (pbf: PbfWriter) => void): Uint8Array =>
    message((pbf) => {
      pbf.writePackedVarint(2, Object.keys(tags).map(indexOf));
      pbf.writePackedVarint(3, Object.values(tags).map(indexOf));
      write(pbf);
    });
  const denseNodes = message((pbf) => {
    pbf.writePackedSVarint(1, deltas(nodes.map(({ id }) => id)));
    pbf.writePackedSVarint(8, deltas(nodes.map(({ lat }) => units(lat))));
    pbf.writePackedSVarint(9, deltas(nodes.map(({ lon }) => units(lon))));
    pbf.writePackedVarint(
      10,
      nodes.flatMap(({ tags = {} }) => [...Object.entries(tags).flat().map(indexOf), 0]),
    );
  });
  const plainNode = ({ id, lon, lat, tags }: SampleOsm["nodes"][number]): Uint8Array =>
    tagged(tags, (pbf) => {
      pbf.writeSVarintField(1, id);
      pbf.writeSVarintField(8, units(lat));
      pbf.writeSVarintField(9, units(lon));
    });
  const way = ({ id, refs, tags }: (typeof ways)[number]): Uint8Array =>
    tagged(tags, (pbf) => {
      pbf.writeVarintField(1, id);
      pbf.writePackedSVarint(8, deltas(refs));
    });
  const relation = ({ id, ways: members, tags }: (typeof relations)[number]): Uint8Array =>
    tagged(tags, (pbf) => {
      pbf.writeVarintField(1, id);
      pbf.writePackedVarint(
        8,
        members.map(() => 0),
      );
      pbf.writePackedSVarint(9, deltas(members));
      pbf.writePackedVarint(
        10,
        members.map(() => 1),
      );
    });
  const repeated = (field: number, items: readonly Uint8Array[]): Uint8Array =>
    message((pbf) => items.forEach((item) => pbf.writeBytesField(field, item)));
  const groups = [
    sample.hasPlainNodes ? repeated(1, nodes.map(plainNode)) : repeated(2, [denseNodes]),
    repeated(3, ways.map(way)),
    repeated(4, relations.map(relation)),
  ];
  const table = repeated(
    1,
    [...strings.keys()].map((text) => Buffer.from(text)),
  );
  const header = message((pbf) => {
    for (const feature of ["OsmSchema-V0.6", "DenseNodes", ...(sample.features ?? [])])
      pbf.writeStringField(4, feature);
    if (sample.replicatedAt) pbf.writeVarintField(32, sample.replicatedAt.getTime() / 1000);
  });
  const blocks = groups.map((group) => Buffer.concat([repeated(1, [table]), repeated(2, [group])]));
  return Buffer.concat([
    blobOf("OSMHeader", header, blobField),
    ...blocks.map((block) => blobOf("OSMData", block, blobField)),
  ]);
}

function blobOf(type: string, data: Uint8Array, field: number): Buffer {
  const blob = message((pbf) => {
    pbf.writeVarintField(2, data.length);
    pbf.writeBytesField(field, field === 3 ? deflateSync(data) : data);
  });
  const header = message((pbf) => {
    pbf.writeStringField(1, type);
    pbf.writeVarintField(3, blob.length);
  });
  return Buffer.concat([Buffer.of(0, 0, 0, header.length), header, blob]);
}
