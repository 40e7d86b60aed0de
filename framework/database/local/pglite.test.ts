import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { cleanUpLater, createFolder, type TestFolder } from "../../testing/index.ts";
import { copyPgliteDatabase } from "../../testing/pglite-template.ts";
import { serveLoopback, socrataPublisher } from "../../testing/publishers/index.ts";

const AREAS = {
  type: "FeatureCollection",
  features: [0, 2].map((x) => ({
    type: "Feature",
    properties: { area: `from ${x}` },
    geometry: {
      type: "Polygon",
      coordinates: [
        [
          [x, 0],
          [x + 2, 0],
          [x + 2, 2],
          [x, 2],
          [x, 0],
        ],
      ],
    },
  })),
};

const RACKS = {
  id: "abcd-1234",
  columns: [
    { fieldName: "rack_id", dataTypeName: "number" },
    { fieldName: "location", dataTypeName: "point" },
  ],
  rows: [0.5, 1.5, 3].map((x, id) => ({ rack_id: String(id), location: { type: "Point", coordinates: [x, 1] } })),
};

const COUNTS = `{{ config(materialized='table') }}
select area, count(*) as rack_count
from {{ source('city', 'areas') }} areas
join {{ source('city', 'racks') }} racks on st_contains(areas.geom, racks.geom)
group by area`;

// Valid polygons that nearly coincide, on which GEOS throws. Were that swallowed, this test would find no rows.
const THROWING_TEST = `select * from (select st_buffer(st_point(i, 0), 10) as a from generate_series(1, 300) i) discs
where st_area(st_intersection(a, st_rotate(st_rotate(a, 0.3), -0.3))) < 0`;

let project: TestFolder;

beforeAll(async () => {
  const publisher = await serveLoopback(socrataPublisher([RACKS]));
  cleanUpLater(() => publisher.close());
  project = createFolder({
    "manifest.yml": `name: demo
sources:
  - name: city
    schema: raw
    tables:
      - { name: racks, extract: { type: socrata, url: "${publisher.url}", dataset: ${RACKS.id}, key: [rack_id] } }
      - { name: areas, extract: { type: file, path: areas.geojson } }
`,
    "areas.geojson": JSON.stringify(AREAS),
    "models/counts.sql": COUNTS,
    "models/models.yml": "models: [{ name: counts, columns: [{ name: area, data_tests: [unique] }] }]",
    "tests/overlap.sql": THROWING_TEST,
    "tests/total.sql": "select from {{ ref('counts') }} having sum(rack_count) is distinct from 3",
  });
  await copyPgliteDatabase(join(project.dir, ".tsdbt/local"));
});

test("extracts and builds", async () => {
  expect(await project.run("extract")).toMatchObject({ code: 0, stdout: expect.stringContaining("(PGlite)") });
  const build = await project.run("build", "--select", "counts");
  expect(build).toMatchObject({ code: 0, stdout: expect.stringContaining("1 succeeded, 2 passed") });
});

test("stops at Ctrl-C, makes a second command wait its turn, and loses nothing to a kill", async () => {
  const stall = "{% if execute %}{% do run_query('delete from counts') %}{{ print('stalling') }}{% endif %}";
  project.write("models/stall.sql", `{{ config(materialized='table') }}${stall} select 1 as n from pg_sleep(600)`);
  const first = project.spawn("run", "--select", "stall");
  await first.waitForOutput("stalling");
  const second = project.spawn("run", "--select", "stall");
  await second.waitForOutput("Waiting for another command");
  expect((await first.kill("SIGINT")).code).toBe(130);
  await second.waitForOutput("stalling");
  await second.kill("SIGKILL");
  project.remove("models/stall.sql");
});

test("fails a test that makes GEOS throw, and runs the others", async () => {
  const { code, stdout } = await project.run("test");
  expect(code).toBe(1);
  expect(stdout).toMatch(/ERROR +test overlap.*needs native PostGIS.*apt install.*2 passed, 1 failed/s);
});

test("has no URL to give", async () => {
  expect(await project.runInProcess("db", "url")).toMatchObject({ code: 2, stderr: expect.stringContaining("no URL") });
});
