import { expect, test } from "vitest";
import { manifestWith } from "../../testing/export-fixture.ts";
import { createFolder } from "../../testing/index.ts";

const folderWith = (exports) =>
  createFolder({
    "manifest.yml": manifestWith(exports),
    "models/things.sql": "select 1 as id",
    "models/inlined.sql": "{{ config(materialized='ephemeral') }} select 1 as id",
  });

test("an export is a node that selectors see, and an exposure in manifest.json", async () => {
  const folder = folderWith({ lots: { format: "csv", path: ".\\out\\{{ target.name }}.csv" } });
  expect((await folder.runInProcess("ls", "-s", "+export:lots")).stdout).toBe("export:demo.lots\ndemo.things\n");
  const { exposures, child_map } = JSON.parse(folder.read("target/manifest.json"));
  expect(child_map["model.demo.things"]).toEqual(["export.demo.lots"]);
  expect(exposures["export.demo.lots"]).toMatchObject({
    resource_type: "exposure",
    depends_on: { nodes: ["model.demo.things"] },
    meta: { tsdbt_export: { format: "csv", path: expect.stringMatching(/^out\/\w+\.csv$/) } },
  });

  folder.write("before/manifest.json", folder.read("target/manifest.json"));
  const modified = async () => (await folder.runInProcess("ls", "-s", "state:modified", "--state", "before")).stdout;
  expect(await modified()).toBe("");
  folder.write("manifest.yml", manifestWith({ lots: { format: "json" } }));
  expect(await modified()).toBe("export:demo.lots\n");
});

test("reports every mistake in the exports at once", async () => {
  const mistakes = [
    [{ format: "csv", colums: [] }, "Did you mean 'columns'?"],
    [{ format: "csv", model: "thing" }, "Did you mean 'things'?"],
    [{ format: "geojsn" }, "Did you mean 'geojson'?"],
    [{ format: "csv", model: "inlined" }, "'inlined' is ephemeral"],
    [{ format: "csv", maxzoom: 3 }, "'maxzoom' does not apply to csv"],
    [{ format: "tiles", minzoom: 9, maxzoom: 3 }, "'minzoom' is above 'maxzoom'"],
    [{ format: "tiles", maxzoom: 30 }, "'maxzoom' must be at most 22"],
    [{ format: "csv", columns: ["id", "id"] }, "'id' is listed twice"],
    [{ format: "csv", path: "a/../../b.csv" }, "'a/../../b.csv' is not a relative one inside the project"],
    [{ format: "csv", path: "/tmp/b.csv" }, "'/tmp/b.csv' is not a relative one"],
    [{ format: "tiles", path: "./" }, "'./' is not a relative one"],
    [{ format: "csv", path: ".git/b" }, "is inside .git"],
    [{ format: "csv", path: "out/" }, "is a folder, and csv is one file"],
    [{ format: "tiles", path: "t/{z}/{x}/{y}.pbf" }, "holds a placeholder"],
    [{ format: "csv", path: "Exports/e5/a.csv" }, "overlaps exports/e5, which 'e5' writes"],
    [{ format: "json", name: "e4" }, "'e4'"],
  ];
  const { code, output } = await folderWith(
    Object.fromEntries(mistakes.map(([keys], index) => [`e${index}`, keys])),
  ).runInProcess("parse");
  expect(code).toBe(2);
  for (const [, message] of mistakes) expect(output).toContain(message);
});
