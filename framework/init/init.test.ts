import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createFolder, serverTest } from "../testing/index.ts";

serverTest("the starter project builds with nothing configured", async () => {
  const folder = createFolder();
  expect((await folder.run("init", ".")).code).toBe(0);
  const build = await folder.run("build");
  expect(build).toMatchObject({ code: 0, stdout: expect.stringContaining("Using the local database") });
  expect(build.stdout).toContain("3 succeeded, 6 passed");
  expect((await folder.run("show", "--select", "species")).stdout).toMatch(/oak +\| +3 /);
});

test("names the project after its folder", async () => {
  const folder = createFolder();
  await folder.runInProcess("init", "maps/2024 Québec");
  expect(folder.read("maps/2024 Québec/manifest.yml")).toContain('name: "project_2024_quebec"');
});

test.for(["models/trees.sql", "dbt_project.yml"])("writes nothing in a folder that has %s", async (path) => {
  const folder = createFolder({ [path]: "mine" });
  expect(await folder.runInProcess("init", ".")).toMatchObject({ code: 2, stderr: expect.stringContaining(path) });
  expect([folder.read(path), existsSync(join(folder.dir, "manifest.yml"))]).toEqual(["mine", false]);
});
