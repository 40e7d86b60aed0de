import { expect, it } from "vitest";
import { manifestOf } from "../../../testing/extract-fixture.ts";
import { shapefileOf, zippedShapefile } from "../../../testing/files/shapefile.ts";
import { cleanUpLater, createProject } from "../../../testing/index.ts";
import { faultFor, htmlReply, serveLoopback } from "../../../testing/publishers/loopback.ts";
import { seriesOf } from "./layers.ts";

function zip(fields, rows, encoding) {
  const records = rows.map((values) => ({
    values,
    parts: [
      [
        [0, 0],
        [1, 1],
      ],
    ],
  }));
  return { body: zippedShapefile("tl", shapefileOf({ shapeType: 3, fields, records, encoding })) };
}

const road = (id) => zip({ LINEARID: "C5" }, [[id]]);
const FILES = {
  "/TIGER2014/TRACT/tl_2014_17_tract.zip": zip(
    { STATEFP: "C2", COUNTYFP: "C3", NAME: "C9", ALAND: "N9" },
    [
      ["17", "031", "Piñon", 1],
      ["17", "043", "Other", 2],
    ],
    "latin1",
  ),
  "/TIGER2024/TRACT/tl_2024_17_tract.zip": zip(
    { STATEFP: "C2", COUNTYFP: "C3", GEOIDFQ: "C4", NAME: "C9", ALAND: "N14" },
    [["17", "031", "1400", "Cañada", 2 ** 40]],
  ),
  "/TIGER2024/ROADS/": htmlReply(["17031", "17043", "18089"].map((code) => `tl_2024_${code}_roads.zip`).join(" ")),
  "/TIGER2024/ROADS/tl_2024_17031_roads.zip": road("a"),
  "/TIGER2024/ROADS/tl_2024_17043_roads.zip": road("b"),
  "/TIGER2024/RAILS/tl_2024_us_rails.zip": road("c"),
};

async function extract(settings, fault) {
  const server = await serveLoopback(({ path }) => FILES[path], { fault });
  cleanUpLater(() => server.close());
  const manifest = manifestOf({ t: { type: "tiger", url: server.url, ...settings } });
  const project = await createProject({ "manifest.yml": manifest }, { postgis: true });
  const values = async (list) => (await project.query(`select ${list} from raw.t`)).map((row) => Object.values(row));
  return { ...(await project.runInProcess("extract")), project, values };
}

it("joins vintages, each in its encoding, and narrows a state's file to a county", async () => {
  const { values, project } = await extract({ layer: "tract", vintage: [2014, 2024], state: "17", county: "031" });
  expect(await values("vintage, name, geoidfq, aland, st_srid(geom)")).toEqual([
    [2014, "Piñon", null, "1", 4269],
    [2024, "Cañada", "1400", String(2 ** 40), 4269],
  ]);
  expect((await project.runInProcess("freshness")).code).toBe(99);
});

it("finds a state's counties, names each from its file, and outlasts a 403 and a page instead of a zip", async () => {
  const answers = [htmlReply("Busy"), htmlReply("Forbidden", { status: 403 })];
  const fault = faultFor(
    2,
    ({ path }) => path.endsWith(".zip"),
    () => answers.pop(),
  );
  const { values } = await extract({ layer: "ROADS", vintage: 2024, state: 17 }, fault);
  expect(await values("statefp, countyfp, linearid")).toEqual([
    ["17", "031", "a"],
    ["17", "043", "b"],
  ]);
});

it("goes on from the files that an earlier run staged", async () => {
  const { project, values } = await extract({ layer: "roads", vintage: 2024, state: 17 });
  // No load can fill this column, so the next fails after reading.
  await project.query("alter table raw.t add must int not null default 1");
  expect((await project.runInProcess("extract", "--force")).code).toBe(1);
  await project.query("alter table raw.t drop must");
  expect((await project.runInProcess("extract", "--force")).output).toContain("Resumed after 2 rows");
  expect(await values("linearid")).toEqual([["a"], ["b"]]);
});

it.each([
  [{ layer: "roads", vintage: 2024, county: ["17031", "17999"] }, "published this layer"],
  [{ layer: "roads", vintage: 2024, state: "99" }, "no files for state 99"],
  [{ layer: "roads", vintage: 2024, county: "031" }, "does not tell which state"],
  [{ layer: "rails", vintage: 2024, state: "17" }, "cannot be narrowed"],
  [{ layer: "tract", vintage: 2024, state: 6 }, "in quotes"],
])("loads nothing for %j", async (settings, message) => {
  const { output, values } = await extract(settings);
  expect(output).toContain(message);
  await expect(values("1")).rejects.toThrow("does not exist");
});

it.each([
  ["tract", 2010, undefined, "TIGER2010/TRACT/2010/tl_2010_*_tract10.zip"],
  ["tract", 2000, undefined, "TIGER2010/TRACT/2000/tl_2010_*_tract00.zip"],
  ["roads", 2010, undefined, "TIGER2010/ROADS/tl_2010_*_roads.zip"],
  ["zcta", 2019, undefined, "TIGER2019/ZCTA5/tl_2019_*_zcta510.zip"],
  ["zcta", 2020, undefined, "TIGER2020/ZCTA520/tl_2020_*_zcta520.zip"],
  ["tabblock", 2014, undefined, "TIGER2014/TABBLOCK/tl_2014_*_tabblock10.zip"],
  ["tabblock", 2023, undefined, "TIGER2023/TABBLOCK20/tl_2023_*_tabblock20.zip"],
  ["place", 2018, "500k", "GENZ2018/shp/cb_2018_*_place_500k.zip"],
])("knows where %s of %i lies", (layer, vintage, resolution, path) => {
  const { folder, prefix, suffix } = seriesOf(layer, vintage, resolution);
  expect(`${folder}${prefix}*${suffix}`).toBe(path);
});
