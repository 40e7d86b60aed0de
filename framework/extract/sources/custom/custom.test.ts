import { expect, test } from "vitest";
import { manifestOf } from "../../../testing/extract-fixture.ts";
import { createProject } from "../../../testing/index.ts";

const EXTRACTOR = `import { defineExtractor, z } from "tsdbt";
export default defineExtractor({
  settings: z.object({ size: z.number() }),
  columns: { id: "integer", Owner: "text", seen: "timestamp with time zone", tags: "text[]", extra: "jsonb", bytes: "bytea",
    geom: { type: "geometry", srid: 3435 } },
  version: async () => ({ tag: "1" }),
  async *read({ settings }) {
    for (let id: number = 1; id <= settings.size; id++) {
      if (id === 3) throw new Error("too many");
      yield { records: [{ id, Owner: "PRIVATE", seen: new Date(0), tags: ['a"\\\\', null], extra: "text", bytes: Uint8Array.of(1, 92),
        geom: { type: "Point", coordinates: [id, 2] } }] };
    }
  },
});
`;
const manifest = (settings) => manifestOf({ things: { type: "custom", module: "mine.ts", ...settings } });

test("gives a user's TypeScript extractor history, exclusions and skipping", async () => {
  const project = await createProject({
    "mine.ts": EXTRACTOR,
    "manifest.yml": manifest({ size: 2, key: "id", exclude: "owner" }),
  });
  expect((await project.run("extract")).output).toContain("2 rows");
  const [row] = await project.query(
    "select *, st_asewkt(geom) as shape, encode(bytes, 'hex') as hex from raw.things where id = 2",
  );
  expect(row).toMatchObject({
    seen: new Date(0),
    tags: ['a"\\', null],
    extra: "text",
    hex: "015c",
    shape: "SRID=3435;POINT(2 2)",
  });
  expect(row).not.toHaveProperty("owner");
  expect((await project.runInProcess("extract")).output).toContain("UNCHANGED");
  project.write("mine.ts", EXTRACTOR.replace("[id, 2]", "[id, id]"));
  expect((await project.runInProcess("extract")).output).toContain("1 new version, 1 closed");
});

test("points at the user's line for a bad setting, a bad file or a throw", async () => {
  const project = await createProject({ "mine.ts": EXTRACTOR, "manifest.yml": manifest({ size: 1, exlude: "owner" }) });
  const extract = () => project.runInProcess("extract");
  expect(await extract()).toMatchObject({ code: 2, output: expect.stringContaining("Did you mean 'exclude'") });
  project.write("manifest.yml", manifest({ size: 3 }));
  expect(await extract()).toMatchObject({ code: 1, output: expect.stringMatching(/too many[^]*mine\.ts:9/) });
  project.write("mine.ts", "export default { columns: { geom: 'geometry' } };");
  expect(await extract()).toMatchObject({ code: 2, output: expect.stringContaining("a geometry needs its `srid`") });
});

test("publishes nothing, and ends, when a publisher repeats a page for ever", async () => {
  const project = await createProject({
    "mine.ts": `export default { columns: { id: "integer" }, async *read() { for (;;) yield { records: [{ id: 1 }], cursor: "2" }; } };`,
    "manifest.yml": manifest({}),
  });
  expect((await project.runInProcess("extract")).output).toMatch(/same cursor.*nothing was published/);
});

test("keeps WKB as it is given, even with a ring that does not close", async () => {
  const open = `01030000000100000002000000${"0".repeat(32)}${"000000000000f03f".repeat(2)}`;
  const project = await createProject({
    "manifest.yml": manifest({}),
    "mine.ts": `export default {
      columns: { geom: { type: "geometry", srid: 3435 } },
      async *read() { yield { records: [{ geom: Buffer.from("${open}", "hex") }] }; },
    };`,
  });
  expect((await project.runInProcess("extract")).output).toContain("1 row");
  expect(await project.query("select st_npoints(geom) from raw.things")).toEqual([{ st_npoints: 2 }]);
});
