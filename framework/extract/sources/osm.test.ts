import { expect, it } from "vitest";
import { osmPbfOf } from "../../testing/files/osm-pbf.ts";
import { createProject } from "../../testing/index.ts";

const MANIFEST = `name: demo
sources:
  - name: osm
    schema: raw
    tables:
      - name: ways
        extract: { type: osm, path: a.osm.pbf, element: way, tags: { highway: [cycleway], bicycle: yes, cycleway: "*" } }
`;

it("loads the ways that match any tag, dated by the file's replication time", async () => {
  const tags = [{ highway: "cycleway" }, { highway: "primary" }, { bicycle: "yes" }, { cycleway: "a\\b" }];
  const bytes = osmPbfOf({
    nodes: [1, 2].map((id) => ({ id, lon: id, lat: 0.5 })),
    ways: tags.map((each, index) => ({ id: index + 1, refs: [1, 2], tags: each })),
    replicatedAt: new Date("2024-05-06T07:08:09Z"),
  });
  const project = await createProject({ "manifest.yml": MANIFEST, "a.osm.pbf": bytes }, { postgis: true });
  expect((await project.run("extract")).code).toBe(0);
  const shape = "SRID=4326;LINESTRING(1 0.5,2 0.5)";
  expect(
    await project.query("select osm_id::int, tags, node_ids::text, st_asewkt(geom) as shape from raw.ways"),
  ).toEqual([1, 3, 4].map((id) => ({ osm_id: id, tags: tags[id - 1], node_ids: "{1,2}", shape })));
  const { code, output } = await project.runInProcess("freshness");
  expect([code, output]).toEqual([99, expect.stringContaining("2024-05-06")]);
});
