import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { serveFolder } from "../../../framework/export/sites/serve-folder.ts";
import { DESKTOP, hasBrowser, lowestContrast, openPage, PHONE } from "../../../framework/testing/browser.ts";
import { cleanUpLater } from "../../../framework/testing/index.ts";
import { ROOT } from "../../root-project.ts";
import { parcelPublisher } from "../../samples/parcels/publisher.ts";
import { sampleProject } from "../../testing/sample-project.ts";

const MARKUP = `<img src=x onerror="document.title='run'"><b>1 Main</b>`;

describe.skipIf(!hasBrowser)("the parcel findings map", () => {
  let project;
  let url;
  const inSite = (path) => readFileSync(join(project.dir, "target/sites/parcels", path), "utf8");
  const one = async (sql) => (await project.query(sql))[0];
  const figure = (count) => Number(count).toLocaleString("en-US");

  beforeAll(async () => {
    project = await sampleProject(parcelPublisher(0.001));
    execFileSync("npm", ["run", "-s", "web", "--", join(project.dir, "project/web/dist")], { cwd: ROOT });
    const run = async (command) => {
      const { code, output } = await project.run(...command.split(" "));
      expect(code, output).toBe(0);
    };
    await run("extract --select +path:models/marts/parcels");
    await project.query("update raw.pierce_parcels set site_address = $1 where site_address is not null", [MARKUP]);
    await run("build --select +path:models/marts/parcels");
    await run("site parcels");
    // One folder up, as in a bucket.
    const server = await serveFolder(join(project.dir, "target/sites"), 0);
    cleanUpLater(() => server.close());
    url = `${server.url}parcels/`;
  });

  async function open(query = "", { device = DESKTOP, prepare = async (_page) => {} } = {}) {
    const { page, problems } = await openPage(device);
    cleanUpLater(() => expect(problems).toEqual([]));
    await prepare(page);
    await page.goto(url + query);
    await page.locator("main:not([aria-busy])").waitFor();
    return page;
  }

  const drawn = (page) => page.locator('#map[aria-busy="false"]').waitFor();
  const listed = (page) => page.locator("#in-view li small").allTextContents();
  const card = (page, label) => page.locator(".card", { hasText: label }).locator(".value").textContent();
  const poll = (read) => expect.poll(read, { timeout: 20_000 });

  /** A finding, and the address of the view that has it in the middle. */
  function findingWhere(condition) {
    return one(`select *, format('?view=18_%s_%s', st_y(geom), st_x(geom)) as view
      from parcel_finding_points where ${condition} order by finding_id limit 1`);
  }

  test("shows the marts' figures, says that they are samples, and filters by county and kind", async () => {
    const page = await open();
    expect(await page.locator("#notices").textContent()).toMatch(/^Sample data\. [^.]*generated[^.]*\.$/);
    expect(await card(page, "Records published")).toBe(figure((await one("select count(*) from dim_parcel")).count));
    const { count: checks } = await one(
      "select count(distinct (check_group, check_name))::int from agg_quality_scorecard",
    );
    expect(await page.locator('#scorecard th[scope="row"]').count()).toBe(checks);
    expect(await page.locator("main").textContent()).not.toMatch(/undefined|NaN/);

    await page.getByRole("radio", { name: "Snohomish" }).click();
    const { agreement_rate: rate } = await one("select * from agg_county_summary where county_name = 'Snohomish'");
    expect(await card(page, "Agreement")).toBe(`${(100 * rate).toFixed(1)}%`);
    await poll(() => page.locator('#in-view [data-finding^="061"]').count()).toBeGreaterThan(0);
    await poll(() => listed(page)).toContain("Encroachment");
    await page.getByRole("checkbox", { name: "Encroachment" }).uncheck();
    await poll(() => listed(page)).not.toContain("Encroachment");

    const before = await listed(page);
    await page.reload();
    await poll(() => listed(page)).toEqual(before);
    expect(await page.getByRole("radio", { name: "Snohomish" }).isChecked()).toBe(true);

    await page.getByRole("radio", { name: "All counties" }).click();
    await page.getByRole("button", { name: /^Spokane: \d+ findings/ }).click();
    expect(await page.locator('#counties th[scope="row"]').allTextContents()).toEqual(["Spokane"]);
  });

  test("a click explains a finding, with the publisher's text as text", async () => {
    const finding = await findingWhere("county_name = 'Pierce' and finding_kind = 'ours_only'");
    const page = await open(finding.view);
    await drawn(page);
    await page.locator("#map canvas").click();
    const text = await page.getByRole("dialog").textContent();
    for (const part of [finding.parcel_uid, finding.detail, MARKUP, "the county's"]) expect(text).toContain(part);
    expect(await page.locator("#in-view").textContent()).toContain(MARKUP);
    expect(await page.locator("main img, main b").count()).toBe(0);
  });

  test("a finding opens and closes by keyboard", async () => {
    const finding = await findingWhere("finding_kind = 'theirs_only'");
    const page = await open(finding.view);
    await drawn(page);
    await page.getByRole("checkbox", { name: "Quarantined" }).focus();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    expect(await page.locator('[role="dialog"]:focus').textContent()).toMatch(
      /^Only in the state's layer[^]*the state's$/,
    );
    await page.keyboard.press("Escape");
    expect(await page.getByRole("dialog").count()).toBe(0);
    expect(await page.locator(":focus").getAttribute("data-finding")).toBe(finding.finding_id);
  });

  test("fits a phone, popup included, and all its text has contrast", async () => {
    const page = await open((await findingWhere("finding_kind = 'encroachment'")).view, { device: PHONE });
    await drawn(page);
    await page.locator("#map canvas").tap();
    const box = await page.getByRole("dialog").boundingBox();
    const { width, height } = PHONE.viewport;
    expect(Math.min(box.x, box.y, width - box.x - box.width, height - box.y - box.height)).toBeGreaterThanOrEqual(0);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
    expect(await lowestContrast(page)).toBeGreaterThan(4.5);
  });

  test("goes on when the basemap cannot be reached, and shows no notice over real data", async () => {
    const page = await open("", {
      async prepare(page) {
        const body = inSite("index.html").replace(/https:[^"]*\.png/, `${url}no-basemap/{z}/{x}/{y}.png`);
        await page.route(url, (route) => route.fulfill({ body, contentType: "text/html" }));
        await page.route("**/no-basemap/**", (route) => route.abort());
        const json = JSON.parse(inSite("data/parcel_summary.json")).map((row) => ({ ...row, is_sample: false }));
        await page.route("**/parcel_summary.json", (route) => route.fulfill({ json }));
      },
    });
    await page.getByRole("checkbox", { name: "Street map" }).check();
    await page.getByText("cannot be reached").waitFor();
    await page.getByRole("radio", { name: "Pierce" }).click();
    await poll(() => page.locator('#in-view [data-finding^="053"]').count()).toBeGreaterThan(0);
    expect(await page.locator("#notices").textContent()).toBe("");
  });

  test.each([
    ["parcel_scorecard.json", /parcel_scorecard.json could not be read \(status 500\)/],
    ["*.pbf", /Part of the map did not load/],
  ])("says so when %s fails", async (files, notice) => {
    const page = await open("", {
      prepare: (page) => page.route(`**/${files}`, (route) => route.fulfill({ status: 500 })),
    });
    await poll(() => page.locator("#notices").textContent()).toMatch(notice);
  });

  test("keeps its figures in a browser without WebGL", async () => {
    const prepare = (page) => page.addInitScript("HTMLCanvasElement.prototype.getContext = () => null");
    const page = await open("", { prepare });
    expect(await page.locator("#map").textContent()).toContain("needs WebGL");
    expect(await page.locator(".card").count()).toBe(6);
  });
});
