import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { osmPbfOf } from "../../../testing/files/osm-pbf.ts";
import { expectDamageNoticed, readTable } from "../../../testing/files/read-back.ts";
import { seekableBuffer } from "../input.ts";
import { NodeStore } from "./node-store.ts";
import { openOsmTable } from "./osm-table.ts";
import { assembleRings } from "./rings.ts";

// Node 34 lies at longitude 3, latitude 4.
const nodes = [11, 19, 22, 23, 33, 91, 99].map((id) => ({ id, lon: Math.floor(id / 10), lat: id % 10 }));
const at = (...ids) => ids.map((id) => [Math.floor(id / 10), id % 10]);
const SAMPLE = {
  nodes: [...nodes, { id: 2 ** 34, lon: -87.6297982, lat: 41.8781136, tags: { amenity: "café", name: '"A"' } }],
  ways: [
    { id: 1, refs: [11, 19, 99], tags: { highway: "cycleway" } },
    { id: 2, refs: [11, 91, 99] },
    { id: 3, refs: [22, 23, 33, 22], tags: { building: "yes" } },
    { id: 4, refs: [22, 23, 33, 22], tags: { highway: "primary" } },
    { id: 5, refs: [11, 404], tags: { highway: "cycleway" } },
  ],
  relations: [
    { id: 1, ways: [3, 1, 2], tags: { type: "multipolygon" } },
    { id: 2, ways: [1], tags: { type: "multipolygon" } },
    { id: 3, ways: [1, 404], tags: { type: "route" } },
  ],
};

async function read(bytes, element, options = {}) {
  const settings = { element, closedWays: "auto", warn() {}, ...options };
  return (await readTable(await openOsmTable(seekableBuffer("a.osm.pbf", bytes), settings))).rows;
}

it.each([{}, { hasPlainNodes: true, blobField: 1 }])(
  "reads nodes by tag from a file written with %j",
  async (style) => {
    const bytes = osmPbfOf({ ...SAMPLE, ...style });
    expect(await read(bytes, "node")).toHaveLength(8);
    expect(await read(bytes, "node", { filter: new Map([["amenity", undefined]]) })).toEqual([
      { osm_id: 2 ** 34, tags: '{"amenity":"café","name":"\\"A\\""}', geom: [-87.6297982, 41.8781136] },
    ]);
  },
);

it("makes lines and areas of ways, and no shape of one that lacks a node", async () => {
  const warnings = [];
  const rows = await read(osmPbfOf(SAMPLE), "way", { warn: (text) => warnings.push(text) });
  const ring = at(22, 23, 33, 22);
  expect(rows.map((row) => row.geom)).toEqual([at(11, 19, 99), at(11, 91, 99), [[ring]], ring, null]);
  expect(warnings).toEqual([expect.stringContaining("1 of the ways")]);
  expect((await read(osmPbfOf(SAMPLE), "way", { closedWays: "line" }))[2].geom).toEqual(ring);
});

it("keeps the node ids of the ways that match", async () => {
  const rows = await read(osmPbfOf(SAMPLE), "way", { filter: new Map([["highway", new Set(["cycleway"])]]) });
  expect(rows.map((row) => [row.node_ids, row.geom])).toEqual([
    [[11, 19, 99], at(11, 19, 99)],
    [[11, 404], null],
  ]);
});

it("assembles areas and routes from relations", async () => {
  const rows = await read(osmPbfOf(SAMPLE), "relation");
  expect(rows.map((row) => row.geom)).toEqual([[[at(11, 19, 99, 91, 11), at(22, 23, 33, 22)]], null, [at(11, 19, 99)]]);
  expect(JSON.parse(rows[1].members)).toEqual([{ type: "way", ref: 1, role: "" }]);
});

it("splits rings that touch at a node and merges those that share a side", () => {
  const sorted = (ways) =>
    assembleRings(ways).map((ring) =>
      ring
        .slice(1)
        .sort((a, b) => a - b)
        .join(""),
    );
  expect(sorted([[1, 2, 3, 4, 5, 3, 1]])).toEqual(["345", "123"]);
  expect(
    sorted([
      [1, 2, 3, 1],
      [2, 3, 4, 2],
    ]),
  ).toEqual(["1234"]);
});

it("finds each stored node and no other, whatever their order", () => {
  const run = fc.tuple(
    fc.integer({ min: -1e3, max: 2 ** 40 }),
    fc.constantFrom(1, 100, 2 ** 22),
    fc.constantFrom(0, 1, 40, 70_000),
  );
  const property = fc.property(fc.array(run, { maxLength: 3 }), (runs) => {
    const ids = new Set(runs.flatMap(([first, step, length]) => Array.from({ length }, (_, n) => first + n * step)));
    const filling = new NodeStore();
    for (const id of ids) filling.add(id, id % 1000, -1);
    const store = filling.seal();
    const isRight = (id) => store.find(id) === ids.has(id) && (!ids.has(id) || store.x === id % 1000);
    expect([0, ...ids].every((id) => isRight(id) && isRight(id - 1))).toBe(true);
  });
  fc.assert(property, { seed: 6, numRuns: 15 });
});

describe("refusals", () => {
  it.each([
    [osmPbfOf({ ...SAMPLE, features: ["HistoricalInformation"] }), "HistoricalInformation"],
    [osmPbfOf({ ...SAMPLE, blobField: 7 }), "zstd"],
    [Buffer.from("<osm></osm>"), "PBF format"],
  ])("name the cause %#", (bytes, cause) => expect(read(bytes, "way")).rejects.toThrow(cause));

  it.each([3, 1])("are clear for a file that is cut or corrupt (blob field %i)", (blobField) => {
    const bytes = osmPbfOf({ ...SAMPLE, blobField });
    // The format has no end mark, so a cut between two blocks leaves a valid file. Raw blocks have no checksum.
    const cutAt = [...bytes.toString("latin1").matchAll(/OSMData/g)].map((match) => match.index - 6);
    const readAll = (damaged) => Promise.all(["node", "way", "relation"].map((element) => read(damaged, element)));
    return expectDamageNoticed(bytes, readAll, { cutAt, overwritten: blobField === 1 });
  });
});
