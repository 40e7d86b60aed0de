import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { faultFor, jsonReply, serveLoopback } from "tsdbt/publishers";
import { expect, test } from "vitest";
import { cleanUpLater, createProject, sharedPath, sharedTest } from "../../framework/testing/index.ts";
import { bikeIndexPublisher } from "../samples/bike-index-publisher.ts";
import { stolenBikes } from "../samples/chicago/stolen-bikes.ts";

const module = fileURLToPath(new URL("bike-index.ts", import.meta.url));
const NO_DETAILS = { exclude: ["serial", "detail_*"] };

async function extractFrom(bikes, settings, fault) {
  const server = await serveLoopback(bikeIndexPublisher(bikes), { fault });
  cleanUpLater(() => server.close());
  const extract = { type: "custom", module, url: server.url, location: "Chicago, IL", key: ["id"], ...settings };
  const sources = [{ name: "bike_index", schema: "raw", tables: [{ name: "thefts", extract }] }];
  const project = await createProject({ "manifest.yml": JSON.stringify({ name: "demo", sources }) }, { postgis: true });
  const counts = () => project.query("select count(*)::int as rows, count(distinct id)::int as ids from raw.thefts");
  return { project, server, counts, ...(await project.run("extract")) };
}

test("finds every bike though ties swap across pages, waits when told, and fetches no excluded details", async () => {
  const bikes = stolenBikes(250).map((bike, index) => ({ ...bike, date_stolen: 1e9 - Math.floor((index + 1) / 4) }));
  const throttle = () => jsonReply({ error: "Too Many Requests" }, { status: 429, headers: { "retry-after": "0" } });
  const fault = faultFor(1, ({ parameters }) => parameters.get("page") === "2", throttle);
  const { code, output, server, counts } = await extractFrom(bikes, NO_DETAILS, fault);
  expect(code, output).toBe(0);
  expect(await counts()).toEqual([{ rows: 250, ids: 250 }]);
  expect(server.requests.some(({ parameters }) => parameters.get("per_page") === "97")).toBe(true);
  expect(server.requests.filter(({ path }) => path.includes("/bikes/"))).toEqual([]);
});

test("publishes nothing when bikes that the service counts never come", async () => {
  const fault = (_request, reply) => ({ ...reply, headers: { ...reply.headers, total: "31" } });
  const { code, output, counts } = await extractFrom(stolenBikes(30), NO_DETAILS, fault);
  expect(output).toContain("31");
  expect(code).toBe(1);
  await expect(counts()).rejects.toThrow("does not exist");
});

test("refuses the whole world's bikes, which is how the service says that it cannot find a place", async () => {
  const bikes = stolenBikes(100).map((bike, index) => ({ ...bike, stolen_coordinates: [index - 40, 0] }));
  const { code, output } = await extractFrom(bikes, NO_DETAILS);
  expect(output).toContain("cannot find 'Chicago, IL'");
  expect(code).toBe(1);
});

sharedTest("reads real records, and keeps a bike whose details are gone", async () => {
  const bikes = ["v3-search", "v3-bike-1", "v3-bike-3", "v3-bikes-list"].flatMap((name) => {
    const { bike, bikes } = JSON.parse(readFileSync(sharedPath(`data/bikeindex/${name}.json`), "utf8"));
    return bikes ?? bike;
  });
  const fault = faultFor(
    1,
    ({ path }) => path.endsWith("/1453230"),
    () => jsonReply({ error: "gone" }, { status: 404 }),
  );
  const { code, output, project } = await extractFrom(bikes, { distance_miles: 10_000 }, fault);
  expect(code, output).toBe(0);
  const rows = await project.query(
    `select id::int, extract(epoch from date_stolen)::int as at, st_y(geom) as lat, st_x(geom) as lon, detail_type_of_cycle as type
     from raw.thefts order by id`,
  );
  expect(rows).toEqual([
    { id: 20348, at: 1376719200, lat: 45.53, lon: -122.69, type: "Bike" },
    { id: 1453230, at: 1676530800, lat: 48.43, lon: -123.37, type: null },
    { id: 1462524, at: 1676358000, lat: -30.56, lon: 22.94, type: null },
    { id: 1462984, at: 1676530620, lat: 38.54, lon: -121.74, type: "Bike" },
  ]);
});
