import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { manifestOf } from "../testing/extract-fixture.ts";
import { osmPbfOf } from "../testing/files/osm-pbf.ts";
import { shapefileOf, zippedShapefile } from "../testing/files/shapefile.ts";
import { cleanUpLater, createProject } from "../testing/index.ts";
import { arcgisPublisher, censusPublisher, htmlReply, jsonReply } from "../testing/publishers/index.ts";
import { serveLoopback, socrataPublisher } from "../testing/publishers/index.ts";

const SECRET = "PRIVATE";
const point = (n) => ({ type: "Point", coordinates: [n, 1] });
const zipOf = (rows) =>
  zippedShapefile(
    "tl",
    shapefileOf({
      shapeType: 3,
      fields: { OBJECTID: "N9", CODE: "C5", N: "N9", OWNER: "C9" },
      records: rows.map(({ objectid, code, n, owner }) => ({
        values: [objectid, code, n, owner],
        parts: [
          [
            [0, 0],
            [n, 1],
          ],
        ],
      })),
    }),
  );
const fileOf = (name, write) => ({
  settings: (url) => ({ type: "file", url: `${url}/${name}` }),
  publisher: (rows) => () => ({ body: write(rows) }),
});

const EXTRACTOR = `import { defineExtractor, z } from "tsdbt";
export default defineExtractor({
  settings: z.object({ url: z.string() }),
  columns: { objectid: "integer", code: "text", n: "integer", owner: "text" },
  async *read({ http, settings }) {
    const records = await http.json({ url: settings.url }, (body) => body);
    if (records.length === 1) JSON.parse(records[0].owner);
    yield { records };
  },
});`;

/** Each serves rows of `objectid`, `code`, `n` and `owner`, as far as it can. */
const SOURCES = {
  socrata: {
    settings: (url) => ({ type: "socrata", url, dataset: "abcd-1234", page_size: 2 }),
    publisher(rows, edition) {
      const columns = ["objectid", "code", "n", "owner"].map((fieldName) => ({ fieldName, dataTypeName: "text" }));
      const texts = rows.map((row) => ({ ...row, objectid: String(row.objectid), n: String(row.n) }));
      return socrataPublisher([{ id: "abcd-1234", columns, rows: texts, rowsUpdatedAt: edition }]);
    },
  },
  arcgis: {
    settings: (url) => ({ type: "arcgis", url: `${url}/FeatureServer/0`, page_size: 2 }),
    publisher(rows, edition) {
      const types = { objectid: "OID", code: "String", n: "Integer", owner: "String" };
      const fields = Object.entries(types).map(([name, type]) => ({ name, type: `esriFieldType${type}` }));
      const featureAt = (index) => ({ attributes: rows[index] });
      return arcgisPublisher({ "/FeatureServer/0": { fields, count: rows.length, featureAt, lastEditDate: edition } });
    },
  },
  census: {
    settings: (url) => ({
      type: "census",
      url,
      vintage: 2022,
      geography: "state",
      variables: ["N", "OWNER"],
      key: "state",
    }),
    publisher: (rows) =>
      censusPublisher({
        "/data/2022/acs/acs5": {
          variables: { N: { label: "N", predicateType: "int" }, OWNER: { label: "Owner", predicateType: "string" } },
          places: rows.map(({ code }) => ({ state: code })),
          valueOf: (name, { state }) => String(rows.find(({ code }) => code === state)[name.toLowerCase()]),
        },
      }),
  },
  tiger: {
    settings: (url) => ({ type: "tiger", url, layer: "rails", vintage: 2024 }),
    publisher: (rows) => () => ({ body: zipOf(rows) }),
  },
  osm: {
    settings: (url) => ({ type: "osm", url: `${url}/a.osm.pbf`, element: "node", key: "osm_id", exclude: "tags" }),
    publisher: (rows) => () => ({
      body: osmPbfOf({
        nodes: rows.map(({ code, n, owner }) => ({ id: Number(code), lon: n, lat: 1, tags: { owner } })),
      }),
    }),
  },
  custom: {
    settings: (url) => ({ type: "custom", module: "mine.ts", url }),
    publisher: (rows) => () => jsonReply(rows),
  },
  csv: fileOf("a.csv", (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].join("\n")),
  json: fileOf("a.json", JSON.stringify),
  geojson: fileOf("a.geojson", (rows) =>
    JSON.stringify({ features: rows.map((row) => ({ id: row.objectid, properties: row, geometry: point(row.n) })) }),
  ),
  shapefile: fileOf("a.zip", zipOf),
};

