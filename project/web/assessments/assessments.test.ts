import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { serveFolder } from "../../../framework/export/sites/serve-folder.ts";
import { DESKTOP, hasBrowser, openPage, PHONE } from "../../../framework/testing/browser.ts";
import { cleanUpLater } from "../../../framework/testing/index.ts";
import { ROOT } from "../../root-project.ts";
import { philadelphiaSamples } from "../../samples/philadelphia/publisher.ts";
import { philadelphiaProject } from "../../testing/philadelphia-project.ts";

const MARKUP = `9 <img src=x onerror="document.title='run'"> ÉLM ST`;

describe.skipIf(!hasBrowser)("the assessment review dashboard", () => {
  let project;
  let url;
  const one = async (sql) => (await project.query(sql))[0];
  const poll = (read) => expect.poll(read, { timeout: 20_000 });
  const drawn = (page) => page.locator('#map[aria-busy="false"]').waitFor();
  const heading = (page) => page.locator("#property h3").allTextContents();

  beforeAll(async () => {
    project = await philadelphiaProject(philadelphiaSamples(1200));
    execFileSync("npm", ["run", "-s", "web", "--", join(project.dir, "project/web/dist")], { cwd: ROOT });
    await project.query("update source.opa_properties set location = $1 where parcel_number = '011001000'", [MARKUP]);
    await project.succeed("build", "--select", "tag:philadelphia");
    await project.succeed("site", "assessments");
    const server = await serveFolder(join(project.dir, "target/sites"), 0);
    cleanUpLater(() => server.close());
    url = `${server.url}assessments/`;
  });

  async function open(query = "", device = DESKTOP) {
    const { page, problems } = await openPage(device);
    cleanUpLater(() => expect(problems).toEqual([]));
    await page.goto(url + query);
    await page.locator("main:not([aria-busy])").waitFor();
    expect(await page.locator("#notices").textContent()).toMatch(/^Sample data\. [^.]*\.$/);
    return page;
  }

  test("charts the bins, colours by each measure, and opens a clicked parcel with its history", async () => {
    const parcel = await one(`select property_id, address, current_assessed_value::int as value,
        format('?view=18_%s_%s', st_y(st_centroid(geog::geometry)), st_x(st_centroid(geog::geometry))) as view
      from derived.property_tile_info where current_assessed_value > 0 order by property_id offset 50 limit 1`);
    const page = await open(parcel.view);
    const bars = async (chart) =>
      (await page.locator(`${chart} li`).evaluateAll((bins) => bins.map((bin) => bin.title.split(": ")[1]))).map(
        Number,
      );
    const counts = async (from) =>
      (await project.query(`select property_count from ${from} order by lower_bound`)).map((bin) => bin.property_count);
    expect(await bars("#model-chart")).toEqual(await counts("derived.current_assessment_bins"));
    await page.locator("#city-chart select").selectOption("2021");
    expect(await bars("#city-chart")).toEqual(await counts("derived.tax_year_assessment_bins where tax_year = 2021"));
    expect(await page.locator("#study tbody tr").count()).toBe(11);

    const pictures = new Set();
    const { x, y, width, height } = await page.locator("#map").boundingBox();
    expect(height).toBeGreaterThan(450);
    const picture = async () =>
      (await page.screenshot({ clip: { x, y: y + height / 2 - 20, width, height: 40 } })).toString("base64");
    for (const label of ["Model value", "Tax year 2026 value", "Change"]) {
      await page.getByRole("radio", { name: label }).click();
      await drawn(page);
      expect(await page.locator("#scale figcaption").textContent()).toBe(label);
      await poll(async () => pictures.has(await picture())).toBe(false);
      pictures.add(await picture());
    }

    await page.locator("#map canvas").click();
    await poll(() => heading(page)).toEqual([parcel.address]);
    const dollars = (value) => `$${value.toLocaleString("en-US")}`;
    expect(await page.locator(".valuation strong").textContent()).toBe(dollars(Number(parcel.value.toPrecision(3))));
    const history = await project.query(`select tax_year, assessed_value::int as value
      from derived.tax_year_assessments where property_id = '${parcel.property_id}' order by tax_year desc`);
    expect(await page.locator(".history tr").allTextContents()).toEqual(
      history.map((it) => it.tax_year + dollars(it.value)),
    );
  });

  test("on a phone, finds addresses as people type them, keeps them text, and gives the reason for no value", async () => {
    const shop = await one(
      "select property_id from derived.current_assessments where unvalued_reason = 'not_residential'",
    );
    const page = await open(`?property=${shop.property_id}`, PHONE);
    expect(await page.locator(".valuation").textContent()).toMatch(/^No model value.*only homes/);
    const box = page.getByRole("searchbox");
    for (const [typed, address] of [
      ["204 sample birch street, Philadelphia", "204 SAMPLE BIRCH ST"],
      ["Sample Cedar", "100 SAMPLE CEDAR ST"],
      ["011001000", MARKUP],
    ]) {
      await box.fill(typed);
      await box.press("Enter");
      await poll(() => heading(page)).toEqual([address]);
    }
    expect(await page.locator("main img").count()).toBe(0);
    await box.fill("zzz");
    await poll(() => page.locator("#search [role=status]").textContent()).toBe("No property matches.");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
  });
});
