import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { serveFolder } from "../../framework/export/sites/serve-folder.ts";
import { DESKTOP, hasBrowser, openPage, PHONE } from "../../framework/testing/browser.ts";
import { cleanUpLater } from "../../framework/testing/index.ts";
import { ROOT } from "../root-project.ts";
import { RACKS_MAPPED_TWICE, RACKS_ONLY_IN_OSM } from "../samples/chicago/osm.ts";
import { crashTables, crimes } from "../samples/chicago/police.ts";
import { bikeRacks, rackAddresses } from "../samples/chicago/portal.ts";
import { stolenBikes } from "../samples/chicago/stolen-bikes.ts";
import { parcelPublisher } from "../samples/parcels/publisher.ts";
import { sampleProject } from "../testing/sample-project.ts";

const MARKUP = `<img src=x onerror="document.title='run'"><b>Rack</b>`;

let project;
const one = async (sql) => (await project.query(sql))[0];

beforeAll(async () => {
  project = await sampleProject(parcelPublisher(0));
  await project.succeed("extract", "--select", "+tag:chicago");
  await project.query("update raw.bike_racks set name = name || $1", [MARKUP]);
  await project.succeed("build", "--warn-error", "--select", "tag:chicago");
});

test("the staging models are what `generate staging` writes", async () => {
  for (const source of ["chicago", "cook_county", "acs", "tiger", "osm", "bike_index"]) {
    expect(await project.succeed("generate", "staging", "--source", source)).not.toMatch(/^(created|updated|kept) /m);
  }
});

test("no buyer's, seller's or contact's name is stored", async () => {
  const personal = "select column_name from information_schema.columns where column_name ~ '^(buyer|seller|contact)_'";
  expect(await project.query(personal)).toEqual([]);
});

test("the marts count each sample once, with those that only their address places", async () => {
  const crashes = crashTables()[1].rows.filter((person) => person.person_type === "BICYCLE").length;
  const police = crimes().rows.filter((crime) => crime.description.includes("BIKE")).length;
  const distinctPoints = (addresses) => new Set(addresses.map(({ position }) => String(position))).size;
  expect(
    await one(`select
      (select sum(crashes)::int from bike_crash_hotspots) as crashes,
      (select sum(bike_crashes)::int from chicago_tract_profile) as crashes_in_tracts,
      (select count(*) > 0 from bike_crashes where location_source = 'address') as has_geocoded,
      (select array[sum(police_reports), sum(bike_index_reports)]::int[] from bike_theft_hotspots) as thefts,
      (select sum(racks)::int from community_area_cycling) as racks,
      (select count(*)::int from bike_parking) as parking,
      (select count(*)::int from bike_parking where source = 'both') as doubles,
      (select count(*)::int from chicago_parks) as parks,
      (select array[count(population), count(median_household_income)]::int[] from chicago_tract_profile) as tracts`),
  ).toEqual({
    crashes,
    crashes_in_tracts: expect.toSatisfy((count) => count <= crashes && count > 0.99 * crashes),
    has_geocoded: true,
    thefts: [police, stolenBikes().length],
    racks: bikeRacks().rows.reduce((sum, rack) => sum + Number(rack.quantity), 0),
    parking: distinctPoints(rackAddresses()) + RACKS_ONLY_IN_OSM,
    doubles: distinctPoints(rackAddresses().slice(0, RACKS_MAPPED_TWICE)),
    parks: 31,
    tracts: [77, 76],
  });
});

test("crashes raise an edge's cost and count once in all, and the city's bikeways lower it", async () => {
  const { scored, weights, ...factors } = await one(`select
    sum(crash_score) as scored, (select sum(severity_weight)::float8 from bike_crashes) as weights,
    bool_and(either > length_m) filter (where crash_score > 0 and quality is null) as is_raised,
    bool_and(either < length_m) filter (where crash_score = 0 and quality = 'protected') as is_lowered
    from (select *, greatest(cost, reverse_cost) as either from bike_safety_weighted_edges) as edges`);
  expect(scored).toBeCloseTo(weights, 0);
  expect(factors).toEqual({ is_raised: true, is_lowered: true });
});