async function setUp({ settings, publisher }) {
  let [edition, answer] = [0, undefined];
  const server = await serveLoopback((request) => answer(request));
  cleanUpLater(() => server.close());
  const manifest = manifestOf({ t: { key: "code", exclude: "owner", retries: 0, ...settings(server.url) } });
  const project = await createProject({ "manifest.yml": manifest, "mine.ts": EXTRACTOR }, { postgis: true });
  let said = "";
  return {
    server,
    project,
    /** Each edition numbers its rows afresh, and has new excluded values. */
    publish: (values) => {
      edition++;
      const owner = SECRET + edition;
      answer = publisher(
        values.map((n, at) => ({ objectid: 10 * edition + at, code: `1${at}`, n, owner })),
        edition,
      );
    },
    run: async (...args) => {
      const result = await project.runInProcess(...args);
      said += result.output;
      return result;
    },
    expectNoLeak: async () => {
      const [{ stored }] = await project.query(
        `select string_agg(query_to_xml(format('table %I.%I', schemaname, tablename), true, false, '')::text, '') as stored
         from pg_tables where schemaname in ('raw', 'tsdbt')`,
      );
      const files = readdirSync(project.dir, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));
      expect(stored).toContain("load_id");
      expect([said, stored, ...files].filter((text) => text.includes(SECRET))).toEqual([]);
    },
  };
}

test.each(Object.keys(SOURCES))("%s: whole or not at all, real changes only, staged, and no leak", async (name) => {
  const { server, project, publish, run, expectNoLeak } = await setUp(SOURCES[name]);
  publish([1, 2, 3, 4, 5]);
  expect((await run("extract")).output).toContain("5 rows");
  publish([1, 2, 3, 4, 5]);
  expect((await run("extract")).output).toContain("5 rows, 0 new versions, 0 closed");

  publish([1, 2, 3, 9]);
  const before = await project.query("table raw.t");
  const faults = [
    (reply) => ({ ...reply, hangUp: true }),
    () => htmlReply(SECRET),
    () => ({ status: 500, body: SECRET }),
    // Cut where no format could end, with a length to match.
    (reply) => ({ ...reply, body: Buffer.from(reply.body).subarray(0, -11) }),
    () => jsonReply({ error: { code: 500, message: SECRET, details: [SECRET] } }),
  ];
  for (const fault of faults) {
    server.fault = (_request, reply) => fault(reply);
    expect((await run("extract")).code, String(fault)).toBe(1);
  }
  expect(await project.query("table raw.t")).toEqual(before);
  server.fault = undefined;
  expect((await run("extract")).output).toContain("4 rows, 1 new version, 2 closed");

  publish([1]);
  expect((await run("extract")).output).toContain(name === "custom" ? "failed with SyntaxError" : "--force");
  expect((await run("generate", "staging", "--source", "city")).code).toBe(0);
  const built = await run("build");
  expect(built.code, built.output).toBe(0);
  expect(await project.query("table stg_city__t")).toHaveLength(4);
  await expectNoLeak();
});

test.each([{}, { geometry: "shape" }])("a CSV that lacks its header leaks no value as a name: %o", async (more) => {
  const { settings, publisher } = fileOf("a.csv", (rows) => rows.map(Object.values).join("\n"));
  const { publish, run, expectNoLeak } = await setUp({ publisher, settings: (url) => ({ ...settings(url), ...more }) });
  publish([1, 2]);
  expect((await run("extract")).output).toContain("first row is its header");
  await expectNoLeak();
});

test.each([
  ["a.csv", '<?xml version="1.0"?><Error/>'],
  ["a.jsonl", '{"code": 5, "error": {"message": "busy"}}'],
])("an error under status 200 is not loaded as %s", async (name, body) => {
  const { settings, publisher } = fileOf(name, () => body);
  const { publish, run } = await setUp({ publisher, settings: (url) => ({ ...settings(url), key: [], exclude: [] }) });
  publish([]);
  expect(await run("extract")).toMatchObject({ code: 1, output: expect.stringContaining("sent an error message") });
});

test("an excluded property does not come back as the feature's id", async () => {
  const { settings, publisher } = fileOf("a.geojson", (rows) =>
    JSON.stringify({ features: rows.map((row) => ({ id: row.owner, properties: row, geometry: null })) }),
  );
  const { publish, run, expectNoLeak } = await setUp({ settings, publisher });
  publish([1, 2]);
  expect((await run("extract")).code).toBe(0);
  await expectNoLeak();
});

test("a misspelled exclusion stops a JSON file before any row is sent to the database", async () => {
  const manifest = manifestOf({ t: { type: "file", path: "a.json", exclude: "onwer" } });
  const project = await createProject({ "manifest.yml": manifest, "a.json": '[{"id": 1, "owner": "x"}]' });
  expect((await project.runInProcess("extract")).output).toContain("Did you mean 'owner'");
  expect(await project.query("select rows_read from tsdbt.loads")).toEqual([{ rows_read: null }]);
});

test("a broken model stops no extract of source: selectors", async () => {
  const block = { type: "file", path: "a.csv" };
  const files = { "manifest.yml": manifestOf({ a: block, b: block, c: block }), "a.csv": "id\n1\n" };
  const project = await createProject({ ...files, "models/broken.sql": "{{ ref('nothing') }}" });
  expect((await project.runInProcess("extract", "-s", "source:city+", "--exclude", "source:city.b")).code).toBe(0);
  expect(await project.query("select table_name from tsdbt.loads order by 1")).toEqual([
    { table_name: "a" },
    { table_name: "c" },
  ]);
});