describe.skipIf(!hasBrowser)("the bike map", () => {
  let url;
  const poll = (read) => expect.poll(read, { timeout: 20_000 });
  const zoomOf = (page) => Number(new URL(page.url()).searchParams.get("view")?.split("_")[0]);
  const drawn = (page) => page.locator('#map[aria-busy="false"]').waitFor();

  beforeAll(async () => {
    execFileSync("npm", ["run", "-s", "web", "--", join(project.dir, "project/web/dist")], { cwd: ROOT });
    await project.succeed("site", "bikes");
    const server = await serveFolder(join(project.dir, "target/sites"), 0);
    cleanUpLater(() => server.close());
    url = `${server.url}bikes/`;
  });

  async function open(query, device = DESKTOP) {
    const { page, problems } = await openPage(device);
    cleanUpLater(() => expect(problems).toEqual([]));
    await page.goto(url + query);
    await page.locator("main:not([aria-busy])").waitFor();
    await drawn(page);
    return page;
  }

  /** Pixels from the map's centre. */
  async function press(page, x = 0, y = 0, device = DESKTOP) {
    const box = await page.locator("#map").boundingBox();
    const at = [box.x + box.width / 2 + x, box.y + box.height / 2 + y];
    await (device.hasTouch ? page.touchscreen.tap(...at) : page.mouse.click(...at));
  }

  test("shows a publisher's text as text, and a layer that is turned off is gone", async () => {
    const { view } = await one(`select format('?layers=parking&view=18_%s_%s', st_y(geom), st_x(geom)) as view
      from bike_parking where source = 'both' order by parking_id`);
    const page = await open(view);
    expect(await page.locator("#notices").textContent()).toMatch(/^Sample data\. [^.]*generated[^.]*\.$/);
    const { count } = await one("select count(*)::int from bike_crashes");
    expect(await page.locator(".toggle", { hasText: "Bike crashes" }).textContent()).toContain(
      count.toLocaleString("en-US"),
    );
    await press(page);
    expect(await page.getByRole("dialog").textContent()).toContain(MARKUP);
    expect(await page.locator(".popup img, .popup b").count()).toBe(0);

    await page.getByRole("checkbox", { name: "Bike parking" }).uncheck();
    await drawn(page);
    await press(page);
    await poll(() => page.locator("#route").textContent()).toBe("Now pick the destination.");
    expect(await page.getByRole("dialog").count()).toBe(0);
  });

  test("clusters points when zoomed out, and a click on a cluster zooms in", async () => {
    const page = await open("?layers=crashes&view=5_41.86_-87.68");
    await press(page, 0, -11);
    await poll(() => zoomOf(page)).toBeGreaterThan(6);
  });

  test.each([
    ["desktop", DESKTOP],
    ["phone", PHONE],
  ])("finds the shortest and the safer route between two points on a %s", async (_name, device) => {
    const page = await open("?view=10.5_41.91_-87.685", device);
    await page.getByRole("button", { name: "Plan a route" }).click();
    await press(page, -110, -110, device);
    await poll(() => page.locator("#route").textContent()).toBe("Now pick the destination.");
    await press(page, 100, 120, device);
    const results = page.locator(".route-result");
    await poll(() => results.count()).toBe(2);
    const [safer, shortest] = (await results.allTextContents()).map((text) => {
      const [miles, bikeways, score] = text.match(/[\d.]+/g).map(Number);
      return { miles, bikeways, score };
    });
    // The points are 7.8 miles apart as the crow flies.
    expect(shortest.miles).toSatisfy((miles) => miles > 7.5 && miles < 11 && miles < safer.miles);
    expect(safer.score).toBeLessThan(shortest.score);
    expect(safer.bikeways).toBeGreaterThan(shortest.bikeways);
    const box = await results.last().boundingBox();
    expect(box.y + box.height).toBeLessThanOrEqual(device.viewport.height);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(device.viewport.width);
    await page.getByRole("button", { name: "Clear" }).click();
    expect(await page.locator(".route-end, .route-result").count()).toBe(0);
  });

  test("says so when a linked route ends far from any street", async () => {
    const page = await open("?layers=none&route=-87.7_41.9_-87.3_41.9");
    await poll(() => page.locator("#route").textContent()).toMatch(/^B is too far/);
  });
});
